package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/sdk/conversation"
	"github.com/cantrip/cantrip/sdk/plugin"
)

func forgetCommand() Command {
	return Command{
		Name:    "forget",
		Group:   GroupConversation,
		Summary: "Erase one turn, such as a pasted secret",
		Details: "No trace of the turn stays in the journal, the search index or the input history. " +
			"Other turns that quote it, forks, exports, variables and the model's server still have what they had.",
		Argument: Argument{Name: "TURN", Complete: completeTurn},
		Flags: []plugin.Flag{
			{Name: "undone", Summary: "Erase every undone turn instead"},
			{Name: "force", Summary: "Do not ask"},
		},
		Run: forget,
	}
}

// toForget returns the entries that the call names, and how to speak of them.
func (c *Call) toForget() (ids map[string]bool, what, gistOf string, err error) {
	j := c.Engine.Journal()
	if undone := c.Options.Bool("undone"); undone == (c.Arg() != "") {
		return nil, "", "", Usagef("%%forget takes a turn's number from %%transcript, or --undone")
	} else if undone {
		if ids = j.Undone(); len(ids) == 0 {
			err = errors.New("this conversation has no undone turn")
		}
		return ids, "every undone turn", "", err
	}
	n, err := c.turnNumber()
	if err != nil {
		return nil, "", "", err
	}
	turn, err := c.Engine.Turn(n)
	if err != nil {
		return nil, "", "", err
	}
	return j.TurnAndRetries(turn[0].ID), fmt.Sprint("turn ", n), " (" + gist(turn) + ")", nil
}

func forget(ctx context.Context, call *Call) error {
	ids, what, gist, err := call.toForget()
	if err != nil {
		return err
	}
	j := call.Engine.Journal()
	if call.Engine.Store().Private() && j.Path() != "" {
		return errors.New("history is off, so the saved conversation would keep the turn; forget it without --no-history")
	}
	if err := call.confirmErasing(ctx, what+gist); err != nil {
		return err
	}
	relatives, copied, err := call.relatives(ctx, j)
	if err != nil {
		return err
	}
	erased, err := j.Forget(ids, copied)
	if erased == nil {
		return fmt.Errorf("cannot forget it: %w", err)
	}
	// An emptied import stays, so that importing again does not bring the turn back.
	imported := j.Origin != nil && j.Origin.Source != conversation.OriginFork
	if !imported && !slices.ContainsFunc(j.Entries, func(e conversation.Entry) bool { return e.IsMessage() }) {
		err, relatives = errors.Join(err, j.Delete(copied)), " Nothing else was in the conversation, so it is gone too."+relatives
		call.Engine.Abandon()
	}
	// A typed line ends in the prompt or code that it became. The line that led
	// to a fork was typed in the original.
	err = errors.Join(err, call.eraseTraces(ctx, erased, "", func(line, id string) bool {
		return (id == j.ID || j.Origin != nil && id == j.Origin.ID) && slices.ContainsFunc(erased, func(e conversation.Entry) bool {
			typed := strings.TrimSpace(store.Typed(e))
			return typed != "" && strings.HasSuffix(line, typed)
		})
	}))
	if err == nil {
		call.printf("Forgot %s.%s\n", what, relatives)
		call.Out.Notice("If it held a secret that was sent to the model, change the secret too.")
	}
	return err
}
