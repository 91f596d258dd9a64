package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// emphasisStyle is 0 for what is no marker. Two underscores are more often a name, as in __init__.
func emphasisStyle(marker string) style {
	switch marker {
	case "*", "_":
		return italic
	case "**":
		return bold
	case "***":
		return bold | italic
	case "~~":
		return struck
	}
	return 0
}

func (in *inline) emphasis(w window, write func(string, style)) int {
	marker := run(w.text)
	if len(marker) == len(w.text) && w.growing {
		return 0
	}
	next, _ := utf8.DecodeRuneInString(w.text[len(marker):])
	if s := emphasisStyle(marker); s != 0 && len(marker) < len(w.text) && opens(marker, in.last, next) {
		// The two characters after a closer must be known.
		_, end := closingRun(w.text, func(start, end int) bool {
			return (end-start == len(marker) || end-start == 3) && (w.ends || len(w.text)-end >= utf8.UTFMax) &&
				closes(marker, w.text[:start], w.text[end:])
		})
		if end > 0 {
			in.within(w.text[len(marker):end-len(marker)], s, write)
			return end
		} else if w.growing {
			return 0
		}
	}
	write(marker, in.style)
	return len(marker)
}

// opens reports whether a marker between two characters can start emphasis.
func opens(marker string, before, after rune) bool {
	startsPhrase := before == 0 || unicode.IsSpace(before) || before == '(' || before == '[' || before >= utf8.RuneSelf && unicode.IsPunct(before)
	if len(marker) == 1 { // not *.go, a/*/b, (a)*b or "*name*"
		return startsPhrase && (after >= utf8.RuneSelf || isWordCharacter(after) || strings.ContainsRune("`[(\"*", after))
	}
	// Not **/a or (a)**2.
	return (startsPhrase || before >= unspacedScripts || strings.ContainsRune(`"':-`, before)) && !unicode.IsSpace(after) && after != '/'
}

// closes reports whether a marker between two texts can end emphasis.
func closes(marker, before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case unicode.IsSpace(last) || last == '\\':
		return false
	case after == "" || unicode.IsSpace(next):
		return true
	case len(marker) > 1:
		return !isWordCharacter(next) && next != '(' || last == ':' || last >= unspacedScripts
	case next == '.': // not *name*.txt
		next, _ = utf8.DecodeRuneInString(after[1:])
		return !isWordCharacter(next)
	}
	return strings.ContainsRune(`,;:!?)]"'-*`, next) || next >= utf8.RuneSelf && unicode.IsPunct(next)
}

// unspacedScripts is where Chinese, Japanese and Korean begin, in which a marker may touch a word.
const unspacedScripts = 0x2E80

func isWordCharacter(r rune) bool {
	return r < unspacedScripts && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
