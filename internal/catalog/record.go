package catalog

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// A record is what the index knows of one file in the store's folder. It does
// not change once it is in a listing.
type record struct {
	row   int64
	name  string
	stamp stamp
	// size and sum describe the file's bytes, to tell an append from an edit.
	size int64
	sum  uint32
	// fault is what the user was told about the file, if anything.
	fault string
	// searchable says that the index has its words.
	searchable bool

	// id is empty if the file is not a conversation.
	id, title, foldedTitle, directory string
	created, updated                  time.Time
	turns                             int
	origin                            conversation.Origin
}

func (r *record) imported() bool {
	return r.origin.Source != "" && r.origin.Source != conversation.OriginFork
}

func (r *record) texts() [8]*string {
	return [...]*string{&r.name, &r.fault, &r.id, &r.title, &r.foldedTitle, &r.directory, &r.origin.Source, &r.origin.ID}
}

// encode packs a record into one value: a length, a checksum, numbers, then
// texts. Every answer reads all the records, and fetching them as columns and
// rows takes several times as long as the rest of its work.
func (r *record) encode() []byte {
	numbers := []int64{r.row, int64(r.stamp), r.size, int64(r.sum), int64(r.turns), 0}
	if r.searchable {
		numbers[5] = 1
	}
	for _, t := range []time.Time{r.created, r.updated} {
		_, offset := t.Zone()
		numbers = append(numbers, t.Unix(), int64(t.Nanosecond()), int64(offset))
	}
	data := make([]byte, 8, 512)
	for _, n := range numbers {
		data = binary.AppendVarint(data, n)
	}
	for _, s := range r.texts() {
		data = append(binary.AppendVarint(data, int64(len(*s))), *s...)
	}
	binary.LittleEndian.PutUint32(data, uint32(len(data)))
	binary.LittleEndian.PutUint32(data[4:], crc32.ChecksumIEEE(data[8:]))
	return data
}

// decodeRecords unpacks count records that were joined end to end. Their texts are parts of whole.
func decodeRecords(whole string, count int, scratch *[]byte) ([]record, error) {
	*scratch = append((*scratch)[:0], whole...)
	data, records, at := *scratch, make([]record, count), 0
	number := func() int64 {
		n, width := binary.Varint(data[at:])
		at += width
		return n
	}
	moment := func() time.Time {
		t := time.Unix(number(), number())
		if offset := number(); offset != 0 {
			return t.In(time.FixedZone("", int(offset)))
		}
		return t.UTC()
	}
	for i := range records {
		rest := data[at:]
		if len(rest) < 8 {
			return nil, errDamaged
		}
		size := int(binary.LittleEndian.Uint32(rest))
		if size <= 8 || size > len(rest) || crc32.ChecksumIEEE(rest[8:size]) != binary.LittleEndian.Uint32(rest[4:]) {
			return nil, errDamaged
		}
		at += 8
		r := &records[i]
		r.row, r.stamp, r.size, r.sum = number(), stamp(number()), number(), uint32(number())
		r.turns, r.searchable = int(number()), number() == 1
		r.created, r.updated = moment(), moment()
		for _, s := range r.texts() {
			n := int(number())
			*s, at = whole[at:at+n], at+n
		}
	}
	return records, nil
}

// A listing is every record of one state of the index.
type listing struct {
	// generation is a random number that names the state, or 0 for none.
	generation int64
	// checked is when the index was last known to match the folder, or zero if never.
	checked time.Time
	records []*record
	// byName is nil until index is called. During a batch, it is ahead of records.
	byName map[string]*record
	// sorted caches entries.
	sorted []entry
}

// An entry is a conversation as it is listed.
type entry struct {
	*record
	// listedID is its ID, with a suffix if another file has the better claim to that.
	listedID string
}

// entries returns the conversations, newest first. The caller must not change them.
func (l *listing) entries() []entry {
	if l.sorted == nil {
		l.sorted = arrange(l.records)
	}
	return l.sorted
}

// index fills in byName, which only a change has need of.
func (l *listing) index() {
	if l.byName == nil {
		l.byName = make(map[string]*record, len(l.records))
		for _, r := range l.records {
			l.byName[r.name] = r
		}
	}
}

func (l *listing) sum() (sum stamp) {
	for _, r := range l.records {
		sum += r.stamp
	}
	return sum
}

// seal returns the sum of the stamps if a search can do without the listing,
// and else zero. It cannot when words are missing, or an ID is shared.
func (l *listing) seal() stamp {
	if slices.ContainsFunc(l.entries(), func(e entry) bool { return !e.searchable || e.listedID != e.id }) {
		return 0
	}
	return l.sum()
}

// arrange lists the records that are conversations. It is quickest if they come oldest first.
func arrange(records []*record) []entry {
	entries := make([]entry, 0, len(records))
	for _, r := range slices.Backward(records) {
		if r.id != "" {
			entries = append(entries, entry{r, r.id})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := b.updated.Compare(a.updated); order != 0 {
			return order
		}
		return strings.Compare(a.name, b.name)
	})
	owners := make(map[string]int, len(entries))
	for i, e := range entries {
		loser, shared := owners[e.id]
		if !shared || compareClaims(e.record, entries[loser].record) < 0 {
			owners[e.id] = i
		} else {
			loser = i
		}
		if shared {
			// The suffix comes from the name, so it stays the same as other copies come and go.
			entries[loser].listedID += fmt.Sprintf("~%08x", crc32.ChecksumIEEE([]byte(entries[loser].name)))
		}
	}
	return entries
}

// compareClaims puts first, of two files with one ID, the one that cantrip named.
func compareClaims(a, b *record) int {
	renamed := func(r *record) int {
		if strings.HasSuffix(r.name, "-"+r.id+store.JournalSuffix) {
			return 0
		}
		return 1
	}
	return cmp.Or(renamed(a)-renamed(b), len(a.name)-len(b.name), strings.Compare(a.name, b.name))
}
