package commands

import (
	"context"
	"strings"
)

func webCommands() []Command {
	return []Command{{
		Name:     "web",
		Group:    GroupModel,
		Summary:  "Search the web for one question, or for every prompt",
		Details:  "With no argument it says whether search is on. What you type goes to the search engine, and the model gets the top five pages as numbered sources.",
		Argument: Argument{Name: "on|off|QUESTION", Shape: Raw, Complete: completeSwitch},
		Run:      searchWeb,
	}, {
		Name:     "fetch",
		Group:    GroupModel,
		Summary:  "Add a web page to the conversation",
		Details:  "The model is not called. It sees the page with your next prompt, and %undo takes it out.",
		Argument: Argument{Name: "URL", Required: true},
		Run:      func(ctx context.Context, call *Call) error { return call.Engine.Fetch(ctx, call.Arg()) },
	}}
}

func searchWeb(ctx context.Context, call *Call) error {
	on := &call.Engine.Settings.WebSearch
	switch strings.ToLower(strings.TrimSpace(call.Arg())) {
	case "":
	case "on", "true":
		*on = true
	case "off", "false":
		*on = false
	default:
		prompt, err := call.Compose(ctx, call.Arg())
		if err != nil {
			return err
		}
		return call.Engine.ChatWithSearch(ctx, prompt, call.Arg())
	}
	if *on {
		call.printf("Web search is on: each prompt that you type goes to the search engine first.\n")
	} else {
		call.printf("Web search is off.\n")
	}
	return nil
}
