package markdown

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/cantrip/cantrip/internal/highlight"
)

// longestHighlighted is wider than any window, and bounds the lexer's work.
const longestHighlighted = 1000

// A codeBlock prints code with no margin, so that it can be copied.
type codeBlock struct {
	fence string
	// quoted says that each of its lines starts with a quotation's marker.
	quoted bool
	lines  *highlight.Lines
	// line is the start of the current line, and shown how much of it is on the screen.
	line  string
	shown int
}

const quoteMarker = "> "

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// openFence starts a block, given its first line less the indentation.
func (r *Renderer) openFence(line string) {
	opening, quoted := strings.CutPrefix(line, quoteMarker)
	info := strings.TrimLeft(opening, opening[:1])
	if strings.Contains(info, "`") { // code within a line
		r.proseLine(line)
		return
	}
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	label := language
	if r.page.unstyled {
		label, language = opening, ""
	}
	if r.languages[language] == nil {
		r.languages[language] = highlight.NewLines(language)
	}
	r.languages[language].Restart()
	r.code = &codeBlock{fence: opening[:len(opening)-len(info)], quoted: quoted, lines: r.languages[language]}
	if label != "" {
		r.page.raw(r.pending[:strings.IndexByte(r.pending, line[0])]+label, dim)
		r.page.endLine()
	}
}

// beginInCode is begin for a line after an opening fence.
func (r *Renderer) beginInCode(ended bool) bool {
	fence := r.code.fence
	if !ended && len(r.pending) < longestMarkers && strings.Trim(r.pending, "> \t"+fence[:1]) == "" {
		return false
	}
	if r.code.quoted {
		rest, quoted := strings.CutPrefix(strings.TrimLeft(r.pending, " \t"), ">")
		if !quoted {
			r.code = nil
			return r.begin(ended)
		}
		r.pending = strings.TrimPrefix(rest, " ")
	}
	if line := strings.TrimSpace(r.pending); !ended || len(line) < len(fence) || strings.Trim(line, fence[:1]) != "" {
		r.kind = codeLine
		return true
	}
	r.code = nil
	if r.page.unstyled {
		r.page.raw(r.pending, 0)
		r.page.endLine()
	}
	return true
}

// write shows code at once, and colours a line in place when it is complete.
func (c *codeBlock) write(p *page, text string, ended bool) {
	if len(c.line) <= longestHighlighted {
		c.line += text
	}
	if !ended {
		p.raw(text, 0)
		c.shown += len(text)
		return
	}
	line, shown := c.line, c.shown
	c.line, c.shown = "", 0
	if len(line) > longestHighlighted {
		p.raw(text, 0)
		return
	}
	tokens := c.lines.Next(line)
	// What has wrapped on to a second row is out of reach.
	if shown > 0 && uniseg.StringWidth(line[:shown])+8*strings.Count(line[:shown], "\t") < p.columns() && colourful(tokens) {
		p.raw("\r", 0)
		shown = 0
	}
	paint(p, tokens, shown)
}

func colourful(tokens []highlight.Token) bool {
	for _, t := range tokens {
		if styleOf(t.Class) != 0 {
			return true
		}
	}
	return false
}

// paint prints tokens, less their first bytes.
func paint(p *page, tokens []highlight.Token, skip int) {
	for _, t := range tokens {
		if n := min(skip, len(t.Text)); n < len(t.Text) {
			p.raw(t.Text[n:], styleOf(t.Class))
		}
		skip = max(skip-len(t.Text), 0)
	}
}

// Code returns lines of code, each with its own colours.
func Code(language string, lines []string) []string {
	var p page
	splitter := highlight.NewLines(language)
	painted := make([]string, len(lines))
	for i, line := range lines {
		paint(&p, splitter.Next(line), 0)
		painted[i] = p.take()
	}
	return painted
}

func styleOf(class highlight.Class) style {
	switch class {
	case highlight.Keyword:
		return magenta
	case highlight.Builtin, highlight.Number:
		return cyan
	case highlight.Name:
		return bold
	case highlight.String, highlight.Inserted:
		return green
	case highlight.Comment:
		return dim
	case highlight.Deleted:
		return red
	}
	return 0
}
