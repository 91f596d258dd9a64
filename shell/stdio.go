package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cantrip/cantrip/commands"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// maxRequest leaves room for the longest prompt with every character escaped.
const maxRequest = 6*commands.MaxText + 1024

// A request is one line of --stdio's input.
type request struct {
	Type     string          `json:"type"`
	ID       json.RawMessage `json:"id"`
	Question *int            `json:"question"`
	Text     string          `json:"text"`
	Input    inputMode       `json:"input"`
	Answer   string          `json:"answer"`
	Code     string          `json:"code"`
	EOF      bool            `json:"eof"`
}

// An inputMode says which of running code's reads the client will answer.
type inputMode int

const (
	inputNone  inputMode = iota
	inputAny             // it types whenever it likes
	inputAsked           // it answers input events
)

func (m *inputMode) UnmarshalJSON(data []byte) error {
	mode, known := map[string]inputMode{"null": inputNone, "false": inputNone, "true": inputAny, `"asked"`: inputAsked}[string(data)]
	if !known {
		return errors.New(`"input" is true, false or "asked"`)
	}
	*m = mode
	return nil
}

// serve handles requests in order, until the input has ended and all are done.
func (s *Shell) serve(ctx context.Context, in io.Reader) error {
	c := s.client
	go c.read(in)
	for {
		work, r, ok := c.next(ctx)
		if !ok {
			return ctx.Err()
		}
		err := s.do(work, func(ctx context.Context) error { return s.handle(ctx, r) })
		c.finish()
		leave := errors.Is(err, commands.ErrExit)
		if leave {
			err = nil
		}
		c.events.done(r.ID, err, Status(err))
		if leave {
			return nil
		}
	}
}

func (s *Shell) handle(ctx context.Context, r request) error {
	line := strings.TrimLeft(r.Text, " \t\n")
	switch {
	case r.Type == "prompt" && len(r.Text) > commands.MaxText:
		return fmt.Errorf("the prompt is over the limit of %s", text.Size(commands.MaxText))
	case r.Type == "prompt":
		return s.engine.Chat(ctx, conversation.Prompt{Text: r.Text})
	case !strings.HasPrefix(line, "%"):
		return commands.Usagef("a command starts with %%; send other text as a prompt")
	}
	return s.runCommand(ctx, line)
}
