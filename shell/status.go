package shell

import (
	"context"
	"errors"

	"github.com/cantrip/cantrip/commands"
	"github.com/cantrip/cantrip/internal/config"
	"github.com/cantrip/cantrip/internal/engine"
)

// Status returns the exit status for how some work ended.
func Status(err error) int {
	var (
		usage *commands.UsageError
		flag  *config.FlagError
	)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return 130
	case errors.As(err, &usage), errors.As(err, &flag):
		return 2
	case errors.Is(err, engine.ErrNeedsApproval):
		return 3
	}
	return 1
}
