package store

import (
	"slices"

	"github.com/cantrip/cantrip/sdk/conversation"
)

// MoveHead makes the branch that ends at an entry the live one. No entry is lost.
func (j *Journal) MoveHead(id string) {
	j.claim()
	j.change(change{Head: &id})
	j.save()
}

// change records a head move or a rename in memory.
func (j *Journal) change(c change) {
	c.Time = now()
	j.apply(c)
	j.lines = append(j.lines, encode(c))
}

// Ahead returns the turn that was last taken back from the head, if there is one.
func (j *Journal) Ahead() []conversation.Entry {
	newest := map[string]int{}
	for i := range j.Entries {
		newest[j.Entries[i].Parent] = i
	}
	var path []conversation.Entry
	for i, ok := newest[j.Head]; ok; i, ok = newest[j.Entries[i].ID] {
		path = append(path, j.Entries[i])
	}
	if turns := conversation.Turns(path); len(turns) > 0 {
		return turns[0]
	}
	return nil
}

// Rename gives the conversation a title. Unlike an append it never forks: it
// fails if another writer has the journal.
func (j *Journal) Rename(title string) error {
	if err := j.own(); err != nil {
		return err
	}
	j.change(change{Title: &title})
	j.save()
	return nil
}

// own takes the lock, for a change that only makes sense on this very journal.
func (j *Journal) own() error {
	j.begin()
	switch {
	case j.store.private || j.seen == nil:
		return nil
	case j.file == nil:
		return j.lock()
	case !j.inPlace():
		return errChanged
	}
	return nil
}

// Fork saves the branch that ends at an entry as a new conversation, which
// needs nothing of this one.
func (j *Journal) Fork(head string) *Journal {
	branch := (&conversation.Conversation{Entries: j.Entries, Head: head}).Branch()
	wanted := make(map[string]conversation.Entry, len(branch))
	for _, e := range branch {
		wanted[e.ID] = e
	}
	fork := &Journal{store: j.store, filesFrom: slices.Clone(j.filesFrom)}
	fork.ID, fork.Directory, fork.lines = j.ID, j.Directory, [][]byte{j.lines[0]}
	for _, line := range j.lines[1:] {
		r, _ := readLine(line)
		if e, ok := wanted[r.ID]; ok {
			delete(wanted, e.ID)
			if r.Parent != e.Parent { // its own was lost to damage
				line = withFields(line, map[string]any{"parent": e.Parent})
			}
			fork.add(e)
			fork.lines = append(fork.lines, line)
		}
	}
	fork.Title = j.Title
	fork.becomeFork()
	fork.save()
	return fork
}
