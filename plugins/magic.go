package plugins

import (
	"context"
	"slices"
	"strings"

	"github.com/cantrip/cantrip/commands"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/plugin"
)

// An action is what the word after %plugins asks for.
type action struct {
	name     string
	argument string // empty if it takes none
	summary  string
	run      func(ctx context.Context, call *commands.Call, argument string) error
	complete func(ctx context.Context, call *commands.Call, word string) []commands.Candidate
}

func (a action) usage() string { return strings.TrimSpace("%plugins " + a.name + " " + a.argument) }

func (h *Host) actions() []action {
	return []action{
		{"new", "NAME", "writes a folder with a working exporter, its test and a README", h.scaffold, nil},
		{"install", "PATH", "builds and installs a Go or Python folder, or installs an executable", h.install, commands.CompletePath},
		{"check", "PATH", "runs a folder, an executable or an installed plugin through awkward conversations", h.check, commands.CompletePath},
		{"remove", "NAME", "uninstalls a plugin", h.remove, h.completeInstalled},
		{"reload", "", "asks every plugin afresh what it offers", h.reload, nil},
	}
}

func (h *Host) action(name string) (action, bool) {
	all := h.actions()
	if i := slices.IndexFunc(all, func(a action) bool { return a.name == name }); i >= 0 {
		return all[i], true
	}
	return action{}, false
}

// Command returns %plugins.
func (h *Host) Command() commands.Command {
	details := "Alone, it lists the plugins, their commands and any faults.\n"
	for _, a := range h.actions() {
		details += "\n- " + a.usage() + " " + a.summary + "."
	}
	return commands.Command{
		Name:    "plugins",
		Group:   commands.GroupPlugins,
		Summary: "List, write, install, check or remove plugins",
		Details: details + "\n\nA plugin is trusted code: it runs with your rights. " +
			"%PLUGIN:COMMAND always reaches its command, and %COMMAND does while the name is free.",
		Argument: commands.Argument{Name: "ACTION", Shape: commands.Words, Complete: h.complete},
		Flags: []plugin.Flag{
			{Name: "lang", Placeholder: "LANGUAGE", Summary: "The language of a new plugin; the default is go", Choices: []string{"go", "python"}},
		},
		Run: h.dispatch,
	}
}

func (h *Host) dispatch(ctx context.Context, call *commands.Call) error {
	if call.Options["lang"] != "" && call.Arg() != "new" {
		return commands.Usagef("--lang goes only with %%plugins new NAME")
	}
	if len(call.Args) == 0 {
		return h.list(ctx, call)
	}
	a, ok := h.action(call.Arg())
	if !ok {
		var names []string
		for _, a := range h.actions() {
			names = append(names, a.name)
		}
		return commands.Usagef("%%plugins has no action %q; use it alone to list plugins, or with one of %s", text.Head(call.Arg(), 60), strings.Join(names, ", "))
	}
	argument := strings.Join(call.Args[1:], " ") // a path needs no quotes, as elsewhere
	switch {
	case argument == "" && a.argument != "":
		return commands.Usagef("%s is missing; usage: %s", a.argument, a.usage())
	case argument != "" && a.argument == "":
		return commands.Usagef("%s takes no argument", a.usage())
	}
	return a.run(ctx, call, argument)
}

func (h *Host) complete(ctx context.Context, call *commands.Call, word string) (candidates []commands.Candidate) {
	if len(call.Args) == 0 {
		for _, a := range h.actions() {
			if strings.HasPrefix(a.name, word) {
				candidates = append(candidates, commands.Candidate{Text: a.name, Description: a.summary})
			}
		}
		return candidates
	}
	if a, _ := h.action(call.Arg()); len(call.Args) == 1 && a.complete != nil {
		return a.complete(ctx, call, word)
	}
	return nil
}

func (h *Host) completeInstalled(_ context.Context, _ *commands.Call, word string) (candidates []commands.Candidate) {
	found, _ := h.scan() // a folder that cannot be read has nothing to offer
	for _, p := range found {
		if !p.isBundled() && strings.HasPrefix(p.name, normal(word)) {
			candidates = append(candidates, commands.Candidate{Text: p.name, Description: "plugin"})
		}
	}
	return candidates
}
