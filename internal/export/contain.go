package export

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/cantrip/cantrip/internal/commonmark"
)

// contained returns a model's Markdown, changed so that it cannot reach beyond
// itself: HTML becomes text, and a fence that was left open is closed.
func contained(markdown string) string {
	markdown = strings.TrimRight(strings.TrimLeft(clean(markdown), "\n"), " \t\n")
	if !strings.ContainsAny(markdown, "<`~") {
		return markdown
	}
	// Only an open fence swallows the paragraph added here.
	src := []byte(markdown + "\n\nend")
	doc := commonmark.WithoutHTML(extension.NewTableParser()).Parse(src)

	var b strings.Builder
	done := 0
	for _, at := range tagStarts(doc, src) {
		b.WriteString(markdown[done:at])
		b.WriteString("&lt;")
		done = at + 1
	}
	b.WriteString(markdown[done:])

	if open, ok := doc.LastChild().(*ast.CodeBlock); ok {
		opening := lineBefore(src, bytes.LastIndexByte(src[:open.Value.Segments()[0].Start], '\n'))
		b.WriteByte('\n')
		b.Write(opening[:len(opening)-len(bytes.TrimLeft(opening, string(opening[0])))])
	}
	if hasHTML([]byte(b.String())) {
		// It began a line inside a code span or a link, where it cannot be escaped.
		return fenced("markdown", markdown)
	}
	return b.String()
}

func hasHTML(src []byte) (found bool) {
	doc := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(src)
	_ = ast.Walk(doc, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		raw, inline := n.(*ast.RawHTML)
		found = found || n.Kind() == ast.KindHTMLBlock || inline && raw.Value.Str(src) != "<br>"
		return ast.WalkContinue, nil
	})
	return found
}

// tagStarts returns, in order, the offset of each < outside code that could open HTML.
func tagStarts(doc ast.Node, src []byte) []int {
	var offsets []int
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			for i := t.Value.Index().Start; i < t.Value.Index().Stop; i++ {
				if src[i] == '<' && opensTag(src, i) {
					offsets = append(offsets, i)
				}
			}
		}
		return ast.WalkContinue, nil
	})
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

func opensTag(src []byte, at int) bool {
	if backslashes := at - len(bytes.TrimRight(src[:at], `\`)); backslashes%2 == 1 {
		return false
	}
	// A table's cell has no other way to break a line.
	if bytes.HasPrefix(src[at:], []byte("<br>")) && bytes.HasPrefix(lineBefore(src, at), []byte("|")) {
		return false
	}
	next := rune(src[at+1])
	return isWord(next) || strings.ContainsRune("/!?", next)
}

// lineBefore returns the line that runs up to end, without its indentation.
func lineBefore(src []byte, end int) []byte {
	return bytes.TrimLeft(src[bytes.LastIndexByte(src[:end], '\n')+1:end], " \t")
}
