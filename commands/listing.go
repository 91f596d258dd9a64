package commands

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cantrip/cantrip/internal/catalog"
	"github.com/cantrip/cantrip/internal/text"
)

// A listing can have 100,000 items, and fmt would take longer
// over them than the index does. So it is appended to a buffer of this size.
const listingBuffer = 32 << 10

// flushFull prints the buffer and empties it, once it is nearly full.
func (e *Env) flushFull(b []byte) []byte {
	if len(b) < listingBuffer*7/8 {
		return b
	}
	_, _ = e.Out.Write(b)
	return b[:0]
}

func (e *Env) printItems(items []catalog.Item, from, to int) {
	b := make([]byte, 0, listingBuffer)
	padding := strings.Repeat(" ", len(strconv.Itoa(to)))
	for i := from; i < to; i++ {
		item, start, number := &items[i], len(b), strconv.Itoa(i+1)
		b = appendAll(b, padding[len(number):], number, "  ", oneLine(item.ID), "  ")
		// RFC 3339 has a fast path, and needs only a space and a cut to be what when gives.
		b = item.Updated.Local().AppendFormat(b, time.RFC3339)
		clock := bytes.LastIndexByte(b, 'T')
		b[clock] = ' '
		b = appendAll(b[:clock+len(" 15:04")], "  ", oneLine(item.Title))
		if e.Out.Terminal() {
			b = append(b[:start], e.Out.Fit(string(b[start:]))...)
		}
		b = e.flushFull(append(b, '\n'))
	}
	_, _ = e.Out.Write(b)
}

// oneLine is text.Line, without the cost for text that it would not change.
func oneLine(s string) string {
	for _, r := range s {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || unicode.IsControl(r) || unicode.IsSpace(r)) {
			return text.Line(s)
		}
	}
	if strings.HasPrefix(s, " ") || strings.Contains(s, "  ") {
		return text.Line(s)
	}
	return strings.TrimSuffix(s, " ")
}

func appendAll(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}
