package commands

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/plugin"
)

func searchCommand() Command {
	return Command{
		Name:    "search",
		Group:   GroupSaved,
		Summary: "Find saved conversations by the words in them",
		Details: "It looks in titles, prompts, replies, code and output, and lists the best match first. " +
			"Every word must be there, and the last may be the start of one. Case and accents do not matter, and quotes and operators are just text.",
		Argument: Argument{Name: "WORDS", Shape: Text, Required: true},
		Flags: []plugin.Flag{
			{Name: "json", Summary: "Print a JSON array, best first"},
			{Name: "limit", Placeholder: "N", Default: "20", Summary: "List at most N conversations, or all if N is 0"},
		},
		Run: search,
	}
}

func search(ctx context.Context, call *Call) error {
	limit, err := strconv.ParseInt(call.Options["limit"], 10, 32)
	if err != nil || limit < 0 {
		return Usagef("--limit takes a number of conversations, or 0 for all, not %q", call.Options["limit"])
	}
	hits, err := call.Catalog.Search(ctx, call.Arg(), int(limit))
	if err != nil {
		return err
	}
	if call.Options.Bool("json") {
		return printJSON(call.Env, hits)
	}
	if len(hits) == 0 {
		call.Out.Notice(fmt.Sprintf("No saved conversation matches %q.", text.Head(text.Line(call.Arg()), 200)))
		return nil
	}
	var b strings.Builder
	for _, hit := range hits {
		b.WriteString(call.Out.Fit(fmt.Sprintf("%s  %s  %s", text.Line(hit.ID), when(hit.Updated), text.Line(hit.Title))) + "\n")
		if hit.Snippet != text.Line(hit.Title) {
			b.WriteString(call.Out.Fit("    "+hit.Snippet) + "\n")
		}
	}
	call.printf("%s", &b)
	if len(hits) == int(limit) && call.Out.Terminal() {
		call.Out.Hint("There may be more; add a word, or raise --limit.")
	}
	return nil
}
