package html

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	dom "golang.org/x/net/html"

	conv "github.com/cantrip/cantrip/sdk/conversation"
)

type memory struct{ strings.Builder }

func (*memory) Notice(string) {}

func (*memory) Attach(string, []byte) (string, error) {
	return "", errors.New("a page has no companions")
}

func export(t *testing.T, title string, entries ...conv.Entry) string {
	t.Helper()
	c := &conv.Conversation{Title: title, Created: time.Date(2025, 3, 9, 23, 30, 0, 0, time.FixedZone("", -8*3600)), Entries: entries}
	var first, second memory
	if err := errors.Join(Exporter{}.Export(t.Context(), c, nil, &first), Exporter{}.Export(t.Context(), c, nil, &second)); err != nil {
		t.Fatal(err)
	}
	if first.String() != second.String() {
		t.Error("two exports differ")
	}
	return first.String()
}

func reply(markdown string) conv.Entry { return conv.Entry{Reply: &conv.Reply{Text: markdown}} }

func run(outputs ...conv.Output) conv.Entry {
	return conv.Entry{Run: &conv.Run{Language: "python", Code: "import os", Status: conv.StatusOK, Outputs: outputs}}
}

func ended(status conv.Status, exit int) conv.Entry {
	return conv.Entry{Run: &conv.Run{Code: "x", Status: status, ExitCode: exit}}
}

func stdout(s string) conv.Output {
	return conv.Output{Kind: conv.OutputStream, Name: conv.Stdout, Text: s}
}

func rich(markup string) conv.Output {
	return conv.Output{Kind: conv.OutputResult, Media: []conv.Media{{Type: "text/html", Text: markup}, {Type: "text/plain", Text: "fallback"}}}
}

func TestContent(t *testing.T) {
	var long strings.Builder
	for i := range 100 {
		fmt.Fprintln(&long, "row", i+1)
	}
	for want, entry := range map[string]conv.Entry{
		"<p>9 March 2025 · tiny-1 · 1 turn</p>": {Reply: &conv.Reply{Model: "tiny-1"}},
		"<td>1</td>":                                             reply("|a|\n|-|\n|1|"),
		`<span class="keyword">def</span>`:                       reply("```py\ndef f(): pass\n```"),
		"a &lt;div&gt; and <em>b</em>":                           reply("a <div> and *b*"),
		`<a href="https://a.example/x.png">[image: a chart]</a>`: reply("![a *chart*](https://a.example/x.png)"),
		"This reply was interrupted.":                            {Reply: &conv.Reply{CutShort: conv.CutInterrupted}},
		"<strong>Declined</strong>":                              ended(conv.StatusDeclined, 0),
		"<strong>Interrupted</strong>":                           ended(conv.StatusInterrupted, 0),
		"<strong>Timed out</strong>":                             ended(conv.StatusTimedOut, 0),
		"Failed with exit status 3":                              ended(conv.StatusError, 3),
		"a‹U+202E›b":                                             {Run: &conv.Run{Code: "a\u202eb"}},
		">\n100%\ndone</pre>":                                    run(stdout("\x1b[32m10%\r"), stdout("100%\r\ndone\n")),
		"row 10</pre>\n<details class=\"more\"><summary>85 more lines</summary><pre class=\"output\" dir=\"auto\">\nrow 11\n": run(stdout(long.String())),
		"row 95</pre></details>\n<pre class=\"output\" dir=\"auto\">\nrow 96\n":                                               run(stdout(long.String())),
		"<summary>1 more line</summary>":       run(stdout(strings.Repeat("日", foldBytes))),
		"KeyError: k":                          run(conv.Output{Kind: conv.OutputError, Name: "KeyError", Text: "k"}),
		`src="data:image/png;base64,AQID"`:     run(conv.Output{Kind: conv.OutputDisplay, Media: []conv.Media{{Type: "image/png", Data: []byte{1, 2, 3}}}}),
		`<tr><th colspan="2">a&lt;b</th></tr>`: run(rich(`<style>td{color:red}</style><table class="dataframe"><tr><th colspan=2 id=x>a&lt;b</table>`)),
		`src="data:image/svg+xml;base64,`:      run(rich(`<svg><circle r="4"/></svg>`)),
		">\nfallback</pre>":                    run(rich(`<div id="plot"></div><script>draw()</script>`)),
		"not included here: a.pdf (2 bytes)":   {Prompt: &conv.Prompt{Attachments: []conv.Media{{Type: "application/pdf", Name: "a.pdf", Data: []byte{1, 2}}}}},
	} {
		if page := export(t, "T", entry); !strings.Contains(page, want) {
			_, body, _ := strings.Cut(page, "<body>")
			t.Errorf("%q is missing from:\n%s", want, body)
		}
	}
	if page := export(t, ""); !strings.Contains(page, "This conversation is empty.") {
		t.Error("an empty conversation does not say so")
	}
}

