package engine

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/cantrip/cantrip/internal/model"
	"github.com/cantrip/cantrip/internal/wording"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// shortOutput is how much of an old output the model gets once room is scarce.
const shortOutput = 240

func (e *Engine) request(p peer, v view) model.Request {
	fenced := p.fenced || e.Settings.FencedCode
	r := model.Request{
		Endpoint:    p.Endpoint,
		System:      e.systemPrompt(fenced),
		Messages:    e.messages(p, v),
		Temperature: e.Settings.Temperature,
		TopP:        e.Settings.TopP,
		MaxTokens:   e.Settings.MaxTokens,
	}
	if fenced {
		r.Messages = withFences(r.Messages)
	} else {
		r.Tools = []model.Tool{e.executeTool()}
	}
	return r
}

// outputLimit keeps one output to about a quarter of the window.
func (e *Engine) outputLimit(p peer) int {
	if window := e.window(p); window > 0 {
		return max(min(window*3/4, wording.MaxOutput), shortOutput)
	}
	return wording.MaxOutput
}

// messages turns a view into what the model sees. A run is both a call and
// its result, so no branch, however damaged, can leave a call unanswered.
func (e *Engine) messages(p peer, v view) []model.Message {
	messages := make([]model.Message, 0, len(v.entries)+2)
	if v.summary != "" {
		messages = append(messages, model.Message{Role: model.User, Text: "[Summary of our conversation so far:]\n" + v.summary})
	}
	if v.task != nil {
		messages = append(messages, e.promptMessage(*v.task))
	}
	// caller is the assistant message that the next of the model's runs belongs to.
	caller := -1
	// notes wait here, since nothing may come between a call and its result.
	var notes []model.Message
	add := func(m model.Message) {
		messages = append(append(messages, notes...), m)
		if caller, notes = -1, nil; m.Role == model.Assistant {
			caller = len(messages) - 1
		}
	}
	for i, entry := range v.entries {
		limit := e.outputLimit(p)
		if i < v.short {
			limit = shortOutput
		}
		switch {
		case entry.Prompt != nil:
			add(e.promptMessage(entry))
		case entry.Reply != nil:
			add(model.Message{Role: model.Assistant, Text: entry.Reply.Text, Reasoning: entry.Reply.Reasoning, Echo: entry.Reply.Echo})
		case entry.Note != nil:
			notes = append(notes, model.Message{Role: model.User, Text: wording.Note(entry.Note)})
		case entry.Run != nil && entry.Run.Author == conversation.AuthorUser:
			add(model.Message{Role: model.User, Text: wording.UsersRun(entry.Run, e.output(entry.Run, limit))})
		case entry.Run != nil:
			if caller < 0 {
				add(model.Message{Role: model.Assistant})
			}
			call := callOf(entry)
			messages[caller].Calls = append(messages[caller].Calls, call)
			messages = append(messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: wording.Result(entry.Run, e.output(entry.Run, limit))})
		}
	}
	return append(messages, notes...)
}

func (e *Engine) promptMessage(entry conversation.Entry) model.Message {
	m := model.Message{Role: model.User, Text: cmp.Or(entry.Prompt.Sent, entry.Prompt.Text)}
	if len(entry.Prompt.Attachments) == 0 {
		return m
	}
	entry, _ = e.journal.Whole(entry) // a file that is gone is left out
	for _, a := range entry.Prompt.Attachments {
		if a.Textual() {
			m.Text += wording.Attachment(a)
		} else if strings.HasPrefix(a.Type, "image/") {
			m.Images = append(m.Images, a)
		}
	}
	return m
}

func callOf(entry conversation.Entry) model.Call {
	run := entry.Run
	call := newCall(cmp.Or(run.CallID, entry.ID), run.Language, cmp.Or(run.Proposed, run.Code))
	call.Echo = run.Echo
	return call
}

// output returns what the model sees of a run's output, and where a long one is kept.
func (e *Engine) output(run *conversation.Run, limit int) string {
	output := wording.Output(run, limit)
	if run.Log == nil {
		return output
	}
	output += fmt.Sprintf("\n[The whole output is %d bytes long.", run.Log.Size)
	if path := e.logPath(run.Log.File); path != "" {
		what := "It"
		if info, err := os.Stat(e.FilePath(run.Log.File)); err == nil && info.Size() < run.Log.Size {
			what = fmt.Sprintf("Only the first %d bytes were kept. That part", info.Size())
		}
		output += " " + what + " is in the file " + path
	}
	return output + "]"
}
