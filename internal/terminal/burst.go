package terminal

import (
	"bytes"
	"context"
	"slices"
	"time"
)

// burstGap is longer than the pauses within a paste, and shorter than those between keys.
const burstGap = 10 * time.Millisecond

// markBurst makes a paste of several lines that have arrived together, so that
// none of them is taken for a command. A last Enter stays a key.
func (in *input) markBurst(ctx context.Context) {
	in.mu.Lock()
	lines := !hasKeys(in.queue) && bytes.ContainsAny(in.queue, "\r\n")
	in.mu.Unlock()
	if !lines {
		return
	}
	for {
		if still, err := in.fill(ctx, burstGap); still || err != nil || ctx.Err() != nil { // the next read reports an error
			break
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	body := bytes.TrimRight(in.queue, "\r\n")
	if bytes.ContainsAny(body, "\r\n") && !hasKeys(in.queue) {
		in.queue = slices.Concat([]byte(pasteStart), body, []byte(pasteEnd), in.queue[len(body):])
	}
}

// hasKeys reports whether p holds a control character that text does not.
func hasKeys(p []byte) bool {
	return slices.ContainsFunc(p, func(b byte) bool { return b < ' ' && b != '\t' && b != '\r' && b != '\n' || b == 0x7f })
}