func TestLinksKeepTheirAddresses(t *testing.T) {
	for markdown, want := range map[string]string{
		"[w](https://a.example/?v=1&t=2)":     "https://a.example/?v=1&amp;t=2",
		"[w](https://a.example/?v=1&amp;t=2)": "https://a.example/?v=1&amp;t=2",
		"<https://a.example/?v=1&t=2>":        "https://a.example/?v=1&amp;t=2",
		"see https://a.example/?v=1&t=2.":     "https://a.example/?v=1&amp;t=2",
		"[w](<https://a.example/é b%20c>)":    "https://a.example/%C3%A9%20b%20c",
		"请访问 https://a.example/docs，然后下载。":    "https://a.example/docs",
		"https://a.example—it works":          "https://a.example",
		"(http://localhost:8888/a_(b))":       "http://localhost:8888/a_(b)",
		"www.a.example's":                     "http://www.a.example",
		"ask me@a.example":                    "mailto:me@a.example",
	} {
		if page := export(t, "T", reply(markdown)); !strings.Contains(page, `<a href="`+want+`">`) {
			_, body, _ := strings.Cut(page, "<main>")
			t.Errorf("%s does not link to %s:\n%s", markdown, want, body)
		}
	}
}

func TestTextStaysTextAndNothingLoads(t *testing.T) {
	for _, s := range []string{
		`"><script>alert(1)</script>`,
		`</title></pre></figure></section></main><img src="https://a.example/x" onerror="alert(1)">`,
		`<link rel="preconnect" href="https://a.example"><meta http-equiv="refresh" content="0"><iframe src="https://a.example"></iframe>`,
		`<p style="background:url(https://a.example)">x<style>@import "https://a.example";</style><a href="javascript:alert(1)">y</a>`,
		`<svg onload="alert(1)"><image href="https://a.example/x"/></svg><math><mtext><table><style><img src=x></style>`,
		`<li><section><div><li><plaintext>`,
		"![x](https://a.example/x) ![y](//a.example/y) [z](javascript:alert(1)) <javascript:alert(1)> [w](JaVa&#83;cript:1)",
		"```\"><script>\ncode\n```",
	} {
		media := []conv.Media{{Type: s, Name: s, Text: s}, {Type: "image/svg+xml", Name: s, Text: s}}
		page := export(t, s,
			conv.Entry{Settings: &conv.Settings{System: s, Model: s}},
			conv.Entry{Prompt: &conv.Prompt{Text: s, Sent: s, Attachments: media, Sources: []conv.Source{{Title: s, URL: "javascript://" + s}, {Title: s, URL: "https://" + s}}}},
			conv.Entry{Reply: &conv.Reply{Text: s, Reasoning: s}},
			conv.Entry{Run: &conv.Run{Language: s, Code: s, Status: conv.Status(s), Reason: s, Outputs: []conv.Output{
				stdout(s), rich(s), {Kind: conv.OutputDisplay, Media: media}, {Kind: conv.OutputError, Name: s},
				{Kind: conv.OutputDisplay, Media: []conv.Media{{Type: "text/markdown", Text: s}}},
			}}},
			conv.Entry{Summary: &conv.Summary{Text: s}},
			conv.Entry{Note: &conv.Note{Text: s}},
		)
		root, err := dom.Parse(strings.NewReader(page))
		if err != nil {
			t.Fatal(err)
		}
		for n := range root.Descendants() {
			if n.Type == dom.ElementNode && n.Data == "main" {
				checkInert(t, s, n)
				if last := n.LastChild.PrevSibling; attribute(last, "class") != "note" || last.FirstChild.Data != s {
					t.Errorf("%q: the page does not end with the note, as typed", s)
				}
			}
		}
		if strings.Count(page, "<meta") != 5 || strings.Contains(page, "<script") {
			t.Errorf("%q got into the page's head", s)
		}
	}
}

func checkInert(t *testing.T, input string, main *dom.Node) {
	t.Helper()
	elements := strings.Fields("h2 section p pre code span strong details summary figure img a div ol li table")
	for n := range main.Descendants() {
		if n.Type == dom.ElementNode && !slices.Contains(elements, n.Data) {
			t.Errorf("%q made a <%s>", input, n.Data)
		}
		for _, a := range n.Attr {
			switch {
			case slices.Contains([]string{"class", "dir", "alt", "tabindex"}, a.Key):
			case a.Key == "src" && strings.HasPrefix(a.Val, "data:image/"):
			case a.Key == "href" && strings.HasPrefix(a.Val, "https://"):
			default:
				t.Errorf("%q made %s=%q", input, a.Key, a.Val)
			}
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Exporter{}.Export(ctx, &conv.Conversation{Entries: []conv.Entry{reply("x")}}, nil, new(memory))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
