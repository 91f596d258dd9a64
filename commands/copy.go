package commands

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/cantrip/cantrip/internal/commonmark"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

func copyCommand() Command {
	return Command{
		Name:    "copy",
		Group:   GroupConversation,
		Summary: "Copy the last reply, or the last code",
		Details: "Code is what last ran or stood in a reply's code block. It uses pbcopy, wl-copy, xclip, xsel or clip.exe. Over SSH, or with none of those, it asks the terminal, which may ignore that.",
		Argument: Argument{Name: "code", Complete: func(_ context.Context, _ *Call, word string) []Candidate {
			return prefixed(word, choices("code"))
		}},
		Run: copyLast,
	}
}

func copyLast(ctx context.Context, call *Call) error {
	what, find := "reply", replyText
	if call.Arg() == "code" {
		what, find = "code", codeText
	} else if call.Arg() != "" {
		return Usagef("%%copy takes nothing, or the word code")
	}
	var content string
	for _, entry := range slices.Backward(call.Engine.Journal().Branch()) {
		// What is copied may well be pasted into a terminal.
		if content = text.Strip(find(entry)); content != "" {
			break
		}
	}
	lines := text.Count(strings.Count(content, "\n")+1, "line")
	switch {
	case content == "":
		return errors.New("there is no " + what + " to copy yet")
	case call.toClipboard(ctx, content):
		call.printf("Copied the last %s (%s).\n", what, lines)
	case call.Out.Copy(content):
		call.printf("Asked the terminal to copy the last %s (%s).\n", what, lines)
	default:
		return errors.New("there is no clipboard here; install wl-clipboard or xclip, or use %markdown")
	}
	return nil
}

func replyText(e conversation.Entry) string {
	if e.Reply == nil {
		return ""
	}
	return strings.TrimSpace(e.Reply.Text)
}

func codeText(e conversation.Entry) string {
	if e.Run != nil {
		return e.Run.Code
	}
	return commonmark.LastCode(replyText(e))
}

// toClipboard tries each program that could reach the clipboard of the person at the keyboard.
func (e *Env) toClipboard(ctx context.Context, content string) bool {
	if e.Engine.Getenv("SSH_TTY") != "" && e.Engine.Getenv("DISPLAY") == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return slices.ContainsFunc([][]string{
		{"pbcopy"}, {"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}, {"clip.exe"},
	}, func(argv []string) bool {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdin = strings.NewReader(content)
		return cmd.Run() == nil
	})
}
