package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// How many bytes are held back to see whether a marker has a partner.
const (
	emphasisLookahead = 60
	spanLookahead     = 400
)

// inline renders emphasis, code and links within one line.
type inline struct {
	base style
	// literal leaves every marker as it is.
	literal bool
	// open holds the markers of emphasis that has not ended.
	open []string
	// last is the character before the pending text, or 0.
	last rune
}

func (in *inline) style() style {
	s := in.base
	for _, marker := range in.open {
		switch {
		case marker[0] == '~':
			s |= struck
		case len(marker) == 1:
			s |= italic
		default:
			s |= bold
		}
	}
	return s
}

// render prints as much of text as can be decided, and returns the rest. At the
// end of the line, everything can be.
func (in *inline) render(text string, ended bool, write func(string, style)) string {
	for text != "" {
		n := strings.IndexAny(text, "\\`*_~[")
		switch {
		case n != 0 || in.literal:
			if n < 0 || in.literal {
				n = len(text)
			}
			write(text[:n], in.style())
		case text[0] == '\\':
			n = in.escape(text, ended, write)
		case text[0] == '`':
			n = in.code(text, ended, write)
		case text[0] == '[':
			n = in.link(text, ended, write)
		default:
			n = in.emphasis(text, ended, write)
		}
		if n == 0 {
			break
		}
		in.last, _ = utf8.DecodeLastRuneInString(text[:n])
		text = text[n:]
	}
	return text
}

// Each of these returns how many bytes it has used, or 0 to wait for more.

func (in *inline) escape(text string, ended bool, write func(string, style)) int {
	switch {
	case len(text) == 1 && !ended:
		return 0
	// Brackets keep their backslash, since models write mathematics with them.
	case len(text) > 1 && strings.IndexByte("\\`*_~|#<>$", text[1]) >= 0:
		write(text[1:2], in.style())
		return 2
	}
	write(text[:1], in.style())
	return 1
}

func run(text string) string { return text[:len(text)-len(strings.TrimLeft(text, text[:1]))] }

func (in *inline) code(text string, ended bool, write func(string, style)) int {
	marker := run(text)
	for i := len(marker); i < min(len(text), spanLookahead); i++ {
		if text[i] != '`' {
			continue
		}
		end := i + len(run(text[i:]))
		if end-i == len(marker) && (end < len(text) || ended || len(marker) == 1) {
			write(text[len(marker):i], in.style()|cyan)
			return end
		}
		i = end - 1
	}
	if !ended && len(text) < spanLookahead {
		return 0
	}
	write(marker, in.style())
	return len(marker)
}

func (in *inline) link(text string, ended bool, write func(string, style)) int {
	window := text[:min(len(text), spanLookahead)]
	label, rest, closed := strings.Cut(window[1:], "]")
	end := closingParenthesis(rest)
	// Neither a[0](x) nor a picture is a link.
	switch isLink := !isWordCharacter(in.last) && in.last != '!' && !strings.Contains(label, "["); {
	case isLink && end > 0:
		inner := inline{base: in.style() | underline}
		inner.render(label, true, write)
		if address := rest[1:end]; address != label {
			write(" ("+address+")", in.style()|dim) // in plain sight, since a label can lie
		}
		return len("[]") + len(label) + end + 1
	case isLink && !ended && len(text) < spanLookahead && (!closed && len(label) < emphasisLookahead || closed && (rest == "" || rest[0] == '(')):
		return 0
	}
	write("[", in.style())
	return 1
}

func closingParenthesis(text string) int {
	depth := 0
	for i := 0; i < len(text) && text[0] == '('; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// isWordCharacter is false for the scripts that put no space between words.
func isWordCharacter(r rune) bool { return r < 0x2E80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func (in *inline) emphasis(text string, ended bool, write func(string, style)) int {
	all := run(text[:min(len(text), emphasisLookahead)])
	next, _ := utf8.DecodeRuneInString(text[len(all):])
	if len(all) == len(text) {
		next = ' '
		if !ended && len(text) < emphasisLookahead {
			return 0
		}
	}
	if n := len(in.open); n > 0 && strings.HasPrefix(all, in.open[n-1]) && in.last != ' ' && (all[0] != '_' || !isWordCharacter(next)) {
		marker := in.open[n-1]
		in.open = in.open[:n-1]
		return len(marker)
	}
	// Inside a word, a marker is more likely arithmetic or a name: 2*3*4, snake_case.
	marker := all[:min(len(all), 2)]
	if len(all) <= 3 && next != ' ' && !isWordCharacter(in.last) && marker != "~" && marker != "__" && len(in.open) < 4 {
		switch waited := len(text) >= emphasisLookahead; {
		// Bold that has gone on this long is taken on trust, so that its words can show.
		case hasCloser(text[len(all):min(len(text), spanLookahead)], marker, ended), waited && !ended && marker == "**":
			in.open = append(in.open, marker)
			return len(marker)
		case !ended && !waited:
			return 0
		}
	}
	write(all, in.style())
	return len(all)
}

func hasCloser(text, marker string, ended bool) bool {
	for i := 1; i+len(marker) <= len(text); i++ {
		if !strings.HasPrefix(text[i:], marker) || text[i-1] == ' ' || text[i-1] == '\\' {
			continue
		}
		after := text[i+len(run(text[i:])):]
		next, _ := utf8.DecodeRuneInString(after)
		if after == "" && ended || after != "" && !isWordCharacter(next) {
			return true
		}
	}
	return false
}
