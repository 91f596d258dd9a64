// Package conversation is cantrip's data model: what was asked, what was
// answered, and what code ran. It needs only the standard library.
//
// The JSON form of these types is the form used in journals, in --json events
// and in the plugin protocol. No name in it will change. Later releases may add
// fields, kinds of entry, and values of [Author], [CutReason], [OutputKind] and
// [Status], so write struct literals with keys, and allow for what you do not know.
package conversation

import (
	"slices"
	"time"
)

// A Conversation is a tree of entries with one live branch.
type Conversation struct {
	ID string `json:"id"`
	// Title is the conversation's first words, unless it was given another.
	Title   string    `json:"title"`
	Created time.Time `json:"created,omitzero"`
	// Directory is the working directory in which the conversation began.
	Directory string `json:"directory,omitempty"`
	// Origin is set when the conversation was forked or imported.
	Origin *Origin `json:"origin,omitempty"`
	// Entries holds every entry, parents before their children. Exporters and
	// plugin commands are given the live branch alone.
	Entries []Entry `json:"entries"`
	// Head is the ID of the live branch's last entry, or empty if it has none.
	Head string `json:"head,omitempty"`
}

// An Origin says where a conversation came from.
type Origin struct {
	// Source is [OriginFork] or the name of an import format, such as "chatgpt".
	Source string `json:"source"`
	// ID identifies the conversation within its source. For a fork, it is the
	// ID of the conversation that was forked.
	ID string `json:"id,omitempty"`
}

// OriginFork is the Source field of a fork's [Origin].
const OriginFork = "fork"

// Branch returns the live branch, oldest entry first. The slice is new, but its
// entries point to the same content as those in c.
func (c *Conversation) Branch() []Entry {
	// Parents precede children, so one backward pass finds the whole chain.
	branch := make([]Entry, 0, len(c.Entries))
	want := c.Head
	for i := len(c.Entries) - 1; i >= 0 && want != ""; i-- {
		if c.Entries[i].ID == want {
			branch = append(branch, c.Entries[i])
			want = c.Entries[i].Parent
		}
	}
	slices.Reverse(branch)
	return branch
}

// Updated returns the time of the newest entry, or Created if that is later.
func (c *Conversation) Updated() time.Time {
	latest := c.Created
	for i := range c.Entries {
		if t := c.Entries[i].Time; t.After(latest) {
			latest = t
		}
	}
	return latest
}

// Turns splits a branch into turns. A turn starts at a prompt, or at code that
// the user ran, and lasts until the next one. In an imported conversation the
// first may start with the model speaking. Entries before the first message
// are left out. The turns are parts of branch, not copies.
func Turns(branch []Entry) [][]Entry {
	var turns [][]Entry
	start := -1
	for i := range branch {
		e := &branch[i]
		if opens := e.OpensTurn() || start < 0 && e.IsMessage(); !opens {
			continue
		}
		if start >= 0 {
			turns = append(turns, branch[start:i:i])
		}
		start = i
	}
	if start >= 0 {
		turns = append(turns, slices.Clip(branch[start:]))
	}
	return turns
}
