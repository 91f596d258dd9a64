package catalog

import (
	"iter"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
)

// The parts of a snippet, in bytes.
const (
	lead   = 30  // before the first match, so that a narrow terminal still shows it
	window = 100 // within which matches count as together
	length = 160 // from the first match on
)

// snippet returns the place in some passages where most of the query's phrases
// stand together, or "" if none of them occurs.
func (q query) snippet(passages iter.Seq[string]) string {
	best, most := "", 0
	for passage := range passages {
		passage = clean(passage)
		if at, n := q.densest(passage); n > most {
			best, most = excerpt(passage, at), n
		}
		if most == len(q.phrases) {
			break
		}
	}
	return best
}

// densest returns where the window with the most phrases starts, and their number.
func (q query) densest(s string) (at, most int) {
	// A partial match has got through some words of a phrase.
	type partial struct{ phrase, words, start int }
	var partials []partial
	latest := map[int]int{} // where each phrase last started
	for offset, word := range words(s) {
		for i := range q.phrases {
			partials = append(partials, partial{i, 0, offset})
		}
		alive := partials[:0]
		for _, p := range partials {
			if !q.fits(p.phrase, p.words, word) {
				continue
			}
			if p.words++; p.words < len(q.phrases[p.phrase]) {
				alive = append(alive, p)
				continue
			}
			latest[p.phrase] = p.start
			first, n := p.start, 0
			for _, start := range latest {
				if p.start-start <= window {
					first, n = min(first, start), n+1
				}
			}
			if n > most {
				at, most = first, n
			}
		}
		partials = alive
		if most == len(q.phrases) {
			break
		}
	}
	return at, most
}

func (q query) fits(phrase, i int, word []byte) bool {
	want := q.phrases[phrase][i]
	if q.open && phrase == len(q.phrases)-1 && i == len(q.phrases[phrase])-1 {
		word = word[:min(len(word), len(want))]
	}
	return string(word) == want
}

// excerpt returns one line of the text around an offset, cut between words where it has spaces.
func excerpt(s string, at int) string {
	const mark, spaces = "...", " \n\t"
	before, after := text.Tail(s[:at], lead), text.Head(s[at:], length)
	if len(before) < at {
		before = mark + strings.TrimLeft(before[strings.IndexAny(before, spaces)+1:], spaces)
	}
	if at+len(after) < len(s) {
		if end := strings.LastIndexAny(after, spaces); end > window {
			after = after[:end]
		}
		after = strings.TrimRight(after, spaces) + mark
	}
	return text.Line(before + after)
}
