package plugins

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cantrip/cantrip/internal/plugintrial"
	"github.com/cantrip/cantrip/sdk/plugin"
)

const (
	filePrefix = "cantrip-"
	// maxDescribing is how many plugins are asked at once what they offer.
	maxDescribing = 8
)

// An installed is a plugin that the host has found.
type installed struct {
	name string
	path string   // empty for a bundled plugin
	argv []string // nil if its name rules it out
	description
	fault string
}

func (p *installed) launchable() bool { return p.argv != nil }
func (p *installed) isBundled() bool  { return p.path == "" }

// normal returns the one spelling of a name in which _ and - are the same.
func normal(name string) string { return strings.ReplaceAll(name, "-", "_") }

func validName(name string) bool { return plugintrial.Validate(plugin.Info{Name: normal(name)}) == nil }

// scan returns every plugin, and launches none. It returns the bundled ones even with an error.
func (h *Host) scan() ([]*installed, error) {
	found := h.findBundled()
	files, err := os.ReadDir(h.options.Directory)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	for _, file := range files {
		name, ok := strings.CutPrefix(file.Name(), filePrefix)
		if !ok {
			continue
		}
		p := &installed{name: normal(name), path: filepath.Join(h.options.Directory, file.Name())}
		switch {
		case !validName(p.name):
			p.fault = "is not named cantrip-NAME, in lower-case letters, digits and dashes with no extension; rename it"
		case slices.ContainsFunc(found, func(other *installed) bool { return other.name == p.name }):
			p.fault = "has the name of another plugin; rename it"
		default:
			// Absolute, so that PATH is never searched.
			path, _ := filepath.Abs(p.path)
			p.argv = []string{path}
		}
		found = append(found, p)
	}
	return found, err
}

// named returns the plugin that a name leads to, or nil.
func (h *Host) named(name string) *installed {
	found, _ := h.scan() // %plugins reports an unreadable folder
	if i := slices.IndexFunc(found, func(p *installed) bool { return p.name == normal(name) }); i >= 0 {
		return found[i]
	}
	return nil
}

// find is scan with descriptions. With retry, it gives those that failed before another try.
func (h *Host) find(ctx context.Context, retry bool) ([]*installed, error) {
	found, err := h.scan()
	var wg sync.WaitGroup
	slots := make(chan struct{}, maxDescribing)
	for _, p := range found {
		if p.launchable() && !p.isBundled() {
			wg.Go(func() {
				slots <- struct{}{}
				defer func() { <-slots }()
				h.describe(ctx, p, retry)
			})
		}
	}
	wg.Wait()
	return found, err
}
