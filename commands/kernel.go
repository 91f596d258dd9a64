package commands

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/plugin"
)

func kernelCommand() Command {
	return Command{
		Name:    "kernel",
		Aliases: []string{"kernels"},
		Group:   GroupCode,
		Summary: "List Jupyter kernels, or run a language in one",
		Details: "NAME is a kernel or its language. The model can then use that language, and so can you, with %in. " +
			"A kernel for Python, shell or JavaScript takes the place of cantrip's own runtime. With --jupyter-url, the kernels are the server's.",
		Argument: Argument{Name: "NAME", Complete: completeKernel},
		Flags: []plugin.Flag{
			{Name: "off", Summary: "Stop using the kernel NAME, or all of them"},
			{Name: "json", Summary: "List them as JSON"},
		},
		Run: kernel,
	}
}

func completeKernel(ctx context.Context, call *Call, word string) []Candidate {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	kernels, _ := call.Engine.Kernels(ctx) // %kernel itself says what is wrong
	var all []Candidate
	for _, k := range kernels {
		all = append(all, Candidate{Text: text.Line(k.Name), Description: k.Title})
	}
	return prefixed(word, all)
}

func kernel(ctx context.Context, call *Call) error {
	switch {
	case call.Options.Bool("off"):
		return leaveKernels(call)
	case call.Arg() == "":
		return listKernels(ctx, call)
	}
	k, err := call.Engine.UseKernel(ctx, call.Arg())
	if err == nil {
		call.printf("Code in %s now runs in the kernel %s. Try: %%in %[1]s CODE\n", k.Language, text.Line(k.Name))
	}
	return err
}

func leaveKernels(call *Call) error {
	names := call.Args
	if len(names) == 0 {
		if names = slices.Sorted(maps.Keys(call.Engine.ChosenKernels())); len(names) == 0 {
			call.printf("No kernel was chosen.\n")
		}
	}
	for _, name := range names {
		language, err := call.Engine.LeaveKernel(name)
		if err != nil {
			return err
		}
		if call.Engine.CanRun(language) {
			call.printf("Code in %s runs in its default runtime again.\n", text.Line(language))
		} else {
			call.printf("Code in %s no longer runs.\n", text.Line(language))
		}
	}
	return nil
}

func listKernels(ctx context.Context, call *Call) error {
	kernels, err := call.Engine.Kernels(ctx)
	switch {
	case err != nil:
		return err
	case call.Options.Bool("json"):
		return printJSON(call.Env, kernels)
	case len(kernels) == 0:
		call.printf("No Jupyter kernel is installed. For Python's: pip install ipykernel\n")
		return nil
	}
	if server := call.Engine.JupyterServer(); server != "" {
		call.printf("On %s:\n", server)
	}
	table := tabwriter.NewWriter(call.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tLANGUAGE\tTITLE")
	for _, k := range kernels {
		if k.InUse {
			k.Title += " (in use)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", text.Line(k.Name), k.Language, k.Title)
	}
	return table.Flush()
}
