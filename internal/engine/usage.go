package engine

import (
	"context"

	"github.com/cantrip/cantrip/sdk/conversation"
)

// Usage is how full the model's context is.
type Usage struct {
	// Used counts the tokens that the next request starts with. Estimated says
	// that it is not wholly the server's own figure.
	Used      int
	Estimated bool
	// Prompt is an estimate for the prompt that was asked about.
	Prompt int
	// Window is 0 if unknown. Guessed says that it is only known to be no more.
	Window  int
	Guessed bool
	// Total adds up every reply, undone ones too. Its Cost is as reported, or
	// else by the configured prices.
	Total conversation.Usage
	// Uncounted is the number of replies for which the server gave no figures.
	Uncounted int
}

// Usage reports on the context, and on what a prompt would add to it.
func (e *Engine) Usage(ctx context.Context, prompt string) Usage {
	p := e.measure(ctx)
	branch := e.journal.Branch()
	u := Usage{Window: e.window(p), Guessed: p.guessed, Prompt: p.tokens(estimateText(prompt)), Estimated: true}
	u.Used = p.tokens(estimate(e.request(p, viewOf(branch))))
	for i := len(branch) - 1; i >= 0 && branch[i].Summary == nil && branch[i].Settings == nil; i-- {
		if r := branch[i].Reply; r != nil && r.Usage != nil && r.Usage.InputTokens > 0 && r.Model == p.Model {
			since := p.tokens(estimateMessages(e.messages(p, view{entries: branch[i+1:]})))
			u.Used, u.Estimated = r.Usage.InputTokens+r.Usage.OutputTokens+since, since > 0
			break
		}
	}
	for _, entry := range e.journal.Entries {
		if entry.Reply == nil {
			continue
		}
		used := entry.Reply.Usage
		if used == nil {
			u.Uncounted++
			continue
		}
		u.Total.InputTokens += used.InputTokens
		u.Total.OutputTokens += used.OutputTokens
		if u.Total.Cost += used.Cost; used.Cost == 0 {
			u.Total.Cost += price(e.Settings.InputPrice, used.InputTokens) + price(e.Settings.OutputPrice, used.OutputTokens)
		}
	}
	return u
}

func price(perMillion *float64, tokens int) float64 {
	if perMillion == nil {
		return 0
	}
	return *perMillion * float64(tokens) / 1e6
}
