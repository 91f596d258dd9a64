package markdown

import (
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/cantrip/cantrip/internal/text"
)

// A style is a set of attributes. Colours are from the terminal's own palette,
// so that light and dark themes both work.
type style uint16

const (
	bold style = 1 << iota
	dim
	italic
	underline
	struck
	green
	magenta
	cyan
	red
)

func (s style) sequence() string {
	sequence := "\x1b[0"
	for i, code := range [...]string{"1", "2", "3", "4", "9", "32", "35", "36", "31"} {
		if s&(1<<i) != 0 {
			sequence += ";" + code
		}
	}
	return sequence + "m"
}

// A cell is one character as a reader sees it.
type cell struct {
	text  string
	style style
	width int
}

// cells calls yield for each character of text.
func cells(text string, s style, yield func(cell)) {
	for text != "" {
		c := cell{text[:1], s, 1}
		if text[0] == '\t' {
			c.text = " "
		} else if text[0] >= 0x80 || len(text) > 1 && text[1] >= 0x80 {
			c.text, _, c.width, _ = uniseg.FirstGraphemeClusterInString(text, -1)
		}
		text = text[len(c.text):]
		yield(c)
	}
}

// A page prints text at once, and wraps it between words.
type page struct {
	columns func() int
	out     strings.Builder
	style   style
	// base is part of every style, unless the page is unstyled and has none.
	base     style
	unstyled bool
	// glimpsed says that the row holds a glimpse.
	glimpsed bool

	// width, hanging and margin hold for the current line of prose.
	width   int
	hanging string
	margin  int
	column  int
	// word is the end of the row, which moves to the next if it outgrows this one.
	word      []cell
	wordWidth int
}

// take returns what has been printed since the last call. No style is left on,
// since anything may be printed next.
func (p *page) take() string {
	p.use(0)
	s := p.out.String()
	p.out.Reset()
	return s
}

func (p *page) use(s style) {
	if s != p.style && !p.unstyled {
		p.style = s
		p.out.WriteString(s.sequence())
	}
}

// raw prints text that the terminal wraps, if it must.
func (p *page) raw(text string, s style) {
	p.use(s | p.base)
	p.out.WriteString(text)
}

// glimpse shows the end of some text on an empty row, until endGlimpse.
func (p *page) glimpse(s string) {
	if s == "" {
		return
	}
	// Half the width leaves room for characters that a terminal draws wider than they are counted.
	room, mostBytes := p.columns()/2, 4
	s = strings.ReplaceAll(text.Tail(s, room*mostBytes), "\t", " ")
	_, s = text.Cut(s, text.Width(s)-room)
	p.raw(s, dim)
	p.glimpsed = true
}

func (p *page) endGlimpse() {
	if p.glimpsed {
		p.glimpsed = false
		p.out.WriteString("\r\x1b[K")
	}
}

func (p *page) endLine() {
	p.use(0)
	p.out.WriteByte('\n')
	p.column, p.word, p.wordWidth = 0, p.word[:0], 0
}

func (p *page) beginProse(first, hanging string) {
	// The last column stays free, where terminals differ on when they wrap.
	p.width, p.hanging, p.margin = max(p.columns()-1, 2), hanging, uniseg.StringWidth(hanging)
	p.raw(first, 0)
	p.column = p.margin
	if p.margin > p.width/2 {
		p.hanging, p.margin = "", 0
	}
}

func (p *page) write(text string, s style) { cells(text, s, p.put) }

func (p *page) put(c cell) {
	if c.width > 1 { // a line may break on either side of a wide character
		p.word, p.wordWidth = p.word[:0], 0
	}
	if p.column+c.width > p.width {
		if c.text == " " {
			p.word, p.wordWidth = p.word[:0], 0
			return
		}
		p.wrap()
	}
	p.raw(c.text, c.style)
	p.column += c.width
	if c.text == " " || c.width > 1 {
		p.word, p.wordWidth = p.word[:0], 0
	} else {
		p.word, p.wordWidth = append(p.word, c), p.wordWidth+c.width
	}
}

// wrap starts a new row, and takes the unfinished word along unless it filled this one.
func (p *page) wrap() {
	word, width := p.word, p.wordWidth
	if width == 0 || p.column-width <= p.margin {
		word, width = nil, 0
	} else {
		p.raw("\x1b["+strconv.Itoa(width)+"D\x1b[K", 0)
	}
	p.endLine()
	p.raw(p.hanging, 0)
	for _, c := range word {
		p.raw(c.text, c.style)
	}
	p.column, p.word, p.wordWidth = p.margin+width, append(p.word, word...), width
}
