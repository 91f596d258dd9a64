package catalog

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

const (
	maxQuery = 1000 // bytes
	// maxText is how much of one conversation's text is searched.
	maxText = 64 << 20
)

// A Hit is a conversation that a search found.
type Hit struct {
	Item
	// Snippet is one line of the text around the match, or else the title.
	Snippet string `json:"snippet"`
}

// A query is phrases that must all occur. Each is the words of what was typed
// between two spaces.
type query struct {
	phrases [][]string
	// open says that the last word may be the start of a longer one.
	open bool
}

func parseQuery(typed string) query {
	var q query
	for field := range strings.FieldsSeq(clean(typed)) {
		if phrase := strings.Fields(string(appendWords(nil, field))); len(phrase) > 0 {
			q.phrases = append(q.phrases, phrase)
		}
	}
	return q
}

// expression returns the query for FTS5. A word holds no quote, so none can escape.
func (q query) expression() string {
	var b strings.Builder
	for _, phrase := range q.phrases {
		b.WriteString(` "` + strings.Join(phrase, " ") + `"`)
	}
	if q.open {
		b.WriteString("*")
	}
	return b.String()
}

// Search returns the conversations that hold every word of a query, best first,
// and at most limit of them if that is above zero. Those in which the last word
// only starts a longer one come after the rest. A query without a word is sought in titles.
func (c *Catalog) Search(ctx context.Context, typed string, limit int) ([]Hit, error) {
	if len(typed) > maxQuery {
		return nil, fmt.Errorf("the query is over the limit of %d bytes; use fewer words", maxQuery)
	}
	if limit <= 0 {
		limit = math.MaxInt
	}
	hits := []Hit{}
	q := parseQuery(typed)
	if len(q.phrases) == 0 {
		all, err := c.conversations(ctx)
		want := fold(typed)
		for _, e := range all {
			if want != "" && len(hits) < limit && strings.Contains(e.foldedTitle, want) {
				hits = append(hits, Hit{c.item(e), text.Line(e.title)})
			}
		}
		return hits, err
	}
	found, whole, err := c.rank(ctx, q, limit)
	if err != nil {
		return nil, err
	}
	for i, e := range found {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		hit := Hit{Item: c.item(e)}
		if j, err := c.store.Read(hit.Path); err == nil {
			q.open = i >= whole
			hit.Snippet = q.snippet(passages(j, j.Branch()))
		}
		if hit.Snippet == "" {
			hit.Snippet = text.Line(e.title)
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

// rank returns the best matches, and how many of them have the last word whole.
func (c *Catalog) rank(ctx context.Context, q query, limit int) (found []entry, whole int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &pass{words: true}
	p.then = func(x *index) error {
		rows, err := x.match(q.expression(), limit)
		if whole = len(rows); err == nil && whole < limit {
			var more []int64
			more, err = x.match(query{q.phrases, true}.expression(), limit)
			rows = append(rows, more...)
		}
		if err != nil {
			return err
		}
		places := map[int64]int{}
		for _, row := range rows {
			if _, seen := places[row]; !seen && len(places) < limit {
				places[row] = len(places)
			}
		}
		found = make([]entry, len(places))
		var entries []entry
		if p.sealed {
			records, err := x.records(rows)
			if err != nil {
				return err
			}
			for i := range records {
				entries = append(entries, entry{&records[i], records[i].id})
			}
		} else {
			entries = c.listing.entries()
		}
		for _, e := range entries {
			if i, ok := places[e.row]; ok {
				found[i] = e
			}
		}
		if slices.Contains(found, entry{}) {
			return errDamaged
		}
		return nil
	}
	err = c.update(ctx, p)
	return found, whole, err
}

// passages yields the text of a branch, up to maxText.
func passages(j *store.Journal, branch []conversation.Entry) iter.Seq[string] {
	return func(yield func(string) bool) {
		left := maxText
		for _, e := range branch {
			for _, s := range entryText(j, e) {
				if left <= 0 || s != "" && !yield(text.Head(s, left)) {
					return
				}
				left -= len(s)
			}
		}
	}
}

func entryText(j *store.Journal, e conversation.Entry) []string {
	e = j.WholeText(e)
	var texts []string
	switch {
	case e.Prompt != nil:
		texts = append(texts, e.Prompt.Text)
		for _, m := range e.Prompt.Attachments {
			texts = append(texts, m.Name, m.Text)
		}
	case e.Reply != nil:
		texts = append(texts, e.Reply.Text)
	case e.Run != nil:
		texts = append(texts, e.Run.Code)
		for _, o := range e.Run.Outputs {
			texts = append(texts, o.Plain())
			if len(o.Traceback) > 0 {
				texts = append(texts, o.Name+": "+o.Text)
			}
		}
	}
	return texts
}
