package engine

import (
	"slices"

	"github.com/cantrip/cantrip/internal/redact"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// Secrets returns the API keys that are known, for masking.
func (e *Engine) Secrets() []string { return e.Settings.Secrets(e.Getenv) }

// Mask returns text without the known keys. All that is typed or printed passes
// through it, so they reach neither a journal nor a model.
func (e *Engine) Mask(s string) string { return (&redact.Masker{Known: e.Secrets()}).KnownOnly(s) }

func (e *Engine) maskPrompt(p conversation.Prompt) conversation.Prompt {
	m := redact.Masker{Known: e.Secrets()}
	p.Text, p.Sent, p.Attachments = m.KnownOnly(p.Text), m.KnownOnly(p.Sent), maskMedia(&m, p.Attachments)
	if m.Count > 0 {
		e.notice("The prompt held one of your API keys, which was masked before it was saved or sent.")
	}
	return p
}

func maskMedia(m *redact.Masker, media []conversation.Media) []conversation.Media {
	media = slices.Clone(media)
	for i := range media {
		media[i].Text = m.KnownOnly(media[i].Text)
	}
	return media
}

// maskOutputs returns a function that passes on a run's outputs without the
// known keys, and one to call when the run has ended.
func (e *Engine) maskOutputs(next func(conversation.Output)) (output func(conversation.Output), flush func()) {
	m := redact.Masker{Known: e.Secrets()}
	if len(m.Known) == 0 {
		return next, func() {}
	}
	streams := map[string]*redact.Stream{conversation.Stdout: {Known: m.Known}, conversation.Stderr: {Known: m.Known}}
	pass := func(name, text string) {
		if text != "" {
			next(conversation.Output{Kind: conversation.OutputStream, Name: name, Text: text})
		}
	}
	flush = func() {
		pass(conversation.Stdout, streams[conversation.Stdout].Flush())
		pass(conversation.Stderr, streams[conversation.Stderr].Flush())
	}
	return func(o conversation.Output) {
		if stream := streams[o.Name]; stream != nil && o.Kind == conversation.OutputStream {
			pass(o.Name, stream.Next(o.Text))
			return
		}
		flush()
		o.Text, o.Media, o.Traceback = m.KnownOnly(o.Text), maskMedia(&m, o.Media), slices.Clone(o.Traceback)
		for i, line := range o.Traceback {
			o.Traceback[i] = m.KnownOnly(line)
		}
		next(o)
	}, flush
}
