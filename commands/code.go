package commands

import (
	"context"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

func codeCommands() []Command {
	shell := runCommand("%", "COMMAND", conversation.Shell, "Run a shell command")
	shell.Argument.Join = shellLine
	shell.Details += " From outside, one argument is shell code, and several are a program and its arguments."
	return []Command{
		shell,
		runCommand("python", "CODE", conversation.Python, "Run Python"),
		runCommand("js", "CODE", conversation.JavaScript, "Run JavaScript"),
		inCommand(),
		kernelCommand(),
		replayCommand(),
		switchCommand(Command{
			Name:    "auto_run",
			Group:   GroupCode,
			Summary: "Run the model's code without asking",
			Details: `Off also takes back an answer of "always".`,
		}, func(call *Call, on bool) {
			call.Engine.SetAutoRun(on)
			if on {
				call.printf("Auto-run is on: code runs without asking.\n")
			} else {
				call.printf("Auto-run is off: code waits for your answer.\n")
			}
		}),
	}
}

// shellLine keeps words from being split or expanded a second time.
func shellLine(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = text.ShellQuote(w)
	}
	return strings.Join(quoted, " ")
}

func runCommand(name, argument, language, summary string) Command {
	return Command{
		Name:     name,
		Group:    GroupCode,
		Summary:  summary,
		Details:  "It runs in the same runtime as the model's code. It is recorded, and the model sees it with your next prompt.",
		Argument: Argument{Name: argument, Shape: Raw, Required: true},
		Run: func(ctx context.Context, call *Call) error {
			_, err := call.Engine.Run(ctx, language, call.Arg())
			return err
		},
	}
}

func completeSwitch(_ context.Context, _ *Call, word string) []Candidate {
	return prefixed(word, choices("on", "off"))
}

// switchCommand completes a command that turns something on or off. Bare, it
// means on, so that a script gets the same result however often it runs.
func switchCommand(c Command, set func(call *Call, on bool)) Command {
	c.Argument = Argument{Name: "on|off", Complete: completeSwitch}
	c.Details = strings.TrimSpace("With no argument it means on. " + c.Details)
	c.Run = func(_ context.Context, call *Call) error {
		switch strings.ToLower(call.Arg()) {
		case "", "on", "true":
			set(call, true)
		case "off", "false":
			set(call, false)
		default:
			return Usagef("%%%s takes on or off, not %q", c.Name, call.Arg())
		}
		return nil
	}
	return c
}

func inCommand() Command {
	return Command{
		Name:     "in",
		Group:    GroupCode,
		Summary:  "Run code in any language, such as a kernel's",
		Details:  "For example: %in r summary(cars). It is recorded, and the model sees it with your next prompt.",
		Argument: Argument{Name: "LANGUAGE CODE", Shape: Raw, Required: true},
		Run: func(ctx context.Context, call *Call) error {
			line := strings.TrimLeft(call.Arg(), spaces)
			i := strings.IndexAny(line, spaces)
			if i < 0 || strings.TrimSpace(line[i:]) == "" {
				return Usagef("%%in takes a language and then code, as in: %%in r summary(cars)")
			}
			_, err := call.Engine.Run(ctx, line[:i], strings.TrimLeft(strings.TrimLeft(line[i:], " \t"), "\n"))
			return err
		},
	}
}
