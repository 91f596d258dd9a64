package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cantrip/cantrip/internal/model"
	"github.com/cantrip/cantrip/internal/redact"
	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// step gets the model's next message, and returns its calls. A request that the
// server refuses as too long, or for its tools, is put another way.
func (e *Engine) step(ctx context.Context, p peer) ([]model.Call, error) {
	if !p.checked && !e.Settings.FencedCode {
		if e.client.DropsTools(ctx, p.Endpoint) {
			e.useFences(p)
		}
		p.checked = ctx.Err() == nil
	}
	const mostOverflows = 8
	var refused error
	for overflows, lastSize := 0, 0; ; {
		request, err := e.fit(ctx, p)
		if err != nil {
			return nil, err
		}
		size := estimate(request)
		if size == lastSize {
			return nil, fmt.Errorf("%w: %w", errTooLarge, refused) // there was nothing left to leave out
		}
		calls, began, err := e.reply(ctx, p, request, size)
		failure, _ := errors.AsType[*model.Error](err)
		switch refused = err; {
		case failure == nil || began:
			return calls, err
		case failure.Kind == model.ToolsUnsupported && len(request.Tools) > 0:
			e.useFences(p)
		case failure.Kind == model.Overflow && overflows < mostOverflows:
			overflows, lastSize = overflows+1, size
			e.learnOverflow(p, size, failure.Window)
		default:
			return nil, err
		}
	}
}

func (e *Engine) useFences(p peer) {
	p.fenced = true
	e.notice(p.Model + " cannot call tools on this server, so it will write its code in fenced blocks.")
}

// reply sends a request and records the answer. It reports whether any came.
func (e *Engine) reply(ctx context.Context, p peer, request model.Request, estimated int) (calls []model.Call, began bool, err error) {
	e.emit(Detail{fmt.Sprintf("Sending %s to %s.", text.Count(len(request.Messages), "message"), p.Model)})
	e.emit(Waiting{})
	sent := time.Now()

	var draft *store.Draft
	begin := func() {
		if draft == nil {
			draft = e.journal.Begin(conversation.Entry{Reply: &conversation.Reply{Model: p.Model, CutShort: conversation.CutInterrupted}})
		}
	}
	keep := func(d model.Delta) {
		if d == (model.Delta{}) {
			return
		}
		begin()
		draft.Write(d.Text, d.Reasoning)
		if d.Reasoning != "" {
			e.emit(Reasoning{d.Reasoning})
		}
		if d.Text != "" {
			e.emit(Text{d.Text})
		}
	}
	said, thought := redact.Stream{Known: e.Secrets()}, redact.Stream{Known: e.Secrets()}
	response, err := e.stream(ctx, request, func(d model.Delta) {
		keep(model.Delta{Text: said.Next(d.Text), Reasoning: thought.Next(d.Reasoning)})
	})
	keep(model.Delta{Text: said.Flush(), Reasoning: thought.Flush()})
	if calls = response.Calls; len(calls) > 0 {
		begin()
	}
	if draft != nil {
		e.emit(Finished{draft.Finish(func(entry *conversation.Entry) {
			reply := entry.Reply
			reply.Usage, reply.Echo, reply.CutShort = response.Usage, response.Echo, cutShort(ctx, response, err)
			if len(request.Tools) == 0 && len(calls) == 0 && reply.CutShort == "" {
				reply.Text, calls = cutCalls(reply.Text, e.runtimes.Language)
			}
		})})
	}
	p.learnUsage(estimated, response.Usage)
	switch {
	case err != nil:
		return nil, draft != nil, err
	case response.Truncated && request.MaxTokens > 0:
		return nil, true, errors.New(`the reply stopped at its limit of tokens; say "go on", or raise --max-tokens`)
	case response.Truncated:
		return nil, true, errors.New(`the reply stopped at the server's limit of tokens; say "go on"`)
	case draft == nil:
		e.notice("The model's reply was empty.")
	}
	if u := response.Usage; u != nil {
		e.emit(Detail{fmt.Sprintf("%d tokens in, %d out, in %s.", u.InputTokens, u.OutputTokens, time.Since(sent).Round(time.Millisecond))})
	}
	return calls, true, nil
}

// stream is the one place where a request leaves.
func (e *Engine) stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	return e.client.Send(ctx, request, onDelta, func(message string) {
		e.notice(message)
		e.emit(Waiting{})
	})
}

func cutShort(ctx context.Context, response model.Response, err error) conversation.CutReason {
	switch {
	case err != nil && ctx.Err() != nil:
		return conversation.CutInterrupted
	case err != nil:
		return conversation.CutError
	case response.Truncated:
		return conversation.CutLength
	}
	return ""
}
