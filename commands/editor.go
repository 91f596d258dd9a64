package commands

import (
	"context"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
)

func editorCommand() Command {
	return Command{
		Name:     "editor",
		Group:    GroupConversation,
		Summary:  "Write a prompt in your editor",
		Details:  "It opens $VISUAL or $EDITOR, with TEXT to start from. What you save is sent as it is, with no command or @path read from it.",
		Argument: Argument{Name: "TEXT", Shape: Raw},
		Run: func(ctx context.Context, call *Call) error {
			if call.Dialog == nil {
				return Usagef("%%editor needs a terminal, and there is none; pipe the prompt in")
			}
			// Nobody should write a page and only then learn that it has nowhere to go.
			if _, err := call.Engine.Endpoint(); err != nil {
				return err
			}
			prompt, err := call.Dialog.Edit(ctx, call.Arg(), ".md")
			if err != nil {
				return err
			}
			if prompt = strings.TrimRight(prompt, spaces); prompt == "" {
				call.Out.Hint("The file was empty, so nothing was sent.")
				return nil
			}
			call.Out.Hint("Sending " + text.Count(strings.Count(prompt, "\n")+1, "line") + ".")
			return call.Send(ctx, prompt)
		},
	}
}
