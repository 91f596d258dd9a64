package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/cantrip/cantrip/internal/importer"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

func importCommands() []Command {
	return []Command{{
		Name:    "import",
		Group:   GroupSaved,
		Summary: "Bring in conversations from other tools",
		Details: "PATH is a file, a folder or an export's zip, from Open Interpreter, nGPT, ChatGPT, Claude.ai, Jupyter or another cantrip, " +
			"or OpenAI messages as an array or JSON Lines. With no PATH it looks in Open Interpreter's and nGPT's folders. " +
			"Importing again adds only what is new. No source is changed, and no code runs.",
		Argument: Argument{Name: "PATH...", Shape: Words, Complete: CompletePath},
		Run:      importPaths,
	}, {
		Name:     "load_message",
		Group:    GroupSaved,
		Summary:  "Start a new conversation from a file of messages",
		Details:  "It reads one conversation in any format that %import does, by default from " + messagesFile + ". None of the code in it runs.",
		Argument: Argument{Name: "PATH", Complete: CompletePath},
		Run:      loadMessage,
	}}
}

func importPaths(ctx context.Context, call *Call) error {
	if call.Engine.Store().Private() {
		return errors.New("history is off, so an import would not be kept; start cantrip with history on, or open one file with %load_message")
	}
	var paths []string
	for _, typed := range call.Args {
		paths = append(paths, call.Path(typed))
	}
	if len(paths) == 0 {
		if paths = importer.Folders(call.Paths.Home, os.Getenv); len(paths) == 0 {
			return errors.New("found no folder of Open Interpreter's or nGPT's; name a file, a folder or a zip")
		}
		for _, path := range paths {
			call.Out.Hint("Looking in " + path)
		}
	}
	report, err := importer.Import(ctx, paths, importer.Options{
		Store: call.Engine.Store(), Catalog: call.Catalog, Current: call.Engine.Journal(),
		Progress: func(done, total int64) { call.Out.Progress("Importing", done, total) },
		Warn:     func(warning string) { call.Out.Notice(text.Line(warning)) },
	})
	call.printf("Imported %d, extended %d, skipped %d, failed %d\n", report.Imported, report.Extended, report.Skipped.Count, report.Failed.Count)
	for _, reason := range report.Skipped.Reasons {
		call.printf("  Skipped %d: %s\n", reason.Count, reason.Text+examples(reason))
	}
	for _, reason := range report.Failed.Reasons {
		for _, name := range reason.Names {
			call.Out.Notice(text.Line("Failed: " + name + ": " + reason.Text))
		}
		if more := reason.Count - len(reason.Names); more > 0 {
			call.Out.Notice(fmt.Sprintf("Failed: %d more for the same reason", more))
		}
	}
	switch {
	case err != nil:
		return err
	case report.Failed.Count > 0:
		return fmt.Errorf("%d could not be imported; importing again adds only what is missing", report.Failed.Count)
	case report.Found == 0 && len(call.Args) > 0:
		return errors.New("found no conversation there; %help import lists the formats")
	}
	return nil
}

// examples names the first few things that were skipped for a reason.
func examples(reason *importer.Reason) string {
	var names []string
	for _, name := range reason.Names[:min(len(reason.Names), 3)] {
		names = append(names, text.Line(filepath.Base(name)))
	}
	if reason.Count > len(names) {
		names = append(names, "...")
	}
	return " (" + strings.Join(names, "; ") + ")"
}

func loadMessage(_ context.Context, call *Call) error {
	path := call.Path(cmp.Or(call.Arg(), messagesFile))
	f, info, err := open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var loaded *conversation.Conversation
	source := importer.Source{Name: path, Modified: info.ModTime(), Folder: importer.NewFolder(os.DirFS(filepath.Dir(path)))}
	err = importer.Read(f, source, func(c *conversation.Conversation) error {
		if loaded != nil {
			return errors.New("it holds more than one conversation; %import takes them all")
		}
		loaded = c
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot load %s: %w", path, err)
	} else if loaded == nil {
		return fmt.Errorf("%s holds no messages", path)
	}
	// A loaded conversation is new work, so it sorts as such and is no import.
	loaded.Created, loaded.Origin = time.Time{}, nil
	call.Engine.Load(loaded)
	call.recap("Started")
	call.printf("Loaded %s from %s\n", text.Count(len(conversation.Turns(loaded.Branch())), "turn"), path)
	return nil
}

// open opens a file that the user named for reading.
func open(path string) (*os.File, os.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, nil, fmt.Errorf("there is no file %s; check the path (Tab completes it)", path)
	case err == nil && info.IsDir():
		return nil, nil, fmt.Errorf("%s is a folder; name a file in it", path)
	}
	// Without O_NONBLOCK, a named pipe that nobody writes to would hang the shell.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return f, info, err
}
