package importer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"sync"
	"unicode/utf8"
)

// A position is a place in a file. Both counts start at 1.
type position struct{ line, column int }

func (p position) after(b []byte) position {
	if i := bytes.LastIndexByte(b, '\n'); i >= 0 {
		p, b = position{p.line + bytes.Count(b, []byte("\n")), 1}, b[i+1:]
	}
	p.column += utf8.RuneCount(b)
	return p
}

// A syntaxError is damage to a file, as against content that is not understood.
type syntaxError struct {
	at      position
	problem string
}

func (e *syntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.at.line, e.at.column, e.problem)
}

// An element is the text of one value in an array or a sequence. It lasts until
// the next is read.
type element struct {
	raw   []byte
	start position
	// fault is set if raw is only the start of the value, which broke a limit or was cut.
	fault error
}

func (e element) errorAt(offset int, problem string) error {
	return &syntaxError{e.start.after(e.raw[:offset]), problem}
}

func (e element) decode(v any) error {
	if e.fault != nil {
		return e.fault
	}
	// encoding/json would replace these bytes without a word.
	if !utf8.Valid(e.raw) {
		for i := 0; ; {
			r, size := utf8.DecodeRune(e.raw[i:])
			if r == utf8.RuneError && size == 1 {
				return e.errorAt(i, "the text is not UTF-8 or UTF-16; save the file as UTF-8")
			}
			i += size
		}
	}
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	err := json.Unmarshal(e.raw, v)
	if errors.As(err, &syntax) && bytes.ContainsAny(e.raw[max(syntax.Offset-1, 0):syntax.Offset], "NI") {
		err = json.Unmarshal(withoutNaN(e.raw), v)
	}
	switch {
	case errors.As(err, &syntax):
		return e.errorAt(min(max(int(syntax.Offset)-1, 0), len(e.raw)), "not valid JSON: "+syntax.Error())
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return fmt.Errorf("expected a JSON object, not a JSON %s", mismatch.Value)
	case errors.As(err, &mismatch):
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	default:
		return err
	}
}

