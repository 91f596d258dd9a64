package export

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cantrip/cantrip/internal/redact"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// Options say what is kept from every exporter.
type Options struct {
	// Clean leaves out the runs that did not succeed.
	Clean bool
	// Masker masks secrets, unless it is nil.
	Masker *redact.Masker
}

// Doubts counts the runs, of those that started, which an export cannot repeat.
type Doubts struct {
	Undone, Stopped, Interactive, Cleaned, Masked, Skipped int
}

// String lists the doubts, and is empty if there are none.
func (d Doubts) String() string {
	var parts []string
	for _, doubt := range []struct {
		runs int
		what string
	}{
		{d.Undone, "undone"}, {d.Stopped, "interrupted or timed out"}, {d.Interactive, "that read the keyboard"},
		{d.Cleaned, "cleaned away"}, {d.Masked, "with masked code"}, {d.Skipped, "that %replay left out"},
	} {
		if doubt.runs > 0 {
			parts = append(parts, text.Count(doubt.runs, "run")+" "+doubt.what)
		}
	}
	return strings.Join(parts, ", ")
}

// Prepare turns live, a snapshot of tree's live branch, into what an exporter is given.
func Prepare(live, tree *conversation.Conversation, o Options) Doubts {
	d := Doubts{Undone: started(tree.Entries) - started(live.Entries), Skipped: skipped(live.Entries)}
	kept := make([]conversation.Entry, 0, len(live.Entries))
	moved := movedBefore(live, tree, o)
	live.Head = ""
	for _, e := range live.Entries {
		run := e.Run
		ran := run != nil && run.Status.Started()
		switch {
		case run != nil && o.Clean && run.Status != conversation.StatusOK:
			d.Cleaned += count(ran)
			continue
		case run == nil && e.Prompt == nil && e.Reply == nil && e.Settings == nil && e.Summary == nil && e.Note == nil:
			continue // erased
		case ran:
			d.Stopped += count(run.Status == conversation.StatusInterrupted || run.Status == conversation.StatusTimedOut)
			d.Interactive += count(run.Interactive)
		}
		mask := func(s string) string { return s }
		if o.Masker != nil {
			mask = o.Masker.Text
		}
		e = outward(e, mask)
		d.Masked += count(ran && e.Run.Code != run.Code)
		if moved[e.ID] {
			note := &conversation.Note{Text: "Code that is left out here changed the working directory."}
			kept = append(kept, conversation.Entry{ID: e.ID + "-moved", Parent: live.Head, Time: e.Time, Note: note})
			live.Head = e.ID + "-moved"
		}
		e.Parent, live.Head = live.Head, e.ID
		kept = append(kept, e)
	}
	live.Entries = kept
	if o.Masker != nil {
		// The title repeats the first prompt, so it adds nothing to the count.
		live.Title = (&redact.Masker{Known: o.Masker.Known}).Text(live.Title)
	}
	return d
}

// movedBefore returns the IDs of the runs that began where they did because of
// code that was undone or is cleaned away.
func movedBefore(live, tree *conversation.Conversation, o Options) map[string]bool {
	kept, moved := map[string]bool{}, map[string]bool{}
	for _, e := range live.Entries {
		kept[e.ID] = e.Run != nil && (!o.Clean || e.Run.Status == conversation.StatusOK)
	}
	var from string // where the first of the runs that are left out began
	for _, e := range tree.Entries {
		switch {
		case e.Note != nil && len(e.Note.Lost) > 0:
			from = "" // the move may be a resume's, and this note stands for it
		case e.Run == nil || !e.Run.Status.Started():
		case kept[e.ID]:
			moved[e.ID], from = from != "" && from != e.Run.Directory, ""
		case from == "":
			from = e.Run.Directory
		}
	}
	return moved
}

// skipped returns the most runs that a replay left out, of the replays that code followed.
func skipped(entries []conversation.Entry) (most int) {
	latest := 0
	for _, e := range entries {
		switch {
		case e.Note != nil && (e.Note.Skipped > 0 || len(e.Note.Restored) > 0):
			latest = e.Note.Skipped
		case e.Run != nil && e.Run.Status.Started():
			most = max(most, latest)
		}
	}
	return most
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func started(entries []conversation.Entry) (n int) {
	for _, e := range entries {
		n += count(e.Run != nil && e.Run.Status.Started())
	}
	return n
}

// outward returns a copy of an entry with all its text masked, and without what
// only a model's server can read.
func outward(e conversation.Entry, mask func(string) string) conversation.Entry {
	all := func(texts ...*string) {
		for _, s := range texts {
			*s = mask(*s)
		}
	}
	media := func(list []conversation.Media) []conversation.Media {
		list = slices.Clone(list)
		for i := range list {
			all(&list[i].Text, &list[i].Name)
		}
		return list
	}
	switch {
	case e.Settings != nil:
		e.Settings = new(*e.Settings)
		all(&e.Settings.System)
	case e.Prompt != nil:
		e.Prompt = new(*e.Prompt)
		all(&e.Prompt.Text, &e.Prompt.Sent)
		e.Prompt.Attachments = media(e.Prompt.Attachments)
		e.Prompt.Sources = slices.Clone(e.Prompt.Sources)
		for i := range e.Prompt.Sources {
			all(&e.Prompt.Sources[i].Title, &e.Prompt.Sources[i].URL)
		}
	case e.Reply != nil:
		e.Reply = new(*e.Reply)
		all(&e.Reply.Text, &e.Reply.Reasoning)
		e.Reply.Echo = nil
	case e.Summary != nil:
		e.Summary = new(*e.Summary)
		all(&e.Summary.Text)
	case e.Note != nil:
		e.Note = new(*e.Note)
		all(&e.Note.Text)
	case e.Run != nil:
		e.Run = new(*e.Run)
		all(&e.Run.Code, &e.Run.Proposed, &e.Run.Reason)
		e.Run.Echo, e.Run.Outputs = nil, slices.Clone(e.Run.Outputs)
		for i := range e.Run.Outputs {
			o := &e.Run.Outputs[i]
			o.Text, o.Media, o.Traceback = mask(o.Text), media(o.Media), slices.Clone(o.Traceback)
			for i := range o.Traceback {
				all(&o.Traceback[i])
			}
			o.Metadata = json.RawMessage(mask(string(o.Metadata)))
			if !json.Valid(o.Metadata) {
				o.Metadata = nil
			}
		}
	}
	return e
}
