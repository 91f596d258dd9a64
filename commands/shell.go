package commands

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

func shellCommands() []Command {
	return []Command{helpCommand(), {
		Name:    "info",
		Group:   GroupShell,
		Summary: "Show the model, the runtimes and the paths in use",
		Run:     info,
	}, switchCommand(Command{
		Name:    "verbose",
		Group:   GroupShell,
		Summary: "Show requests, token counts and timings",
	}, func(call *Call, on bool) {
		call.Out.Verbose = on
		call.printf("Verbose is %s.\n", onOff(on))
	}), {
		Name:    "exit",
		Aliases: []string{"quit"},
		Group:   GroupShell,
		Summary: "Leave, as Ctrl-D does",
		Run:     func(context.Context, *Call) error { return ErrExit },
	}}
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func info(_ context.Context, call *Call) error {
	e := call.Engine
	row := func(name, value string) { call.printf("%-14s %s\n", name, value) }
	row("Version", call.Version)
	if endpoint, err := e.Endpoint(); err != nil {
		row("Model", "none connected")
	} else {
		row("Model", cmp.Or(e.ModelAt(endpoint), "the server's first"))
		if u, err := url.Parse(endpoint.BaseURL); err == nil {
			row("Server", u.Redacted())
		}
		if endpoint.Key != "" {
			row("Key", "from "+endpoint.KeyVariable)
		}
	}
	if system := e.System(); system != "" {
		row("System prompt", text.Fit(text.Line(system), 64))
	}
	row("Auto-run", onOff(e.AutoRun()))
	row("Sandbox", onOff(e.Sandboxed()))
	row("Directory", e.Directory())
	if server := e.JupyterServer(); server != "" {
		row("Code runs on", server)
	}
	for _, r := range e.Runtimes() {
		if r.Running {
			r.Path += " (running)"
		}
		row(strings.ToUpper(r.Language[:1])+strings.Replace(r.Language[1:], "script", "Script", 1), r.Path)
	}
	if j := e.Journal(); len(j.Entries) > 0 {
		row("Conversation", fmt.Sprintf("%s (%s, %s)", text.Fit(j.Title, 40), j.ID, text.Count(len(conversation.Turns(j.Branch())), "turn")))
		row("Journal", cmp.Or(j.Path(), "not saved"))
	}
	if e.Store().Private() {
		row("History", "off: nothing is saved")
	} else {
		row("Conversations", e.Store().Directory())
		row("Input history", call.Paths.InputHistory)
	}
	row("Config", call.Paths.ConfigFile)
	row("Plugins", call.Paths.Plugins)
	row("Exports", call.Paths.Downloads)
	return nil
}
