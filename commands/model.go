package commands

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cantrip/cantrip/internal/config"
	"github.com/cantrip/cantrip/internal/text"
)

const (
	// listAge is how long a server's list of models is trusted, and tabWait how long Tab waits for it.
	listAge = 10 * time.Minute
	tabWait = 1500 * time.Millisecond
)

func modelCommands() []Command {
	return append([]Command{{
		Name:    "model",
		Group:   GroupModel,
		Summary: "Show the model, or go on with another",
		Details: "NAME is one of this server's models, or starts with a provider, as in ollama/qwen3. Tab offers both. " +
			"The conversation carries over. %setup saves a choice for next time.",
		Argument: Argument{Name: "NAME", Complete: completeModel},
		Run: func(ctx context.Context, call *Call) error {
			if call.Arg() != "" {
				return switchModel(ctx, call, call.Arg())
			}
			_, err := call.Engine.Endpoint()
			if err == nil {
				call.printf("%s\n", call.ModelName())
			}
			return err
		},
	}, setupCommand()}, settingsCommands()...)
}

// ModelName names the model that prompts go to, and its server.
func (e *Env) ModelName() string {
	endpoint, err := e.Engine.Endpoint()
	endpoint.Model = e.Engine.ModelAt(endpoint)
	c, preset := e.Engine.Choice()
	switch {
	case err != nil:
		return "no model connected"
	case e.Engine.Settings.Local() != "":
		return endpoint.Model
	case preset && endpoint.Model == "":
		return c.Preset.Title + "'s first model"
	case preset:
		return c.Prefix + endpoint.Model
	}
	name := cmp.Or(endpoint.Model, "the first model")
	if u, err := url.Parse(endpoint.BaseURL); err == nil {
		name += " at " + u.Host
	}
	return name
}

func switchModel(ctx context.Context, call *Call, name string) error {
	e := call.Engine
	next := e.Settings
	if err := next.Set("model", name); err != nil {
		return Usagef("%v", err)
	}
	name = next.Model
	_, namesPreset := config.ParseModel(name)
	current, onPreset := e.Choice()
	// The server's own list settles what anthropic/claude means on OpenRouter.
	names, _ := quickModels(ctx, call, e.Settings) // a server need not have one
	if ctx.Err() != nil {
		return ctx.Err()
	}
	listed := slices.Contains(names, name) || slices.Contains(names, name+":latest")
	// With no list to go by, a name that may be the server's own does not send the conversation elsewhere.
	unsure := len(names) == 0 && !config.LeavesServer(name) && (next.BaseURL != "" && e.Settings.Local() == "" || current.Preset.Gateway())
	switch {
	case namesPreset && !listed && !unsure:
		next.BaseURL = ""
	case e.Settings.Local() != "":
		return Usagef("--local serves one model; %%set local FILE serves another, and a name such as ollama/qwen3 picks a provider")
	case onPreset:
		next.Model = current.Prefix + name
	}
	_ = next.Set("local", "") // which cannot fail
	if _, err := next.Endpoint(e.Getenv); err != nil {
		return err
	}
	e.Settings = next
	call.printf("The model is now %s.\n", call.ModelName())
	if !namesPreset && !listed && len(names) > 0 {
		advice := "Tab shows those that it does."
		if near, ok := text.Nearest(name, names); ok {
			advice = fmt.Sprintf("Did you mean %s?", near)
		}
		call.Out.Notice("The server does not list it. " + advice)
	}
	return nil
}

func quickModels(ctx context.Context, call *Call, s config.Settings) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, tabWait)
	defer cancel()
	return call.Engine.Models(ctx, s, listAge)
}

func completeModel(ctx context.Context, call *Call, word string) []Candidate {
	var all []Candidate
	offer := func(s config.Settings, prefix string) {
		if call.Outside {
			return
		}
		names, _ := quickModels(ctx, call, s) // Tab has no place for an error
		for _, name := range slices.Sorted(slices.Values(names)) {
			all = append(all, Candidate{Text: prefix + name})
		}
	}
	offer(call.Engine.Settings, "")
	c, namesPreset := config.ParseModel(word)
	if all = prefixed(word, all); len(all) == 0 && namesPreset && strings.HasPrefix(word, c.Prefix) && c.Preset.Name != config.Azure {
		s := call.Engine.Settings
		s.Model, s.BaseURL = c.Prefix, ""
		offer(s, c.Prefix)
		return prefixed(word, all)
	}
	var presets []Candidate
	for _, p := range config.Presets() {
		presets = append(presets, Candidate{p.Name + "/", p.Title})
	}
	// A long list must not crowd the presets out.
	return append(all[:min(len(all), maxCandidates-len(presets))], prefixed(word, presets)...)
}
