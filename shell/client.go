package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/cantrip/cantrip/internal/engine"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// A client is the program at the other end of --stdio. It stands in for the person at a terminal.
type client struct {
	events *Events
	// catchUp sends what the client must see before it is asked anything.
	catchUp func()
	// wake says that queue or gone has changed.
	wake chan struct{}

	mu    sync.Mutex
	queue []request
	// gone is closed when its input ends.
	gone chan struct{}
	// current is the request being worked on, and cancel stops that.
	current request
	cancel  context.CancelFunc
	// question is the number of the latest one; answers is nil unless it is open.
	question int
	awaited  string
	answers  chan request
	// typed is nil unless code is running that may read.
	typed chan []byte
}

func newClient(events *Events, catchUp func()) *client {
	return &client{events: events, catchUp: catchUp, wake: make(chan struct{}, 1), gone: make(chan struct{})}
}

func (c *client) next(ctx context.Context) (context.Context, request, bool) {
	for ended := false; ctx.Err() == nil; {
		c.mu.Lock()
		if len(c.queue) > 0 {
			defer c.mu.Unlock()
			c.current, c.queue = c.queue[0], c.queue[1:]
			ctx, c.cancel = context.WithCancel(ctx)
			return ctx, c.current, true
		}
		c.mu.Unlock()
		if ended {
			break
		}
		select {
		case <-c.wake:
		case <-c.gone:
			ended = true
		case <-ctx.Done():
		}
	}
	return ctx, request{}, false
}

func (c *client) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancel()
	c.current, c.cancel = request{}, nil
}

func (c *client) read(in io.Reader) {
	lines := bufio.NewScanner(text.NewReader(in))
	lines.Buffer(nil, maxRequest)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var r request
		err := json.Unmarshal(lines.Bytes(), &r)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("a request is a JSON object, and %s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
		}
		if err == nil {
			err = c.take(r)
		} else {
			_ = json.Unmarshal(lines.Bytes(), &struct{ ID *json.RawMessage }{&r.ID}) // it may come after the mistake
		}
		if err != nil {
			refusal := textEvent("error", "request not taken: "+err.Error())
			refusal.ID = r.ID
			c.events.emit(refusal)
		}
	}
	if err := lines.Err(); err != nil {
		c.events.emit(textEvent("error", fmt.Sprintf("no more requests are read: %v (the limit is %s a line)", err, text.Size(maxRequest))))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.gone)
	c.endTyping()
}

func (c *client) take(r request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch r.Type {
	case "prompt", "command":
		c.queue = append(c.queue, r)
		select {
		case c.wake <- struct{}{}:
		default:
		}
	case "interrupt":
		c.interrupt()
	case "input":
		return c.input(r)
	case "approval", "answer":
		return c.answer(r)
	default:
		return fmt.Errorf("there is no type %q; use prompt, command, approval, answer, input or interrupt", r.Type)
	}
	return nil
}

func (c *client) interrupt() {
	if c.cancel != nil {
		c.cancel()
	} else if len(c.queue) > 0 { // it came so soon that the work has not begun
		c.events.emit(doneEvent(c.queue[0].ID, Status(context.Canceled)))
		c.queue = c.queue[1:]
	}
}

func (c *client) input(r request) error {
	if c.typed == nil {
		return errors.New(`no code is reading; it can only in a prompt or command with "input": true or "asked"`)
	}
	select {
	case c.typed <- []byte(r.Text):
	default:
		return errors.New("the code has not read the input before this")
	}
	if r.EOF {
		c.endTyping()
	}
	return nil
}

func (c *client) endTyping() {
	if c.typed != nil {
		close(c.typed)
		c.typed = nil
	}
}

// answer takes only an answer to the open question, so that none sent earlier can approve code.
func (c *client) answer(r request) error {
	if c.answers == nil || r.Type != c.awaited || r.Question != nil && *r.Question != c.question {
		return fmt.Errorf("no such %s is awaited", r.Type)
	}
	if _, known := decisions(r.Code)[r.Answer]; r.Type == "approval" && (!known || r.Answer == "edit" && r.Code == "") {
		return errors.New(`"answer" is yes, no, always, or edit with "code"`)
	}
	c.answers <- r
	c.answers = nil
	return nil
}

func decisions(code string) map[string]engine.Decision {
	return map[string]engine.Decision{
		"yes": {Verdict: engine.Yes}, "no": {Verdict: engine.No}, "always": {Verdict: engine.Always}, "edit": {Verdict: engine.Edit, Code: code},
	}
}

// ask sends a question, and waits for a request of the awaited type. It fails with io.EOF if none can come.
func (c *client) ask(ctx context.Context, question event, awaited string) (request, error) {
	c.catchUp()
	answers := make(chan request, 1)
	c.mu.Lock()
	c.question++
	c.answers, c.awaited, question.Question = answers, awaited, c.question
	c.mu.Unlock()
	c.events.emit(question)
	select {
	case r := <-answers:
		return r, nil
	case <-c.gone:
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers = nil
	if len(answers) > 0 && ctx.Err() == nil { // answered, and then gone
		return <-answers, nil
	}
	return request{}, errors.Join(ctx.Err(), io.EOF)
}

// Approve implements engine.Approver.
func (c *client) Approve(ctx context.Context, run conversation.Run) (engine.Decision, error) {
	r, err := c.ask(ctx, event{Portable: engine.Portable{Type: "approval", Run: &run}}, "approval")
	if err != nil {
		return engine.Decision{}, engine.ErrNeedsApproval
	}
	return decisions(r.Code)[r.Answer], nil
}

// Ask implements commands.Dialog.
func (c *client) Ask(ctx context.Context, question string) (string, error) {
	r, err := c.ask(ctx, textEvent("question", question), "answer")
	return r.Text, err
}

// AskValue implements commands.Dialog.
func (c *client) AskValue(ctx context.Context, question string) (string, error) {
	return c.Ask(ctx, question)
}

// Edit implements commands.Dialog.
func (c *client) Edit(context.Context, string, string) (string, error) {
	return "", errors.New("there is no terminal for an editor; send the text as a prompt")
}

// Attach implements engine.Keyboard.
func (c *client) Attach(context.Context) (<-chan []byte, func([]byte)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.gone:
	default:
		if c.current.Input != inputNone {
			c.typed = make(chan []byte, 256)
		}
	}
	return c.typed, func([]byte) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.endTyping()
	}
}

// OnlyAsked implements engine.Keyboard.
func (c *client) OnlyAsked() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.Input == inputAsked
}
