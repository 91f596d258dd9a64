package markdown

import (
	"slices"
	"strings"
)

// rowsToMeasure is how many rows are held back to find the columns' widths.
// Later ones are wrapped to fit, and show as they come.
const rowsToMeasure = 20

type table struct {
	// lines are the rows that are held back, with the line of dashes second.
	lines []string
	// widths is set once the table has begun to show.
	widths []int
	right  []bool
}

func (r *Renderer) addRow(line string) {
	t := &r.table
	if t.widths != nil {
		r.printRow(r.parseRow(line, 0))
		return
	}
	if len(t.lines) == 1 && (strings.Trim(line, "|-: \t") != "" || !strings.Contains(line, "-")) {
		r.endTable() // the line before was no heading
	}
	if t.lines = append(t.lines, line); len(t.lines) > rowsToMeasure {
		r.showTable()
	}
}

// heldRow returns the latest row that cannot be laid out yet, or "". A glimpse
// of it shows that the reply is still coming.
func (r *Renderer) heldRow() string {
	if row := strings.TrimSpace(r.pending); r.kind == whole && strings.HasPrefix(row, "|") {
		return row
	} else if n := len(r.table.lines); n > 0 {
		return r.table.lines[n-1]
	}
	return ""
}

func (r *Renderer) endTable() {
	if lines := r.table.lines; len(lines) == 1 {
		r.proseLine(lines[0])
	} else if len(lines) > 1 {
		r.showTable()
	}
	r.table = table{}
}

func (r *Renderer) showTable() {
	t := &r.table
	rows := [][][]cell{r.parseRow(t.lines[0], bold)}
	for _, line := range t.lines[2:] {
		rows = append(rows, r.parseRow(line, 0))
	}
	for _, row := range rows {
		for i, c := range row {
			if i == len(t.widths) {
				t.widths = append(t.widths, 1)
			}
			t.widths[i] = max(t.widths[i], widthOf(c))
		}
	}
	const gap, narrowest = len(" | "), 4
	excess := gap*(len(t.widths)-1) - (r.page.columns() - 1)
	for _, w := range t.widths {
		excess += w
	}
	for ; excess > 0 && slices.Max(t.widths) > narrowest; excess-- {
		t.widths[slices.Index(t.widths, slices.Max(t.widths))]--
	}
	t.right = make([]bool, len(t.widths))
	var rules []string
	for i, dashes := range splitRow(t.lines[1]) {
		if i < len(t.right) {
			t.right[i] = strings.HasSuffix(dashes, "-:") && dashes[0] != ':'
		}
	}
	for _, w := range t.widths {
		rules = append(rules, strings.Repeat(r.symbols.rule, w))
	}
	r.printRow(rows[0])
	r.page.raw(strings.Join(rules, r.symbols.rule+r.symbols.cross+r.symbols.rule), dim)
	r.page.endLine()
	for _, row := range rows[1:] {
		r.printRow(row)
	}
	t.lines = nil
}

func splitRow(line string) []string {
	// No control character is in the input, so one can stand for an escaped bar.
	line = strings.TrimSuffix(strings.ReplaceAll(line, `\|`, "\x00")[1:], "|")
	parts := strings.Split(line, "|")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), "\x00", "|")
	}
	return parts
}

func (r *Renderer) parseRow(line string, base style) [][]cell {
	var row [][]cell
	for _, part := range splitRow(line) {
		var content []cell
		in := r.newInline(base)
		in.render(part, true, func(text string, s style) { cells(text, s, func(c cell) { content = append(content, c) }) })
		row = append(row, withBreaks(content))
	}
	return row
}

// withBreaks turns each <br>, a table's only way to break a line, into a newline.
func withBreaks(content []cell) []cell {
	for i := range content {
		for _, tag := range []string{"<br>", "<br/>", "<br />"} {
			end := i + len(tag)
			if end <= len(content) && content[i].style&cyan == 0 &&
				slices.EqualFunc(content[i:end], []byte(tag), func(c cell, b byte) bool { return c.text == string(rune(b)) }) {
				return slices.Concat(content[:i], []cell{{text: "\n"}}, withBreaks(content[end:]))
			}
		}
	}
	return content
}

// widthOf returns the width of the widest line.
func widthOf(content []cell) (widest int) {
	width := 0
	for _, c := range content {
		if c.text == "\n" {
			width = 0
		}
		width += c.width
		widest = max(widest, width)
	}
	return widest
}

func (r *Renderer) printRow(row [][]cell) {
	t, p := &r.table, &r.page
	for len(row) > len(t.widths) { // more than was measured, but none of it may be lost
		last := len(row) - 1
		row = append(row[:last-1], slices.Concat(row[last-1], []cell{{" ", 0, 1}}, row[last]))
	}
	row = append(row, make([][]cell, len(t.widths)-len(row))...)
	for more := true; more; p.endLine() {
		more = false
		for i, width := range t.widths {
			var part []cell
			part, row[i] = cutCells(row[i], width)
			more = more || len(row[i]) > 0
			padding := strings.Repeat(" ", max(width-widthOf(part), 0))
			if i > 0 {
				p.raw(" "+r.symbols.bar+" ", dim)
			}
			if t.right[i] {
				p.raw(padding, 0)
			}
			for _, c := range part {
				p.raw(c.text, c.style)
			}
			if !t.right[i] && i < len(t.widths)-1 {
				p.raw(padding, 0)
			}
		}
	}
}

// cutCells returns the words that fit a width, and the rest.
func cutCells(content []cell, width int) (part, rest []cell) {
	used, space := 0, -1
	for i, c := range content {
		switch c.text {
		case "\n":
			return content[:i], content[i+1:]
		case " ":
			space = i
		}
		if used += c.width; used > width && space > 0 {
			return content[:space], content[space+1:]
		} else if used > width && i > 0 {
			return content[:i], content[i:]
		}
	}
	return content, nil
}