var stringOrNaN = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// withoutNaN puts null for the numbers that Python writes and JSON lacks.
func withoutNaN(raw []byte) []byte {
	return stringOrNaN().ReplaceAllFunc(raw, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
}

const lookAhead = 64 << 10

// A scanner splits JSON into elements as it streams by. Unlike json.Decoder it
// knows lines and columns, stops at a limit before it has buffered the value
// that breaks it, and can go on after a bad value.
type scanner struct {
	r     *bufio.Reader
	limit limits
	at    position
	// size counts the bytes of the current conversation.
	size int64
	buf  []byte
}

func newScanner(r io.Reader, limit limits, buffer int) *scanner {
	return &scanner{r: bufio.NewReaderSize(r, buffer), limit: limit, at: position{1, 1}}
}

// array calls each for the elements of the array ahead.
func (s *scanner) array(each func(element) error) error {
	s.pass(1)
	for first := true; ; first = false {
		c, err := s.peek()
		if err == nil && c == ']' {
			s.pass(1)
			return nil
		}
		if err == nil && !first {
			if c != ',' {
				return &syntaxError{s.at, "not valid JSON: expected a comma or ]"}
			}
			s.pass(1)
			c, err = s.peek()
		}
		switch {
		case err != nil:
			return s.cut(err)
		case c == ',' || c == ']' || c == '}':
			return &syntaxError{s.at, "expected a message or a conversation; is there a comma too many?"}
		}
		if err := s.value(nesting{}, each); err != nil {
			return err
		}
	}
}

// sequence calls each for the values up to the end of the input, as in JSON Lines.
func (s *scanner) sequence(each func(element) error) error {
	start := nesting{loose: true}
	for {
		if _, err := s.peek(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err := s.value(start, func(e element) error {
			start.oneLine = start.oneLine || !bytes.Contains(e.raw, []byte("\n"))
			return each(e)
		})
		if err != nil {
			return err
		}
	}
}

// end checks that nothing is left.
func (s *scanner) end() error {
	switch _, err := s.peek(); {
	case err == nil:
		return &syntaxError{s.at, "not valid JSON: there is more text after the array"}
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (s *scanner) cut(err error) error {
	if errors.Is(err, io.EOF) {
		return &syntaxError{s.at, "the file is cut short; save or copy it again"}
	}
	return err
}

// ahead returns what comes next, up to lookAhead bytes, without passing it.
func (s *scanner) ahead() []byte {
	b, _ := s.r.Peek(lookAhead) // a read error comes back at the next read
	return b
}

// window returns the input that is at hand, which is never empty.
func (s *scanner) window() ([]byte, error) {
	if _, err := s.r.Peek(1); err != nil {
		return nil, err
	}
	return s.r.Peek(s.r.Buffered())
}

// pass moves past n bytes that are at hand.
func (s *scanner) pass(n int) {
	b, _ := s.r.Peek(n)
	s.at = s.at.after(b)
	s.size += int64(n)
	_, _ = s.r.Discard(n)
}

// peek passes white space, and returns the byte after it.
func (s *scanner) peek() (byte, error) {
	for s.size <= s.limit.bytes {
		w, err := s.window()
		if err != nil {
			return 0, err
		}
		rest := bytes.TrimLeft(w, " \t\r\n")
		s.pass(len(w) - len(rest))
		if len(rest) > 0 {
			return rest[0], nil
		}
	}
	return 0, s.limit.tooLarge()
}

// value reads the value ahead and hands it to each. If the value breaks a limit
// and each lets that go, the rest of it is passed without being kept.
func (s *scanner) value(n nesting, each func(element) error) error {
	e := element{raw: s.buf[:0], start: s.at}
	for !n.done && e.fault == nil {
		w, err := s.window()
		if errors.Is(err, io.EOF) {
			// A lost quote or bracket also looks like an early end.
			var syntax *json.SyntaxError
			if !errors.As(json.NewDecoder(bytes.NewReader(e.raw)).Decode(new(struct{})), &syntax) {
				e.fault = s.cut(err)
			}
			if err := each(e); err != nil || n.loose {
				return err
			}
			return errReported
		} else if err != nil {
			return err
		}
		used := n.advance(w, s.limit.depth)
		e.raw = append(e.raw, w[:used]...)
		s.pass(used)
		if n.depth > s.limit.depth {
			e.fault = e.errorAt(len(e.raw)-1, fmt.Sprintf("nested too deeply: the limit is %d levels", s.limit.depth))
		} else if s.size > s.limit.bytes {
			e.fault = s.limit.tooLarge()
		}
	}
	s.buf = e.raw
	if err := each(e); err != nil {
		return err
	}
	return s.drop(n)
}

// errReported ends a scan at a cut that each has already heard of.
var errReported = errors.New("the file is cut short")

// drop passes the rest of a value.
func (s *scanner) drop(n nesting) error {
	for size := s.size; !n.done; s.size = size {
		w, err := s.window()
		if err != nil {
			return s.cut(err)
		}
		s.pass(n.advance(w, math.MaxInt))
	}
	return nil
}

// nesting finds the end of a value by following brackets, other than those in strings.
type nesting struct {
	// loose is set outside an array, where a damaged value ends where the next
	// line clearly starts another. With oneLine it ends with its line.
	loose, oneLine bool

	depth             int
	inString, escaped bool
	// last is the latest byte outside strings and white space.
	last          byte
	newLine, done bool
}

// advance returns how much of b there is until the value ends or is deeper than limit.
func (n *nesting) advance(b []byte, limit int) int {
	for i, c := range b {
		if n.inString && c != '\n' {
			n.inString, n.escaped = n.escaped || c != '"', !n.escaped && c == '\\'
			continue
		}
		if n.done = n.endsBefore(c); n.done {
			return i
		}
		switch c {
		case '"':
			n.inString = true
		case '{', '[':
			if n.depth++; n.depth > limit {
				return i + 1
			}
		case '}', ']':
			if n.depth--; n.depth <= 0 {
				n.done = true
				return i + 1
			}
		}
		n.newLine = c == '\n'
		if c > ' ' {
			n.last = c
		}
	}
	return len(b)
}

func (n *nesting) endsBefore(c byte) bool {
	switch {
	case !n.loose:
		return n.depth == 0 && (c == ',' || c == ']')
	case c == '\n':
		return n.oneLine || n.inString || n.depth == 0
	}
	return c == '{' && n.newLine && n.last != '[' && n.last != ',' && n.last != ':'
}
