// Package script exports the code that worked as one Python file with percent
// cells, which runs without cantrip or Jupyter.
package script

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/cantrip/cantrip/internal/redact"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
	"github.com/cantrip/cantrip/sdk/plugin"
)

const (
	// Python reads a file's encoding from its first two lines, so they hold nothing of the conversation's.
	firstLines = "#!/usr/bin/env python3\n# Exported from cantrip. Run it in the folder where the conversation began, or in a copy.\n"
	markdown   = "\n# %% [markdown]\n"
)

// Exporter is %script.
type Exporter struct{}

// Info implements plugin.Exporter.
func (Exporter) Info() plugin.Info {
	return plugin.Info{
		Name: "script", Summary: "Export the code that worked as a Python script", Extension: ".py",
		Flags: []plugin.Flag{{Name: "keep-failed", Summary: "Also run the code that failed, and go on after its errors"}},
	}
}

// Export implements plugin.Exporter.
func (Exporter) Export(ctx context.Context, c *conversation.Conversation, opts plugin.Options, out plugin.Output) error {
	w := bufio.NewWriter(out)
	write := func(s string) { _, _ = w.WriteString(s) } // a failure comes back from Flush
	cells := plan(c, opts.Bool("keep-failed"))
	write(firstLines + markdown + comment("# ", cmp.Or(text.Line(c.Title), "Conversation")))
	for _, caveat := range caveats(cells) {
		write("#\n" + comment("", caveat))
	}
	if notice := leftOut(cells); notice != "" {
		out.Notice(notice)
	}
	if slices.ContainsFunc(cells, cell.runs) {
		write("\n# %% Set-up\n" + setupSource(cells))
	}
	for i, e := range c.Entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch {
		case e.Prompt != nil:
			write(markdown + "# **User**\n#\n" + comment("> ", e.Prompt.Text))
			for n, source := range e.Prompt.Sources {
				write("#\n" + comment("> ", text.Line("["+strconv.Itoa(n+1)+"] "+source.Title+" ("+source.URL+")")))
			}
		case e.Reply != nil && strings.TrimSpace(e.Reply.Text) != "":
			write(markdown + "# **Assistant**\n#\n" + comment("", e.Reply.Text))
		case e.Note != nil:
			write(markdown + comment("", "**Note:** "+e.Note.Text))
		case e.Run != nil:
			write(cells[i].source())
		}
	}
	return w.Flush()
}

// leftOut warns of code that ran in the conversation and will not in the script.
func leftOut(cells []cell) string {
	var n int
	advice := `Search it for "Left out".`
	for _, c := range cells {
		if c.Run == nil || c.runs() || !c.Status.Started() || strings.TrimSpace(c.Code) == "" {
			continue
		}
		n++
		if c.keepable {
			advice = `Search it for "Left out", or add --keep-failed to run the code that failed too.`
		}
	}
	if n == 0 {
		return ""
	}
	return "The script leaves out " + text.Count(n, "run") + " that later code may depend on. " + advice
}

// caveats says how running the script may differ from the conversation.
func caveats(cells []cell) []string {
	var omitted, started int
	var figures, masked bool
	for _, c := range cells {
		switch {
		case c.runs():
			figures, masked = figures || c.hasFigure(), masked || strings.Contains(c.Code, redact.Mask)
		case c.Run != nil:
			omitted++
			if c.Status.Started() {
				started++
			}
		}
	}
	var all []string
	if omitted > 0 {
		all = append(all, "This script leaves out "+text.Count(omitted, "run")+`. Search it for "Left out" to see the code and the reason.`)
	}
	if started > 0 {
		all = append(all, "Code that is left out began to run in the conversation, so later code may need what it did.")
	}
	if masked {
		all = append(all, "Put back the secrets that are marked "+redact.Mask+" before running it.")
	}
	if figures {
		all = append(all, "Figures open in a window if there is a screen, and are otherwise not shown.")
	}
	return all
}
