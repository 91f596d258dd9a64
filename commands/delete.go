package commands

import (
	"context"
	"fmt"

	"github.com/cantrip/cantrip/internal/catalog"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/plugin"
)

func deleteCommand() Command {
	return Command{
		Name:     "delete",
		Group:    GroupSaved,
		Summary:  "Erase a saved conversation",
		Details:  "No trace stays in the journals, the search index or the input history. Forks and exports are separate copies, and stay.",
		Argument: Argument{Name: "NAME", Required: true, Complete: completeName},
		Flags:    []plugin.Flag{{Name: "force", Summary: "Do not ask"}},
		Run: func(ctx context.Context, call *Call) error {
			item, err := call.Catalog.Find(ctx, call.Arg())
			if err != nil {
				return err
			}
			what := fmt.Sprintf("%q (%s, %s)", text.Fit(item.Title, 50), item.ID, text.Count(item.Turns, "turn"))
			if err := call.confirmErasing(ctx, what); err != nil {
				return err
			}
			report, err := call.delete(ctx, item)
			if report != "" {
				call.printf("%s\n", report)
			}
			return err
		},
	}
}

// delete erases a conversation, and returns a report of it.
func (e *Env) delete(ctx context.Context, item catalog.Item) (string, error) {
	j, _, err := e.journalOf(item)
	if err != nil {
		return "", err
	}
	relatives, copied, err := e.relatives(ctx, j)
	if err != nil {
		return "", err
	}
	if err := j.Delete(copied); err != nil {
		return "", fmt.Errorf("cannot delete it: %w", err)
	}
	if e.Engine.Journal().Path() == item.Path {
		e.Engine.Abandon()
	}
	return "Deleted " + item.ID + "." + relatives, e.eraseTraces(ctx, j.Entries, item.Title+" "+item.ID, func(_, id string) bool { return id == item.JournalID })
}
