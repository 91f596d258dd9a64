package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantrip/cantrip/internal/catalog"
	"github.com/cantrip/cantrip/internal/render"
	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
	"github.com/cantrip/cantrip/sdk/plugin"
)

// An InputHistory is the lines that were typed at the prompt.
type InputHistory interface {
	Erase(match func(line, conversationID string) bool) error
}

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

func (c *Call) confirmErasing(ctx context.Context, what string) error {
	if c.Options.Bool("force") {
		return nil
	}
	yes, err := c.confirm(ctx, "Erase "+what+" for good?", fmt.Errorf("erasing %s cannot be undone; add --force to do it", what))
	if !yes && err == nil {
		return render.Declined("nothing was erased")
	}
	return err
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

// relatives names the forks, originals and copies of a conversation, and reports
// whether one is a copy that shares its files.
func (e *Env) relatives(ctx context.Context, j *store.Journal) (report string, copied bool, err error) {
	all, err := e.Catalog.List(ctx)
	parents := map[string]string{}
	for _, item := range all {
		if item.Origin != nil && item.Origin.Source == conversation.SourceFork {
			parents[item.JournalID] = item.Origin.ID
		}
	}
	root := func(id string) string {
		for n := 0; parents[id] != "" && n < len(parents); n++ {
			id = parents[id]
		}
		return id
	}
	for _, item := range all {
		if item.Path != j.Path() && root(item.JournalID) == root(j.ID) {
			copied = copied || item.JournalID == j.ID
			report += fmt.Sprintf("\nA fork or copy remains, and may hold the same: %s %s", item.ID, text.Fit(item.Title, 40))
		}
	}
	return report, copied, err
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
	imported := j.Origin != nil && j.Origin.Source != conversation.SourceFork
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

// eraseTraces removes erased entries from the index, and from the input history
// the lines that match, that typed them, or that looked them up by their words.
func (e *Env) eraseTraces(ctx context.Context, erased []conversation.Entry, names string, match func(line, id string) bool) error {
	typed := map[string]bool{}
	words := strings.Builder{}
	words.WriteString(names)
	for _, entry := range erased {
		typed[strings.TrimSpace(store.Typed(entry))] = true
		fmt.Fprintln(&words, plainText(entry))
	}
	content := strings.ToLower(words.String())
	err := e.History.Erase(func(line, id string) bool {
		line = strings.TrimSpace(line)
		return match(line, id) || typed[line] || looksUp(line, content)
	})
	// Ctrl-C must not leave the text in the index of something that is gone.
	return errors.Join(err, e.Catalog.Purge(context.WithoutCancel(ctx)))
}

// looksUp reports whether a line is a command that finds conversations by a word that is in content.
func looksUp(line, content string) bool {
	name, rest := cutName(line)
	if !strings.HasPrefix(line, "%") || !slices.Contains([]string{"delete", "rename", "resume", "search"}, name) {
		return false
	}
	return slices.ContainsFunc(split(rest, false), func(w word) bool {
		const telling = 4 // bytes; shorter words are in every text
		return len(w.text) >= telling && strings.Contains(content, strings.ToLower(w.text))
	})
}

func plainText(e conversation.Entry) string {
	switch {
	case e.Prompt != nil:
		return e.Prompt.Text
	case e.Reply != nil:
		return e.Reply.Text
	case e.Run != nil:
		parts := []string{e.Run.Code}
		for _, o := range e.Run.Outputs {
			parts = append(parts, o.Plain())
		}
		return strings.Join(parts, "\n")
	}
	return ""
}
