package finetune

import (
	"strings"
	"testing"

	"github.com/cantrip/cantrip/sdk/conversation"
	"github.com/cantrip/cantrip/sdk/plugin/plugintest"
)

func export(t *testing.T, entries ...conversation.Entry) string {
	return plugintest.Export(t, Exporter{}, &conversation.Conversation{Entries: entries}, nil).Content
}

func TestAwkwardConversation(t *testing.T) {
	run := func(status conversation.Status) conversation.Entry {
		return conversation.Entry{Run: &conversation.Run{CallID: "same", Language: "shell", Code: "a && b", Status: status}}
	}
	got := export(t,
		conversation.Entry{Settings: &conversation.Settings{System: "Be brief"}},
		conversation.Entry{Prompt: &conversation.Prompt{Text: "Go\n\u2028"}},
		conversation.Entry{Reply: &conversation.Reply{}},
		run(conversation.StatusOK),
		conversation.Entry{Note: &conversation.Note{Text: "Restarted."}},
		run(conversation.StatusDeclined),
		conversation.Entry{Reply: &conversation.Reply{Text: "Done"}},
		conversation.Entry{Prompt: &conversation.Prompt{Text: "More"}},
		conversation.Entry{Reply: &conversation.Reply{Text: "Wel", CutShort: conversation.CutInterrupted}},
	)
	const function = `"type":"function","function":{"name":"execute","arguments":"{\"language\":\"shell\",\"code\":\"a && b\"}"}}`
	const want = `{"messages":[{"role":"system","content":"Be brief"},{"role":"user","content":"Go\n\u2028"},` +
		`{"role":"assistant","tool_calls":[{"id":"call_1",` + function + `,{"id":"call_2",` + function + `],"weight":0},` +
		`{"role":"tool","content":"[The code ran and printed nothing.]","tool_call_id":"call_1"},` +
		`{"role":"tool","content":"[The user declined to run this code.]","tool_call_id":"call_2"},` +
		`{"role":"user","content":"[Note from cantrip: Restarted.]"},{"role":"assistant","content":"Done"}],"tools":[`
	if !strings.HasPrefix(got, want) || strings.Index(got, "\n") != len(got)-1 {
		t.Errorf("got\n%s\nwant one line that starts\n%s", got, want)
	}
}

func TestPicturesPastTheLimitsAreLeftOut(t *testing.T) {
	p := &conversation.Prompt{Attachments: []conversation.Media{{Type: "image/gif", Name: "a.gif", Data: []byte("x")}}}
	for range 11 {
		p.Attachments = append(p.Attachments, conversation.Media{Type: "image/png", Data: []byte("x")})
	}
	got := export(t, conversation.Entry{Prompt: p}, conversation.Entry{Reply: &conversation.Reply{Text: "Nice"}})
	if strings.Count(got, `"image_url":{"url":"data:image/png;base64,eA=="}`) != 10 || strings.Count(got, "left out") != 2 {
		t.Errorf("got %s", got)
	}
}

func TestNothingToLearn(t *testing.T) {
	if got := export(t, conversation.Entry{Prompt: &conversation.Prompt{Text: "Hello?"}}); got != "" {
		t.Errorf("got %q, want no line", got)
	}
}
