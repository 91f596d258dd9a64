package render

import (
	"strings"

	"github.com/cantrip/cantrip/internal/text"
)

// widestProse is as long as a line can be and still be easy to read.
const widestProse = 100

// Fit cuts a line to the width of the terminal. A pipe gets it whole.
func (p *Printer) Fit(line string) string {
	if p.out.Columns == nil {
		return line
	}
	return text.Fit(line, p.out.Columns()-1)
}

// Paragraph prints part of a command's result, broken between words in a terminal.
func (p *Printer) Paragraph(s string) {
	s = text.Strip(s)
	if p.out.Columns != nil {
		s = text.Wrap(s, min(p.out.Columns()-1, widestProse))
	}
	p.write(s + "\n")
}

// Row prints a label, and a description that starts at a column and wraps
// below itself. A pipe gets one line.
func (p *Printer) Row(label string, column int, description string) {
	const narrowest = 20
	label, description = text.Strip(label), text.Strip(description)
	gap := strings.Repeat(" ", max(column-text.Width(label), 1))
	if p.out.Columns != nil {
		room := p.out.Columns() - 1 - column
		if room < narrowest { // no room for two columns
			column, room = 4, p.out.Columns()-1-4
		}
		below := "\n" + strings.Repeat(" ", column)
		if text.Width(label) >= column {
			gap = below
		} else {
			gap = below[1+text.Width(label):]
		}
		description = strings.ReplaceAll(text.Wrap(description, room), "\n", below)
	}
	p.write(label + gap + description + "\n")
}
