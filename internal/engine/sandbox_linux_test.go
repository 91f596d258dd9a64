package engine

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cantrip/cantrip/internal/config"
	"github.com/cantrip/cantrip/internal/wording"
)

func TestSandboxReadsLongOutput(t *testing.T) {
	t.Parallel()
	o := Options{
		Settings: config.Settings{Sandbox: true}, Environ: []string{"PATH=" + os.Getenv("PATH")},
		Directory: t.TempDir(), HistoryPath: t.TempDir(),
	}
	shell := func(e *Engine, code string) string {
		t.Helper()
		run, err := e.Run(t.Context(), "shell", code)
		if err != nil {
			t.Fatal(err)
		}
		return wording.Result(&run, e.output(&run, shortOutput))
	}
	// read counts lines at the path that the model is told, which it returns.
	read := func(e *Engine) string {
		t.Helper()
		told := e.output(e.Turns()[0][0].Run, shortOutput)
		path := regexp.MustCompile(`It is in the file (.*)\]`).FindStringSubmatch(told)[1]
		if got := shell(e, "(: >"+path+") 2>/dev/null; grep -c . "+path); got != "200000" {
			t.Errorf("%s: %s", path, got)
		}
		return path
	}

	first := New(o)
	shell(first, "seq 1 200000")
	read(first)
	journal := first.Journal().Path()
	if got := shell(first, "cat "+journal); !strings.Contains(got, "Permission denied") {
		t.Errorf("the journal: %s", got)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	second := New(o)
	defer second.Close()
	if err := second.Resume(journal); err != nil {
		t.Fatal(err)
	}
	path := read(second)
	second.Reset()
	if got := shell(second, "cat "+path); !strings.Contains(got, "No such file") {
		t.Errorf("an earlier conversation's output: %.80s", got)
	}
}

func TestSandboxRunsNothingIfRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	e := New(Options{
		Settings: config.Settings{Sandbox: true}, Environ: []string{"PATH=" + os.Getenv("PATH")},
		Directory: dir, HistoryPath: filepath.Join(dir, "chats"),
	})
	defer e.Close()
	if run, err := e.Run(t.Context(), "shell", "true"); run.Status.Started() || err == nil || !strings.Contains(err.Error(), "cannot use the sandbox") {
		t.Errorf("%s, %v", run.Status, err)
	}
}
