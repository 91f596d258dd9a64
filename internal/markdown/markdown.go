// Package markdown renders Markdown for a terminal while it streams.
//
// It never returns to a line that it has ended, so scrollback holds each line
// once and the work is linear. A parser that needs the whole document cannot do
// that, which is why this reads a line at a time, and only what chat models write.
package markdown

import (
	"strings"

	"github.com/cantrip/cantrip/internal/highlight"
)

// A Renderer turns the pieces of one document into text and escape sequences.
// Its input must be free of control characters, newlines and tabs aside.
type Renderer struct {
	page    page
	symbols symbols

	// pending is the part of the current line that cannot be rendered yet.
	pending string
	kind    lineKind
	inline  inline
	code    *codeBlock
	table   table
	// languages keeps what has been learned of each for its next block.
	languages map[string]*highlight.Lines
	// blank says that the last line was empty, or that there has been none.
	blank bool
}

type lineKind int

const (
	undecided lineKind = iota
	prose
	codeLine
	whole // a fence or a table's row, which is read once it has ended
)

type symbols struct{ bullet, bar, rule, cross string }

// Options describe the terminal, and how the text is to look in it.
type Options struct {
	// Columns reports its width.
	Columns func() int
	// Unicode says that it can show more than ASCII.
	Unicode bool
	// Styles allows colour, bold and the like. Without them the text is still
	// laid out, and keeps its markers for headings, emphasis and code.
	Styles bool
	// Faint dims all of the text.
	Faint bool
}

// New returns a Renderer for one document.
func New(o Options) *Renderer {
	r := &Renderer{
		page: page{columns: o.Columns, unstyled: !o.Styles}, symbols: symbols{"-", "|", "-", "+"},
		blank: true, languages: map[string]*highlight.Lines{},
	}
	if o.Unicode {
		r.symbols = symbols{"•", "│", "─", "┼"}
	}
	if o.Faint {
		r.page.base = dim
	}
	return r
}

// Next returns what to print for the next piece.
func (r *Renderer) Next(piece string) string {
	r.page.endGlimpse()
	for piece != "" {
		text, rest, ended := strings.Cut(piece, "\n")
		r.add(text, ended)
		piece = rest
	}
	r.page.glimpse(r.heldRow())
	return r.page.take()
}

// End returns what is left to print. It leaves the cursor on a new line.
func (r *Renderer) End() string {
	r.page.endGlimpse()
	if r.pending != "" || r.kind != undecided {
		r.add("", true)
	}
	r.endTable()
	return r.page.take()
}

// These keep a line that is held back from costing more than linear time.
const (
	longestWhole   = 4096
	longestMarkers = 80
)

func (r *Renderer) add(text string, ended bool) {
	r.pending += text
	if r.kind == undecided && !r.begin(ended) {
		return
	}
	if r.kind == whole && len(r.pending) > longestWhole {
		r.endTable()
		r.beginProse("")
	}
	switch r.kind {
	case prose:
		r.pending = r.inline.render(r.pending, ended, r.page.write)
	case codeLine:
		r.code.write(&r.page, r.pending, ended)
		r.pending = ""
	case whole:
		if ended {
			r.wholeLine(strings.TrimSpace(r.pending))
		}
	}
	if ended {
		if r.kind == prose || r.kind == codeLine {
			r.page.endLine()
		}
		r.pending, r.kind = "", undecided
	}
}

// begin decides what the line is, and reports whether enough of it has come for that.
func (r *Renderer) begin(ended bool) bool {
	if r.code != nil {
		return r.beginInCode(ended)
	}
	line := strings.TrimLeft(r.pending, " \t")
	// These are all that a line's markers and a rule are made of.
	if !ended && len(r.pending) < longestMarkers && strings.Trim(line, "#>-+*_=`~.) \t0123456789") == "" {
		return false
	}
	wasBlank := r.blank
	r.blank = line == ""
	if strings.HasPrefix(line, "|") {
		r.kind = whole
		return true
	}
	r.endTable()
	switch marks := strings.ReplaceAll(line, " ", ""); {
	case line == "":
		if !wasBlank {
			r.page.endLine()
		}
	case isFence(line), isFence(strings.TrimPrefix(line, quoteMarker)):
		r.kind = whole
	case ended && len(marks) >= 3 && strings.ContainsAny(marks[:1], "-*_=") && strings.Trim(marks, marks[:1]) == "":
		r.page.raw(strings.Repeat(r.symbols.rule, min(r.page.columns()-1, 40)), dim)
		r.page.endLine()
	default:
		r.beginProse(line)
	}
	return true
}

// beginProse prints the markers at the start of a line, which is the pending
// text less its indentation, or "" to look for none.
func (r *Renderer) beginProse(line string) {
	r.kind, r.inline = prose, r.newInline(0)
	if line == "" {
		r.page.beginProse("", "")
		return
	}
	indent := strings.ReplaceAll(r.pending[:len(r.pending)-len(line)], "\t", "    ")
	first := indent
	for strings.HasPrefix(line, ">") {
		rest := strings.TrimPrefix(line[1:], " ")
		line = strings.TrimLeft(rest, " ")
		first += r.symbols.bar + " " + rest[:len(rest)-len(line)]
	}
	hanging := first
	marker, rest, _ := strings.Cut(line, " ")
	switch number := strings.TrimRight(marker, ".)"); {
	case marker == line || marker == "":
	case marker == "-" || marker == "*" || marker == "+":
		first, hanging, line = first+r.symbols.bullet+" ", first+"  ", rest
	case len(number) == len(marker)-1 && number != "" && strings.Trim(number, "0123456789") == "":
		first, hanging, line = first+marker+" ", first+strings.Repeat(" ", len(marker)+1), rest
	case len(marker) <= 6 && strings.Trim(marker, "#") == "" && !r.page.unstyled:
		r.inline.base, line = bold, rest
		if len(marker) <= 2 {
			r.inline.base |= underline
		}
	}
	r.pending = strings.TrimLeft(line, " ")
	r.page.beginProse(first, hanging)
}

func (r *Renderer) wholeLine(line string) {
	if line[0] == '|' {
		r.addRow(line)
		return
	}
	r.openFence(line)
}

func (r *Renderer) proseLine(line string) {
	r.page.beginProse("", "")
	new(r.newInline(0)).render(line, true, r.page.write)
	r.page.endLine()
}

func (r *Renderer) newInline(base style) inline { return inline{base: base, literal: r.page.unstyled} }
