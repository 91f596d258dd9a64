package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
)

// longPart is the length from which a word is unlikely to be in an ID by chance.
const longPart = 6

// ErrNotFound is the error for a name that fits nothing.
var ErrNotFound = errors.New("no saved conversation")

// Find returns the conversation that a name stands for: an ID, a title, an
// unambiguous part of either, or the name or path of its file.
func (c *Catalog) Find(ctx context.Context, name string) (Item, error) {
	all, err := c.conversations(ctx)
	if err != nil {
		return Item{}, err
	}
	want := fold(name)
	if want == "" {
		return Item{}, notFound(name)
	}
	fileName := strings.TrimPrefix(name, c.path(""))
	inID := func(e entry) bool { return strings.Contains(fold(e.listedID), want) }
	for _, fits := range []func(entry) bool{
		func(e entry) bool { return e.listedID == name },
		func(e entry) bool { return strings.EqualFold(e.listedID, want) },
		func(e entry) bool { return e.title == name },
		func(e entry) bool { return e.foldedTitle == want },
		func(e entry) bool { return e.name == fileName },
		func(e entry) bool { return strings.Contains(e.foldedTitle, want) || len(want) >= longPart && inID(e) },
		func(e entry) bool { return strings.HasPrefix(fold(e.listedID), want) },
		inID,
	} {
		switch found := filter(all, fits); {
		case len(found) == 1:
			return c.item(found[0]), nil
		case len(found) > 1:
			return Item{}, ambiguous(name, found)
		}
	}
	return Item{}, notFound(name)
}

func notFound(name string) error {
	return fmt.Errorf("%w is called %q; %%conversations lists them", ErrNotFound, name)
}

func ambiguous(name string, found []entry) error {
	const most = 10
	var list strings.Builder
	for _, e := range found[:min(len(found), most)] {
		fmt.Fprintf(&list, "\n  %s  %s  %s", text.Line(e.listedID), e.updated.Local().Format("2006-01-02 15:04"), text.Head(text.Line(e.title), 100))
	}
	if len(found) > most {
		fmt.Fprintf(&list, "\n  and %d more", len(found)-most)
	}
	return fmt.Errorf("%q fits %d conversations; give an id or more of the title:%s", name, len(found), &list)
}
