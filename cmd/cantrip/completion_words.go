package main

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

// A shellLine is an unfinished command, as the user's shell would read it.
type shellLine struct {
	// words start with the program's name. The last is being typed, and may be empty.
	words []string
	// quote is the one that is still open, if any.
	quote byte
	// redirected says that the last word follows < or >.
	redirected bool
}

func (l shellLine) last() string { return l.words[len(l.words)-1] }

// splitShell takes out quotes, redirections and leading assignments, and fills
// in exported variables. It runs nothing.
func splitShell(line, shell string) shellLine {
	var l shellLine
	var word []byte
	begun := false
	endWord := func() {
		assignment := len(l.words) == 0 && slices.Contains(word, '=')
		if begun && !l.redirected && !assignment {
			l.words = append(l.words, string(word))
		}
		word, begun, l.redirected = nil, false, l.redirected && !begun
	}
	for i := 0; i < len(line); i++ {
		switch c, rest := line[i], line[i+1:]; {
		case c == '\\' && escapes(rest, l.quote, shell):
			i++
			if strings.HasPrefix(rest, "\n") {
				continue
			}
			word = append(word, rest[:min(len(rest), 1)]...)
		case c == '$' && l.quote != '\'':
			value, n := variable(rest)
			word, i = append(word, value...), i+n
		case l.quote != 0 && c == l.quote:
			l.quote = 0
		case l.quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			l.quote = c
		case c == '<' || c == '>':
			begun = begun && string(word) != "1" && string(word) != "2" // a descriptor is no word
			endWord()
			l.redirected = true
			continue
		case c == ' ' || c == '\t' || c == '\n':
			endWord()
			continue
		default:
			word = append(word, c)
		}
		begun = true
	}
	l.words = append(l.words, string(word))
	return l
}

// wordsAfter returns the words that follow the one with the cursor in it.
func wordsAfter(before, after, shell string) []string {
	// The cursor's word may be empty, so it is given a letter to be counted by.
	whole := splitShell(before+"x"+after, shell).words
	return whole[min(len(splitShell(before, shell).words), len(whole)):]
}

// escapes reports whether a backslash takes the start of rest literally.
func escapes(rest string, quote byte, shell string) bool {
	special := "\\\"$`\n"
	switch {
	case quote == 0:
		return true
	case quote == '\'' && shell != "fish":
		return false
	case quote == '\'':
		special = `\'`
	case shell == "zsh":
		special += "!"
	}
	return rest == "" || strings.IndexByte(special, rest[0]) >= 0
}

// variable returns what a dollar sign and the first n bytes after it stand for.
func variable(rest string) (value string, n int) {
	n = len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r == '_' || isAlphanumeric(r) }))
	name := rest[:n]
	if end := strings.IndexByte(rest, '}'); end > 0 && rest[0] == '{' {
		name, n = rest[1:end], end+1
	}
	if value, ok := os.LookupEnv(name); ok {
		return value, n
	}
	return "$", 0
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// quoteForBash returns what to insert for s, after an open quote or none.
func quoteForBash(s string, quote byte) string {
	switch quote {
	case '\'':
		s = strings.ReplaceAll(s, `'`, `'\''`)
	case '"':
		s = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`", `!`, `"\!"`).Replace(s)
	default:
		var b strings.Builder
		for i := range len(s) {
			home := i == 0 && strings.HasPrefix(s, "~/")
			if c := s[i]; c < utf8.RuneSelf && !isAlphanumeric(rune(c)) && strings.IndexByte("%+,-./@_", c) < 0 && !home {
				b.WriteByte('\\')
			}
			b.WriteByte(s[i])
		}
		return b.String()
	}
	// Readline takes a quote at either end for the one that opens or closes the word.
	if s += string(quote); s[0] == quote {
		s = string(quote) + s
	}
	return s
}
