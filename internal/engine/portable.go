package engine

import (
	"slices"

	"github.com/cantrip/cantrip/sdk/conversation"
)

// A Portable is an event as other programs get it: with all its content in
// place, and sharing nothing with the engine that they could change.
type Portable struct {
	Type   string               `json:"type"`
	Text   string               `json:"text,omitempty"`
	Run    *conversation.Run    `json:"run,omitempty"`
	Output *conversation.Output `json:"output,omitempty"`
	Entry  *conversation.Entry  `json:"entry,omitempty"`
}

// Portable converts an event. It reports false for one that is only for a terminal.
func (e *Engine) Portable(event Event) (Portable, bool) {
	run := func(r conversation.Run) *conversation.Run { return e.Detach(conversation.Entry{Run: &r}).Run }
	switch v := event.(type) {
	case Text:
		return Portable{Type: "text", Text: v.Text}, true
	case Reasoning:
		return Portable{Type: "reasoning", Text: v.Text}, true
	case Notice:
		return Portable{Type: "notice", Text: v.Text}, true
	case Hint:
		return Portable{Type: "notice", Text: v.Text}, true
	case Proposed:
		return Portable{Type: "code", Run: run(v.Run)}, true
	case Started:
		r := v.Run // in a replay, it has the outcome from before
		return Portable{Type: "start", Run: run(conversation.Run{
			CallID: r.CallID, Language: r.Language, Code: r.Code, Proposed: r.Proposed, Author: r.Author,
			Directory: r.Directory, Echo: r.Echo, Status: conversation.StatusNotRun,
		})}, true
	case Output:
		return Portable{Type: "output", Output: &run(conversation.Run{Outputs: []conversation.Output{v.Output}}).Outputs[0]}, true
	case Finished:
		return Portable{Type: "entry", Entry: new(e.Detach(v.Entry))}, true
	}
	return Portable{}, false
}

// Detach returns a copy of an entry of the current conversation, with the
// content of its files in place.
func (e *Engine) Detach(entry conversation.Entry) conversation.Entry {
	entry, _ = e.journal.Whole(entry) // a file that is gone is left out
	return CloneMessage(entry)
}

// CloneMessage returns a copy of a prompt, a reply or a run that shares no memory with it.
func CloneMessage(entry conversation.Entry) conversation.Entry {
	entry.Prompt, entry.Reply, entry.Run = clone(entry.Prompt), clone(entry.Reply), clone(entry.Run)
	if p := entry.Prompt; p != nil {
		p.Attachments, p.Sources = cloneMedia(p.Attachments), slices.Clone(p.Sources)
	}
	if r := entry.Reply; r != nil {
		r.Usage, r.Echo = clone(r.Usage), cloneEcho(r.Echo)
	}
	if r := entry.Run; r != nil {
		r.Outputs, r.Log, r.Echo = slices.Clone(r.Outputs), clone(r.Log), cloneEcho(r.Echo)
		for i := range r.Outputs {
			o := &r.Outputs[i]
			o.Traceback, o.Media, o.Metadata = slices.Clone(o.Traceback), cloneMedia(o.Media), slices.Clone(o.Metadata)
		}
	}
	return entry
}

func cloneMedia(media []conversation.Media) []conversation.Media {
	media = slices.Clone(media)
	for i := range media {
		media[i].Data = slices.Clone(media[i].Data)
	}
	return media
}

func cloneEcho(echo *conversation.Echo) *conversation.Echo {
	if echo = clone(echo); echo != nil {
		echo.Fields = slices.Clone(echo.Fields)
	}
	return echo
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
