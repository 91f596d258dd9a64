package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cantrip/cantrip/internal/redact"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/internal/web"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// The most bytes that the model gets of one page, however large its window.
const (
	mostOfResult  = 6_000
	mostOfFetched = 60_000
)

const withoutWeb = "The prompt goes without web results."

func (e *Engine) webClient() *web.Client {
	return web.New(e.Settings.Search, e.Getenv(web.BraveKeyVariable))
}

// ChatWithSearch searches the web for typed, and sends the prompt with what it
// finds. If the search fails, the prompt goes as it is.
func (e *Engine) ChatWithSearch(ctx context.Context, prompt conversation.Prompt, typed string) error {
	p, err := e.connect(ctx)
	if err != nil {
		return err // before anything has left
	}
	pages := e.search(ctx, typed)
	if len(pages) > 0 {
		e.askWindow(ctx, p)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(pages) == 0 {
		return e.send(ctx, prompt)
	}
	window, before := e.window(p), len(e.journal.Branch())
	err = e.send(ctx, e.withResults(p, prompt, pages))
	if errors.Is(err, errTooLarge) && e.window(p) != window && !slices.ContainsFunc(e.journal.Branch()[before:], isPrompt) {
		// Some servers tell their window only by refusing a request.
		e.notice("The web results were too long for this model, so it gets less of them.")
		return e.send(ctx, e.withResults(p, prompt, pages))
	}
	return err
}

func isPrompt(entry conversation.Entry) bool { return entry.Prompt != nil }

// search returns the pages that it could read something of, and says why if there are none.
func (e *Engine) search(ctx context.Context, typed string) []web.Page {
	client := e.webClient()
	// Masking comes before the cut, which could leave half a key unrecognised.
	query := client.Query((&redact.Masker{Known: e.Secrets()}).Text(text.Strip(typed)))
	if query == "" {
		e.notice("Nothing was typed to search for, and piped text is never searched for. " + withoutWeb)
		return nil
	}
	e.emit(Hint{fmt.Sprintf("Searching %s for: %s", client.Name(), query)})
	pages, err := client.Search(ctx, query)
	if err != nil {
		if ctx.Err() == nil {
			e.notice(e.Mask(fmt.Sprintf("The search with %s failed: %v. %s", client.Name(), err, withoutWeb)))
		}
		return nil
	}
	if client.Read(ctx, pages); ctx.Err() != nil {
		return nil
	}
	var read []web.Page
	for _, page := range pages {
		if page = e.maskPage(page); page.Text != "" {
			read = append(read, page)
		} else {
			e.notice(e.Mask(fmt.Sprintf("Left out %s: %v.", page.URL, page.Err)))
		}
	}
	if len(read) == 0 {
		e.notice("None of the results could be read. " + withoutWeb)
	}
	return read
}

func (e *Engine) maskPage(page web.Page) web.Page {
	page.Title, page.URL, page.Text = e.Mask(page.Title), e.Mask(page.URL), e.Mask(page.Text)
	return page
}

// withResults returns a prompt with as much of the pages as suits the model, and shows the sources.
func (e *Engine) withResults(p peer, prompt conversation.Prompt, pages []web.Page) conversation.Prompt {
	// The other half of the room is for earlier turns, and for the code and output of this one.
	q, ok := web.Quote(pages, mostOfResult, e.fitsShare(p, prompt, 2))
	if !ok {
		e.notice(fmt.Sprintf("The model's %d tokens leave no room for the pages. %s", e.window(p), withoutWeb))
		return prompt
	}
	for i, page := range q.Pages {
		prompt.Sources = append(prompt.Sources, page.Source)
		e.emit(Hint{fmt.Sprintf("[%d] %s (%s)", i+1, page.Title, page.URL)})
		if page.Err != nil {
			e.notice(e.Mask(fmt.Sprintf("    Only its snippet is used: %v.", page.Err)))
		}
	}
	prompt.Sent = fmt.Sprintf("%s\n\nThat is what a web search found on %s. Use what helps, and cite it by number, as in [1]. My message:\n\n%s",
		q.Text, time.Now().Format(time.DateOnly), prompt.Text)
	return prompt
}

// fitsShare returns a test of whether text takes at most one nth of the room
// that the system prompt and a prompt leave.
func (e *Engine) fitsShare(p peer, prompt conversation.Prompt, n int) func(string) bool {
	room := e.budget(p) - p.tokens(estimate(e.request(p, view{entries: []conversation.Entry{{Prompt: &prompt}}})))
	return func(s string) bool { return e.window(p) == 0 || p.tokens(estimateText(s)) <= room/n }
}

// Fetch adds a page to the conversation, as a turn to which the model is not asked to reply.
func (e *Engine) Fetch(ctx context.Context, address string) error {
	if e.Mask(address) != address {
		return fmt.Errorf("cannot fetch %s: the address holds one of your API keys; leave it out", e.Mask(address))
	}
	prompt := conversation.Prompt{Text: "%fetch " + address}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	e.emit(Hint{"Fetching the page."})
	page, err := e.webClient().Fetch(ctx, address)
	if err != nil {
		return fmt.Errorf("cannot fetch the page: %w", err)
	}
	p := e.measure(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	page = e.maskPage(page)
	// A third is little enough to stay whole if the next prompt has older turns summarised.
	q, ok := web.Quote([]web.Page{page}, mostOfFetched, e.fitsShare(p, prompt, 3))
	if !ok {
		return fmt.Errorf("the model's %d tokens leave no room for a page; choose a larger model (--context-window corrects the figure)", e.window(p))
	}
	prompt.Sent = q.Text + "\n\nI fetched that page for you to use in what follows."
	prompt.Sources = []conversation.Source{page.Source}
	e.journal.Append(append(e.dueNotes(), conversation.Entry{Prompt: &prompt})...)
	size := text.Size(int64(len(page.Text)))
	if q.Shortened {
		size = fmt.Sprintf("the first %s of %s", text.Size(int64(len(q.Text))), size)
	}
	e.emit(Hint{fmt.Sprintf("Added %s (%s). The model sees it with your next prompt.", page.Title, size)})
	return nil
}
