package engine

import (
	"context"

	"github.com/cantrip/cantrip/internal/local"
	"github.com/cantrip/cantrip/internal/model"
)

// A localServer is a llama-server that we started, and the model that it serves.
type localServer struct {
	*local.Server
	model  string
	window int
}

// localEndpoint has no address until the first prompt has started the server.
func (e *Engine) localEndpoint() model.Endpoint {
	endpoint := model.Endpoint{Model: local.Name(e.Settings.Local())}
	if e.local.Server != nil {
		endpoint.BaseURL, endpoint.Key, endpoint.KeyVariable = e.local.URL, e.local.Key, "--local"
	}
	return endpoint
}

// serveLocally starts, restarts or stops the server, as the settings now ask.
func (e *Engine) serveLocally(ctx context.Context) error {
	want := e.Settings.Local()
	if e.local.Server != nil && (e.local.model != want || e.local.window != e.Settings.ContextWindow || !e.local.Alive()) {
		e.stopLocal()
	}
	if want == "" || e.local.Server != nil {
		return nil
	}
	e.notice("Starting llama-server with " + want + ".")
	e.emit(Waiting{})
	server, err := local.Start(ctx, local.Options{
		Model: want, Window: e.Settings.ContextWindow,
		Env: append(e.Settings.ChildEnv(e.options.Environ), "HF_TOKEN="+e.Getenv("HF_TOKEN")),
	})
	e.local = localServer{server, want, e.Settings.ContextWindow}
	return err
}

func (e *Engine) stopLocal() {
	if e.local.Server != nil {
		e.local.Close()
	}
	e.local = localServer{}
}
