package engine

import (
	"context"
	"errors"
	"time"

	"github.com/cantrip/cantrip/internal/config"
	"github.com/cantrip/cantrip/internal/model"
)

// Choice returns the preset that prompts go to, if they go to one.
func (e *Engine) Choice() (config.Choice, bool) { return e.Settings.Choice(e.Getenv) }

// SetSystem replaces the user's system prompt, also a resumed conversation's own.
func (e *Engine) SetSystem(system string) { e.Settings.System, e.system = system, "" }

// ModelAt returns the name of an endpoint's model, or "" until the server has been asked for its first.
func (e *Engine) ModelAt(endpoint model.Endpoint) string { return e.client.Known(endpoint) }

// A listing is a server's answer when it was asked for its models.
type listing struct {
	names []string
	err   error
	at    time.Time
}

// Models returns the models of the server that some settings name. An answer
// no older than maxAge is used again, and so is a recent failure.
func (e *Engine) Models(ctx context.Context, s config.Settings, maxAge time.Duration) ([]string, error) {
	const failureAge = 15 * time.Second
	if s.Local() != "" {
		return nil, nil
	}
	endpoint, err := s.Endpoint(e.Getenv)
	if err != nil {
		return nil, err
	}
	endpoint.Model = ""
	l := e.listings[endpoint]
	if age := time.Since(l.at); age >= maxAge || l.err != nil && age >= failureAge {
		l.names, l.err = e.client.Models(ctx, endpoint)
		if l.at = time.Now(); !errors.Is(l.err, context.Canceled) {
			e.listings[endpoint] = l
		}
	}
	return l.names, l.err
}

// Try asks the model that some settings name for a few words, outside the conversation.
func (e *Engine) Try(ctx context.Context, s config.Settings) error {
	endpoint, err := s.Endpoint(e.Getenv)
	if err != nil {
		return err
	}
	_, err = e.client.Stream(ctx, model.Request{
		Endpoint: endpoint, MaxTokens: 64, Messages: []model.Message{{Role: model.User, Text: "Say OK."}},
	}, func(model.Delta) {})
	return err
}
