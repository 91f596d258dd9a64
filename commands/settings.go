package commands

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/cantrip/cantrip/internal/config"
	"github.com/cantrip/cantrip/internal/text"
)

func settingsCommands() []Command {
	return []Command{{
		Name:     "system",
		Group:    GroupModel,
		Summary:  "Show or replace your instructions for the model",
		Details:  `They hold from the next prompt, and come back when the conversation is resumed. %system "" removes them.`,
		Argument: Argument{Name: "TEXT", Shape: Raw},
		Run:      system,
	}, {
		Name:     "set",
		Group:    GroupModel,
		Summary:  "List the settings, or change one until you leave",
		Details:  `The keys are those at the top of the config file. A key alone shows its value, and the value "" clears it.`,
		Argument: Argument{Name: "KEY VALUE", Shape: Text, Complete: completeSetting},
		Run:      set,
	}, {
		Name:    "profile",
		Group:   GroupModel,
		Summary: "List the profiles, or switch to one",
		Details: "A profile is a named set of settings, built in or from the config file. It takes the place of the one before.",
		Argument: Argument{Name: "NAME", Complete: func(_ context.Context, call *Call, word string) []Candidate {
			names, _ := call.Engine.Settings.Profiles() // Tab has no place for an error
			return prefixed(word, choices(names...))
		}},
		Run: profile,
	}}
}

func system(_ context.Context, call *Call) error {
	switch typed := strings.TrimSpace(call.Arg()); {
	case typed == `""` || typed == "''":
		call.Engine.SetSystem("")
		call.printf("The system prompt is removed.\n")
	case typed != "":
		call.Engine.SetSystem(call.Engine.Mask(typed))
		call.printf("The system prompt is set.\n")
	case call.Engine.System() == "":
		call.Out.Hint("There is no system prompt; %system TEXT sets one.")
	default:
		call.printf("%s\n", text.Strip(call.Engine.System()))
	}
	return nil
}

// setting returns the value in force, fit to be shown on one line.
func (e *Env) setting(key string) (string, error) {
	s := e.Engine.Settings
	s.System, s.AutoRun = e.Engine.System(), e.Engine.AutoRun()
	if u, err := url.Parse(s.BaseURL); err == nil && key == "base_url" {
		u.RawQuery = "" // it can hold a key
		return u.Redacted(), nil
	}
	value, err := s.Get(key)
	return text.Fit(text.Line(e.Engine.Mask(value)), 100), err
}

func set(ctx context.Context, call *Call) error {
	if call.Arg() == "" {
		for _, key := range config.Keys() {
			value, _ := call.setting(key.Name)
			if value == "" || value == "0" && key.Placeholder == "N" || value == "0s" {
				value = "(not set)"
			}
			call.Out.Row(key.Name, 22, value)
		}
		return nil
	}
	key, value, changing := call.Arg(), "", false
	if i := strings.IndexAny(key, spaces+"="); i >= 0 {
		key, value, changing = key[:i], strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(key[i:]), "=")), true
	}
	e := call.Engine
	key = normal(key)
	if key == "api_key" {
		return Usagef("keys come only from the environment; export %s=... in your shell, and start cantrip again", call.keyVariable())
	}
	shown, err := call.setting(key)
	switch {
	case key == "search" || strings.HasPrefix(key, "search."):
		return Usagef("the settings under [search] are read at the start; put them in %s and start again", call.Paths.ConfigFile)
	case err != nil:
		return Usagef("%v", err)
	case !changing:
		call.printf("%s\n", shown)
		return nil
	case config.Fixed(key):
		way := "put it in " + call.Paths.ConfigFile + " and start again"
		if slices.ContainsFunc(config.Keys(), func(k config.Key) bool { return k.Name == key && k.Flag }) {
			way = "start again with --" + strings.ReplaceAll(key, "_", "-") + ", or put it in " + call.Paths.ConfigFile
		}
		return Usagef("%s is fixed once cantrip has started; %s", key, way)
	case key == "model" && value != "":
		return switchModel(ctx, call, value)
	case key == "system":
		value = e.Mask(value)
	}
	if err := e.Settings.Set(key, value); err != nil {
		return Usagef("%v", err)
	}
	call.changed(key)
	if shown, _ = call.setting(key); shown == "" {
		call.printf("%s is cleared.\n", key)
	} else {
		call.printf("%s is now %s.\n", key, strings.TrimSuffix(shown, "."))
	}
	return nil
}

func (e *Env) keyVariable() string { return e.Engine.Settings.KeyName(e.Engine.Getenv) }

// changed makes new settings outrank what the conversation has said of them.
func (e *Env) changed(keys ...string) {
	if slices.Contains(keys, "system") {
		e.Engine.SetSystem(e.Engine.Settings.System)
	}
	if slices.Contains(keys, "auto_run") {
		e.Engine.SetAutoRun(e.Engine.Settings.AutoRun)
	}
}

func completeSetting(_ context.Context, _ *Call, word string) []Candidate {
	var keys []Candidate
	for _, key := range config.Keys() {
		if !config.Fixed(key.Name) {
			keys = append(keys, Candidate{key.Name, key.Summary})
		}
	}
	return prefixed(word, keys)
}

func profile(_ context.Context, call *Call) error {
	e := call.Engine
	if call.Arg() == "" {
		names, err := e.Settings.Profiles()
		for _, name := range names {
			mark := " "
			if name == e.Settings.Profile() {
				mark = "*"
			}
			call.printf("%s %s\n", mark, text.Line(name))
		}
		return err
	}
	next, touched, err := e.Settings.WithProfile(call.Arg())
	if err != nil {
		return err
	}
	e.Settings = next
	call.changed(touched...)
	call.printf("The profile is now %s, with %s.\n", text.Line(call.Arg()), call.ModelName())
	if slices.Contains(touched, "auto_run") {
		call.printf("Auto-run is %s.\n", onOff(e.AutoRun()))
	}
	return nil
}
