package engine

import (
	"encoding/json"
	"strings"

	"github.com/cantrip/cantrip/internal/model"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/internal/wording"
)

// A model that cannot call tools asks for code to run by writing it in a fence.
const fencedInstructions = "To run code, end your message with one fenced block tagged %s, and wait: " +
	"its result comes in the next message. Every block with such a tag is run, so tag code that you only want to show as text."

// cutCalls takes the closed, runnable fences out of a reply, and returns them as calls.
func cutCalls(reply string, known func(language string) (string, bool)) (prose string, calls []model.Call) {
	var kept, block strings.Builder
	var fence, language string
	for line := range strings.Lines(reply) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence == "" && (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")):
			info := strings.TrimLeft(trimmed, trimmed[:1])
			if strings.Contains(info, "`") { // code within a line
				kept.WriteString(line)
				continue
			}
			fence = trimmed[:len(trimmed)-len(info)]
			language, _, _ = strings.Cut(strings.TrimSpace(info), " ")
			block.WriteString(line)
		case fence == "":
			kept.WriteString(line)
		case strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "":
			code := fencedCode(block.String())
			if _, runnable := known(language); runnable && strings.TrimSpace(code) != "" {
				calls = append(calls, newCall("", language, code))
			} else {
				kept.WriteString(block.String() + line)
			}
			fence = ""
			block.Reset()
		default:
			block.WriteString(line)
		}
	}
	if len(calls) == 0 {
		return reply, nil
	}
	return strings.TrimSpace(kept.String() + block.String()), calls
}

// fencedCode returns what follows an opening fence, less the fence's own indentation.
func fencedCode(block string) string {
	opening, body, _ := strings.Cut(block, "\n")
	indent := opening[:len(opening)-len(strings.TrimLeft(opening, " \t"))]
	var code strings.Builder
	for line := range strings.Lines(body) {
		code.WriteString(strings.TrimPrefix(line, indent))
	}
	return strings.TrimRight(code.String(), "\r\n")
}

// withFences writes calls as fences, and their results as the user's messages.
func withFences(messages []model.Message) []model.Message {
	for i := range messages {
		m := &messages[i]
		for _, call := range m.Calls {
			var args wording.Arguments
			_ = json.Unmarshal([]byte(call.Arguments), &args) // newCall wrote them
			fence := text.Fence(args.Code)
			m.Text = strings.TrimSpace(m.Text + "\n\n" + fence + args.Language + "\n" + args.Code + "\n" + fence)
		}
		if m.Calls = nil; m.Role == model.ToolResult {
			*m = model.Message{Role: model.User, Text: "[Result of your code:]\n" + m.Text}
		}
	}
	return messages
}
