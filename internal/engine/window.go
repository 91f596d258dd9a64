package engine

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/cantrip/cantrip/internal/model"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// traits is what has been learned about one model at one server.
type traits struct {
	// window is its context in tokens, or 0 if that is unknown.
	window int
	// guessed says that window is only a size that the server has refused, less a little.
	guessed bool
	// asked says that the server has had its say on the window.
	asked bool
	// scale turns our estimate of tokens into the server's count.
	scale float64
	// leastScale is what an overflow has shown it to be, whatever usage figures say.
	leastScale float64
	// fenced says that it takes no tools. It is known once checked is set.
	fenced, checked bool
}

// A peer is the model that a turn talks to.
type peer struct {
	model.Endpoint
	*traits
}

// connect returns the model that prompts go to.
func (e *Engine) connect(ctx context.Context) (peer, error) {
	if err := e.serveLocally(ctx); err != nil {
		return peer{}, err
	}
	endpoint, err := e.Endpoint()
	if err != nil {
		return peer{}, err
	}
	endpoint = e.client.Resolve(ctx, endpoint)
	// Setting the window again discards what was learned under the old figure.
	key := fmt.Sprint(endpoint.BaseURL, " ", endpoint.Model, " ", e.Settings.ContextWindow)
	if e.traits[key] == nil {
		e.traits[key] = &traits{scale: 1}
	}
	return peer{endpoint, e.traits[key]}, nil
}

// measure is connect for work that needs only the window. It makes do without a
// model, since one can be chosen later.
func (e *Engine) measure(ctx context.Context) peer {
	p, err := e.connect(ctx)
	if err != nil {
		return peer{traits: &traits{scale: 1}}
	}
	e.askWindow(ctx, p)
	return p
}

// window returns how many tokens the model takes, or 0 if nobody knows.
func (e *Engine) window(p peer) int {
	if set := e.Settings.ContextWindow; set > 0 && (p.window == 0 || set < p.window) {
		return set
	}
	return p.window
}

// askWindow asks the server, unless it has answered or the settings do.
func (e *Engine) askWindow(ctx context.Context, p peer) {
	if p.asked || e.Settings.ContextWindow > 0 {
		return
	}
	var sure bool
	if p.window, sure = e.client.Window(ctx, p.Endpoint); !sure {
		// Ollama tells only once the model is loaded, which the smallest request brings about.
		hello := model.Request{Endpoint: p.Endpoint, Messages: []model.Message{{Role: model.User, Text: "Hi"}}, MaxTokens: 1}
		e.emit(Waiting{})
		if _, err := e.client.Stream(ctx, hello, func(model.Delta) {}); err == nil {
			p.window, _ = e.client.Window(ctx, p.Endpoint)
			sure = true // asking again would tell no more
		}
	}
	p.asked = sure && ctx.Err() == nil
}

// budget returns how many tokens a request may have, leaving room for the reply.
func (e *Engine) budget(p peer) int {
	window := e.window(p)
	reserve := min(window/8, 4096)
	if e.Settings.MaxTokens > 0 {
		reserve = min(e.Settings.MaxTokens, window/2)
	}
	return window - reserve
}

// learnUsage corrects later estimates by the server's count for a request.
func (p peer) learnUsage(estimated int, usage *conversation.Usage) {
	if usage != nil && usage.InputTokens > 0 {
		// A server that leaves out cached or dropped tokens must not talk us far down.
		p.scale = min(max(float64(usage.InputTokens)/float64(estimated), 0.7, p.leastScale), 4)
	}
}

// learnOverflow makes sure that a request like the refused one will count as too long.
func (e *Engine) learnOverflow(p peer, estimated, stated int) {
	switch p.asked = true; {
	case stated > 0:
		p.window, p.guessed = stated, false
	case e.window(p) == 0 || p.tokens(estimated) <= e.budget(p):
		p.window, p.guessed = max(p.tokens(estimated)*9/10, 1), true
	}
	if budget := e.budget(p); p.tokens(estimated) <= budget {
		p.scale = 1.1 * float64(budget) / float64(estimated)
	}
	if stated > 0 {
		p.leastScale = max(p.leastScale, float64(stated)/float64(estimated))
	}
}

func (p peer) tokens(estimated int) int { return int(float64(estimated) * p.scale) }

// estimate guesses a request's tokens. A real tokenizer would cost more to load
// than a whole turn takes, and would suit only one family of models.
func estimate(r model.Request) int {
	n := estimateText(r.System) + estimateMessages(r.Messages)
	for _, tool := range r.Tools {
		n += estimateText(tool.Description) + estimateText(string(tool.Parameters))
	}
	return n
}

func estimateMessages(messages []model.Message) (n int) {
	const perMessage, perCall, perImage = 4, 12, 1000
	for i := range messages {
		m := &messages[i]
		n += perMessage + estimateText(m.Text) + perImage*len(m.Images)
		if m.Echo != nil {
			n += estimateText(m.Reasoning)
		}
		for _, call := range m.Calls {
			n += perCall + estimateText(call.Arguments)
		}
	}
	return n
}

// estimateText counts a token for every four bytes, and more for other scripts
// than Latin, where a character is nearer to one token.
func estimateText(s string) int {
	return (len(s) + (len(s)-utf8.RuneCountInString(s))/2 + 3) / 4
}
