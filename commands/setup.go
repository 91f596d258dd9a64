package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cantrip/cantrip/internal/config"
	"github.com/cantrip/cantrip/internal/text"
)

// otherServer is the answer for a server that has no preset.
const otherServer = "other"

func setupCommand() Command {
	return Command{
		Name:    "setup",
		Group:   GroupModel,
		Summary: "Connect a model, and save the choice",
		Details: "It asks a few questions, sends the model one short prompt, and writes the config file. It never asks for a key: that stays in the environment.",
		Run: func(ctx context.Context, call *Call) error {
			if call.Dialog == nil {
				return Usagef("%%setup asks questions, and there is no terminal; set model in %s, or pass -m, as in -m ollama/qwen3", call.Paths.ConfigFile)
			}
			err := (&setup{Call: call}).run(ctx)
			if errors.Is(err, io.EOF) {
				call.printf("Nothing was saved.\n")
				return nil
			}
			return err
		},
	}
}

// A setup gathers a model and its server. It ends with io.EOF if the user gives up.
type setup struct {
	*Call
	chosen config.Settings
	// prefix names the preset, if there is one.
	prefix string
}

func (s *setup) run(ctx context.Context) error {
	if err := s.askServer(ctx); err != nil {
		return err
	}
	if err := s.askModel(ctx); err != nil {
		return err
	}
	s.printf("Trying it...\n")
	if err := s.Engine.Try(ctx, s.chosen); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		s.Out.Notice("That does not work yet: " + err.Error() + ".")
		if yes, err := s.confirm(ctx, "Save it anyway?", nil); !yes || err != nil {
			return cmp.Or(err, io.EOF)
		}
	} else {
		s.printf("It works.\n")
	}
	// The choice holds for this session even if the file cannot be written.
	s.Engine.Settings.UseServer(s.chosen)
	if err := config.SaveServer(s.Paths.ConfigFile, s.chosen); err != nil {
		return err
	}
	s.printf("Saved in %s.\n", s.Paths.ConfigFile)
	if names := config.Overrides(s.Engine.Getenv); len(names) > 0 {
		s.Out.Notice("The environment outranks the file: unset " + strings.Join(names, " and ") + " before you next start cantrip.")
	}
	return nil
}

// ask repeats a question until accept takes the answer.
func (s *setup) ask(ctx context.Context, question, usual string, accept func(string) error) error {
	if usual != "" {
		question += " [" + usual + "]"
	}
	for {
		answer, err := s.Dialog.AskValue(ctx, question+": ")
		if err != nil {
			return err
		}
		if answer = cmp.Or(strings.TrimSpace(answer), usual); answer == "" {
			s.Out.Notice("Type an answer, or Ctrl-D to give up.")
		} else if s.Engine.Mask(answer) != answer {
			s.Out.Notice("That holds one of your keys, which must stay in the environment.")
		} else if err := accept(answer); err != nil {
			s.Out.Error(err)
		} else {
			return nil
		}
	}
}

// numbered returns the item that an answer picks by its number, or else the answer.
func numbered(answer string, items []string) string {
	if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(items) {
		return items[n-1]
	}
	return answer
}

func (s *setup) askServer(ctx context.Context) error {
	var names []string
	for i, p := range config.Presets() {
		note := "on this machine"
		if p.Hosted() && s.Engine.Getenv(p.KeyVariable) != "" {
			note = p.KeyVariable + " is set"
		} else if p.Hosted() {
			note = "needs " + p.KeyVariable
		}
		names = append(names, p.Name)
		s.printf("%3d  %-13s %s\n", i+1, p.Title, note)
	}
	names = append(names, otherServer)
	s.printf("%3d  %-13s %s\n", len(names), "Other", "any server that speaks OpenAI's API")

	current, _ := s.Engine.Choice()
	var preset config.Preset
	err := s.ask(ctx, "Provider", current.Preset.Name, func(answer string) error {
		answer = numbered(strings.ToLower(answer), names)
		c, ok := config.ParseModel(strings.ReplaceAll(answer, " ", ""))
		preset = c.Preset
		if !ok && answer != otherServer {
			return fmt.Errorf("that is not on the list; type a number from 1 to %d", len(names))
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case preset.Name == "":
		return s.askAddress(ctx)
	case preset.Name == config.Azure:
		return s.ask(ctx, "Resource, as in RESOURCE.openai.azure.com", "", func(answer string) error {
			s.prefix = config.Azure + "/" + answer + "/"
			return nil
		})
	}
	s.prefix = preset.Name + "/"
	return nil
}

func (s *setup) askAddress(ctx context.Context) error {
	if err := s.ask(ctx, "Base URL", "", func(answer string) error { return s.chosen.Set("base_url", answer) }); err != nil {
		return err
	}
	usual := s.chosen.KeyVariable(s.Engine.Getenv)
	return s.ask(ctx, "Variable that holds its key, if any (not the key)", usual, func(answer string) error {
		if answer == usual {
			return nil
		}
		return s.chosen.Set("api_key_env", answer)
	})
}

func (s *setup) askModel(ctx context.Context) error {
	const mostShown = 12
	s.chosen.Model = s.prefix
	c, _ := config.ParseModel(s.prefix)
	names, _ := s.Engine.Models(ctx, s.chosen, 0) // if it matters, trying the model says why
	shown := names[:min(len(names), mostShown)]
	for i, name := range shown {
		s.printf("%3d  %s\n", i+1, name)
	}
	if len(names) > len(shown) {
		s.printf("     and %s\n", text.Count(len(names)-len(shown), "other"))
	}
	question, usual := "Model", c.Preset.Model
	if len(names) > 0 && !slices.Contains(names, usual) {
		usual = names[0]
	}
	if c.Preset.Name == config.Azure {
		question = "Deployment"
	}
	return s.ask(ctx, question, usual, func(answer string) error { return s.chosen.Set("model", s.prefix+numbered(answer, shown)) })
}
