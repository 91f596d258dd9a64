package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cantrip/cantrip/internal/model"
	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// ErrNeedsApproval is the error of a turn whose code nobody could be asked about.
var ErrNeedsApproval = errors.New("the code needs approval, and there is no terminal to ask; pass -y to run code unasked")

// ErrNotDone is the error of a turn that reached its limit of steps.
var ErrNotDone = errors.New("the model not done")

// errDeclined ends a turn quietly, so that the user can say what they want instead.
var errDeclined = errors.New("declined")

// Chat sends a prompt, runs the code that the model asks for, and sends the
// results back, until the model is done. If ctx ends, so does the turn.
// With the setting WebSearch, the prompt's text is searched for first.
func (e *Engine) Chat(ctx context.Context, prompt conversation.Prompt) error {
	return e.ChatTyped(ctx, prompt, prompt.Text)
}

// ChatTyped is Chat for a prompt of which only a part was typed, and the rest
// is data. With the setting WebSearch, that part alone is searched for.
func (e *Engine) ChatTyped(ctx context.Context, prompt conversation.Prompt, typed string) error {
	if e.Settings.WebSearch {
		return e.ChatWithSearch(ctx, prompt, typed)
	}
	return e.send(ctx, prompt)
}

// send is Chat for a prompt to which nothing more is added.
func (e *Engine) send(ctx context.Context, prompt conversation.Prompt) error {
	if strings.TrimSpace(prompt.Text) == "" && len(prompt.Attachments) == 0 {
		return errors.New("the prompt is empty")
	}
	p, err := e.connect(ctx)
	if err != nil {
		return err
	}
	prompt = e.maskPrompt(prompt)
	entries := e.dueNotes()
	if now := (conversation.Settings{System: e.System(), Model: p.Model, Kernels: e.ChosenKernels()}); !sameSettings(now, lastSettings(e.journal.Live())) {
		entries = append(entries, conversation.Entry{Settings: &now})
	}
	sent := e.journal.Append(append(entries, conversation.Entry{Prompt: &prompt})...)

	for range e.Settings.MaxSteps {
		calls, err := e.step(ctx, p)
		if errors.Is(err, errTooLarge) && e.journal.Head == sent.ID {
			e.journal.MoveHead(sent.Parent) // or every later turn would have to make room for it
		}
		if err != nil || len(calls) == 0 {
			return err
		}
		if err := e.answer(ctx, calls); errors.Is(err, errDeclined) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return fmt.Errorf(`stopped after %s with %w; say "go on", or raise --max-steps`, text.Count(e.Settings.MaxSteps, "step"), ErrNotDone)
}

// answer gives every call a result. Once one ends the turn, the rest are not run.
func (e *Engine) answer(ctx context.Context, calls []model.Call) error {
	var stop error
	for _, call := range calls {
		run := e.parseCall(call)
		run.Directory = e.runDirectory()
		if stop != nil {
			run.Reason = "The turn ended before this code."
			e.journal.Append(conversation.Entry{Run: &run})
			continue
		}
		stop = e.propose(ctx, run)
	}
	return stop
}

// propose shows the model's code, asks about it, and runs it if it may.
func (e *Engine) propose(ctx context.Context, run conversation.Run) error {
	draft := e.journal.Begin(conversation.Entry{Run: &run})
	e.emit(Proposed{run})
	if run.Reason != "" {
		e.finish(draft, run) // the model reads why, and can try again
		return nil
	}
	if err := e.approve(ctx, draft, &run); err != nil {
		switch {
		case errors.Is(err, errDeclined):
			run.Status = conversation.StatusDeclined
		case errors.Is(err, ErrNeedsApproval):
			run.Reason = "Nobody was there to approve it."
		default:
			run.Reason = "The turn ended before it was approved."
		}
		e.finish(draft, run)
		return err
	}
	// If the language is not installed, the model reads that and can use another.
	_, _ = e.execute(ctx, draft, run)
	return ctx.Err()
}

func (e *Engine) approve(ctx context.Context, draft *store.Draft, run *conversation.Run) error {
	original := run.Code
	for ctx.Err() == nil && !e.AutoRun() {
		if e.options.Approver == nil {
			return ErrNeedsApproval
		}
		decision, err := e.options.Approver.Approve(ctx, *run)
		if err != nil {
			return err
		}
		switch decision.Verdict {
		case Yes:
			return nil
		case Always:
			e.always = true
		case Edit:
			if run.Code, run.Proposed = e.Mask(decision.Code), original; run.Code == original {
				run.Proposed = ""
			}
			if run.Code != decision.Code {
				e.notice("The edited code held one of your API keys, which was masked; name its variable in pass_env, and read it from the environment.")
			}
			draft.Revise(*run)
			e.emit(Proposed{*run})
		default:
			return errDeclined
		}
	}
	return ctx.Err()
}
