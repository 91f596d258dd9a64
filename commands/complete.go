package commands

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/plugin"
)

// maxCandidates keeps Tab quick in a huge folder or store.
const maxCandidates = 200

// A Completion is one way to finish what is being typed.
type Completion struct {
	Candidate
	// Insert is what to type for it.
	Insert string
}

// Complete returns the ways to finish a command line, each of which replaces line[start:].
func (r *Registry) Complete(ctx context.Context, env *Env, line string) (start int, completions []Completion) {
	name, rest := cutName(line)
	if rest == "" {
		for _, c := range r.all(ctx) {
			for i, known := range append([]string{c.Name}, c.Aliases...) {
				// An alias is offered only where its command would not be.
				if strings.HasPrefix(normal(known), normal(name)) && (i == 0 || !strings.HasPrefix(c.Name, normal(name))) {
					completions = append(completions, Completion{Candidate{"%" + known, c.Summary}, "%" + known + " "})
				}
			}
		}
		return 0, completions
	}
	c, err := r.Lookup(ctx, name)
	if err != nil || c.Argument.Shape == Raw && c.Argument.Complete == nil {
		return 0, nil
	}
	start, completions = c.complete(ctx, env, rest)
	return len(line) - len(rest) + start, completions[:min(len(completions), maxCandidates)]
}

func (c *Command) complete(ctx context.Context, env *Env, line string) (int, []Completion) {
	words := split(line, true)
	last := word{start: len(line), gap: line}
	if n := len(words); n > 0 && words[n-1].end == len(line) {
		words, last = words[:n-1], words[n-1]
	} else if n > 0 {
		last.gap = line[words[n-1].end:]
	}
	c = c.given(ctx, env.Registry, words)
	p, _ := c.parse(words) // what was read before a mistake is still of use
	switch {
	case p.wanting != nil && len(p.wanting.Choices) == 0 && c.completeFlag != nil:
		return last.start, finish(prefixed(last.text, c.completeFlag(ctx, env.Registry, p.wanting.Name)))
	case p.wanting != nil:
		return last.start, finish(prefixed(last.text, choices(p.wanting.Choices...)))
	case strings.HasPrefix(last.text, "-") && !last.literal:
		return last.start, finish(prefixed(last.text, flagCandidates(c.Flags)))
	case c.Argument.Complete == nil:
		return last.start, finish(prefixed(last.text, flagCandidates(c.Flags)))
	}
	if n := len(p.rest); c.Argument.Shape != Words && n > 0 {
		if p.rest[n-1].end != words[len(words)-1].end {
			return last.start, nil // a flag has ended the argument
		}
		last, p.rest = word{text: c.values(append(p.rest, last))[0], start: p.rest[0].start}, nil
	}
	call := &Call{Env: env, Args: c.values(p.rest), Options: p.options}
	return last.start, insertions(c.Argument.Complete(ctx, call, last.text), c.Argument.Shape)
}

func insertions(candidates []Candidate, shape Shape) []Completion {
	var completions []Completion
	for _, candidate := range candidates {
		insert := escape(candidate.Text, shape)
		if shape == Words && !strings.HasSuffix(insert, "/") {
			insert += " "
		}
		completions = append(completions, Completion{candidate, insert})
	}
	return completions
}

func finish(candidates []Candidate) []Completion {
	var completions []Completion
	for _, c := range candidates {
		completions = append(completions, Completion{c, c.Text + " "})
	}
	return completions
}

func flagCandidates(flags []plugin.Flag) []Candidate {
	var candidates []Candidate
	for _, f := range flags {
		candidates = append(candidates, Candidate{"--" + f.Name, f.Summary})
	}
	return candidates
}

func choices(texts ...string) []Candidate {
	var candidates []Candidate
	for _, t := range texts {
		candidates = append(candidates, Candidate{Text: t})
	}
	return candidates
}

func prefixed(prefix string, candidates []Candidate) []Candidate {
	var kept []Candidate
	for _, c := range candidates {
		if strings.HasPrefix(normal(c.Text), normal(prefix)) {
			kept = append(kept, c)
		}
	}
	return kept
}

// CompletePath offers the files and folders that start with word.
func CompletePath(_ context.Context, call *Call, word string) []Candidate {
	if word == "~" {
		return []Candidate{{"~/", "home folder"}}
	}
	folder, prefix := filepath.Split(word)
	dir := call.Path(folder)
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has nothing to offer
	var candidates []Candidate
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if call.Outside && folder == "" && (name[0] == '-' || name[0] == '~') {
			name = "./" + name
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			candidates = append(candidates, Candidate{folder + name + "/", "folder"})
		} else if err == nil {
			candidates = append(candidates, Candidate{folder + name, text.Size(info.Size())})
		}
		if len(candidates) == maxCandidates {
			break
		}
	}
	return candidates
}
