package commands

import (
	"context"
	"errors"

	"github.com/cantrip/cantrip/internal/catalog"
	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// A library is the saved conversations as the navigator sees them.
type library struct{ env *Env }

func (l library) Search(ctx context.Context, query string, limit int) ([]catalog.Hit, error) {
	return l.env.Catalog.Search(ctx, query, limit)
}

func (l library) Branch(item catalog.Item) ([]conversation.Entry, error) {
	j, err := l.env.Engine.Store().Read(item.Path)
	if err != nil {
		return nil, err
	}
	return j.Branch(), nil
}

func (l library) Rename(item catalog.Item, title string) error { return l.env.rename(item, title) }

func (l library) Delete(ctx context.Context, item catalog.Item) (string, error) {
	report, err := l.env.delete(ctx, item)
	// Notices wait for the navigator to close, so these stay to be read afterwards.
	l.env.Out.Notice(report)
	if err != nil {
		l.env.Out.Error(err)
	}
	return report, err
}

// journalOf returns an item's journal, and a function to call when done with it.
func (e *Env) journalOf(item catalog.Item) (*store.Journal, func() error, error) {
	if j := e.Engine.Journal(); j.Path() == item.Path && j.Current() {
		return j, func() error { return nil }, nil
	}
	j, err := e.Engine.Store().Read(item.Path)
	if err != nil {
		return nil, nil, err
	}
	return j, j.Close, nil
}

func (e *Env) rename(item catalog.Item, title string) error {
	if e.Engine.Store().Private() {
		return errors.New("history is off, so a new title would not be saved")
	}
	j, done, err := e.journalOf(item)
	if err != nil {
		return err
	}
	return errors.Join(retitle(j, title), done())
}
