package shell

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/cantrip/cantrip/internal/engine"
)

// eventVersion changes only if an existing field's meaning would.
const eventVersion = 1

// An event is one line of --json and --stdio. docs/embedding.md describes them.
type event struct {
	Version int `json:"version"`
	engine.Portable
	// ID repeats that of a request. Question numbers a question, for its answer.
	ID           json.RawMessage `json:"id,omitempty"`
	Question     int             `json:"question,omitempty"`
	Command      string          `json:"command,omitempty"`
	Data         json.RawMessage `json:"data,omitempty"`
	Password     *bool           `json:"password,omitempty"`
	Status       *int            `json:"status,omitempty"`
	Conversation string          `json:"conversation,omitempty"`
	Path         string          `json:"path,omitempty"`
}

func textEvent(kind, text string) event {
	return event{Portable: engine.Portable{Type: kind, Text: text}}
}

// Events writes what happens as JSON Lines. It is safe for concurrent use.
type Events struct {
	mu      sync.Mutex
	encoder *json.Encoder
	// conversation and path are those of the last conversation that was worked on.
	conversation, path string
}

// NewEvents returns Events that go to w.
func NewEvents(w io.Writer) *Events {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return &Events{encoder: encoder}
}

func (ev *Events) emit(e event) {
	ev.mu.Lock()
	defer ev.mu.Unlock()
	e.Version = eventVersion
	_ = ev.encoder.Encode(e) // the writer's owner hears of failures
}

// Done ends a piece of work with its status, after an error event if it failed.
func (ev *Events) Done(err error, status int) { ev.done(nil, err, status) }

func (ev *Events) done(id json.RawMessage, err error, status int) {
	if err != nil && !errors.Is(err, context.Canceled) {
		failure := textEvent("error", err.Error())
		failure.ID = id
		ev.emit(failure)
	}
	done := doneEvent(id, status)
	done.Conversation, done.Path = ev.conversation, ev.path
	ev.emit(done)
}

func doneEvent(id json.RawMessage, status int) event {
	return event{Portable: engine.Portable{Type: "done"}, ID: id, Status: &status}
}

// notices turns each message that a printer writes into an event.
type notices struct{ *Events }

func (n notices) Write(p []byte) (int, error) {
	n.emit(textEvent("notice", strings.TrimSuffix(string(p), "\n")))
	return len(p), nil
}

// publish is show for other programs.
func (s *Shell) publish(e engine.Event) {
	switch e := e.(type) {
	case engine.Echo:
		if s.options.Terminal != nil {
			_, _ = s.options.Terminal.Write(e.Data)
		} else {
			s.options.Events.emit(textEvent("terminal", string(e.Data)))
		}
		return
	case engine.Detail:
		s.out.Detail(e.Text)
		return
	case engine.Asking:
		if s.client != nil {
			input := textEvent("input", e.Prompt)
			input.Password = &e.Password
			s.options.Events.emit(input)
			return
		}
	}
	if portable, ok := s.engine.Portable(e); ok {
		s.options.Events.emit(event{Portable: portable})
	}
}

// publishing runs the command that was typed as name, and sends its result if a program listens.
func (s *Shell) publishing(ctx context.Context, name string, run func() error) error {
	if s.options.Events == nil {
		return run()
	}
	c, err := s.env.Registry.Lookup(ctx, name)
	if err != nil {
		return err
	}
	s.running = *c
	err = run()
	s.publishResult(err != nil)
	return err
}

// publishResult turns what the running command printed into one event.
func (s *Shell) publishResult(failed bool) {
	if failed && s.printed.Len() == 0 {
		return
	}
	s.out.Done()
	defer s.printed.Reset()
	if printed := s.printed.Bytes(); s.running.HasJSON() && json.Valid(printed) {
		s.options.Events.emit(event{Portable: engine.Portable{Type: "result"}, Command: s.running.Name, Data: printed})
		return
	}
	s.options.Events.Result(s.running.Name, s.printed.String())
}

// publishSoFar sends what the running command has printed, which its question is about.
func (s *Shell) publishSoFar() {
	if s.printed.Len() > 0 {
		s.publishResult(false)
	}
}

// Result writes the text that a command printed.
func (ev *Events) Result(command, printed string) {
	result := textEvent("result", printed)
	result.Command = command
	ev.emit(result)
}

// noteConversation keeps what the next done event says of the conversation.
func (s *Shell) noteConversation() {
	if ev, j := s.options.Events, s.engine.Journal(); ev != nil {
		ev.conversation, ev.path = "", j.Path()
		if len(j.Entries) > 0 {
			ev.conversation = j.ID
		}
	}
}
