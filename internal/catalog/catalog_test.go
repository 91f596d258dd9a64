package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// A world is a store, a cache, and what their catalogs have said.
type world struct {
	*testing.T
	dir, cache string
	store      *store.Store
	said       []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	// The cache's name has all that is special in an SQLite URI.
	w := &world{T: t, dir: t.TempDir(), cache: filepath.Join(t.TempDir(), "a b?c#d%41")}
	w.store = store.New(store.Options{Directory: w.dir})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(want, got any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("-want +got:\n%s", diff)
	}
}

// open returns a catalog as a new process would have it.
func (w *world) open() *Catalog { return w.over(w.store) }

func (w *world) private() *Catalog {
	return w.over(store.New(store.Options{Directory: w.dir, Private: true}))
}

func (w *world) over(s *store.Store) *Catalog {
	c := New(s, Options{Cache: w.cache, Warn: func(s string) { w.said = append(w.said, s) }})
	c.longBuild = time.Hour // however busy the machine is
	w.Cleanup(func() { w.must(c.Close()) })
	return c
}

// heard checks that each notice since the last call holds its fragment.
func (w *world) heard(fragments ...string) {
	w.Helper()
	ok := len(w.said) == len(fragments)
	for i := 0; ok && i < len(fragments); i++ {
		ok = strings.Contains(w.said[i], fragments[i])
	}
	if !ok {
		w.Errorf("heard %q, want %q", w.said, fragments)
	}
	w.said = nil
}

func prompt(s string) conversation.Entry {
	return conversation.Entry{Prompt: &conversation.Prompt{Text: s}}
}

func reply(s string) conversation.Entry {
	return conversation.Entry{Reply: &conversation.Reply{Text: s}}
}

// save has a conversation as cantrip does.
func (w *world) save(title string, rest ...conversation.Entry) *store.Journal {
	j := w.store.Create("/work")
	j.Append(append([]conversation.Entry{prompt(title)}, rest...)...)
	w.must(j.Close())
	return j
}

// write puts a journal from a day in January 2020 in the folder by hand.
func (w *world) write(id, title string, day int, header string) string {
	when := time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
	return w.put("chat-"+id+".jsonl", `{"cantrip":1,"id":"`+id+`","created":"`+when+`"`+header+"}\n"+
		`{"id":"p","prompt":{"text":"`+title+`"}}`+"\n")
}

func (w *world) put(name, content string) string {
	path := filepath.Join(w.dir, name)
	w.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (w *world) content(path string) string {
	data, err := os.ReadFile(path)
	w.must(err)
	return string(data)
}

func titles(items []Item) (all []string) {
	for _, item := range items {
		all = append(all, item.Title)
	}
	return all
}

func (w *world) list(c *Catalog) []string {
	w.Helper()
	items, err := c.List(w.Context())
	w.must(err)
	return titles(items)
}

func (w *world) search(c *Catalog, query string) (found []string) {
	w.Helper()
	hits, err := c.Search(w.Context(), query, 0)
	w.must(err)
	for _, hit := range hits {
		found = append(found, hit.Title)
	}
	return found
}

func TestItemsSurviveTheIndex(t *testing.T) {
	w := newWorld(t)
	path := w.put("x.jsonl", `{"cantrip":1,"id":"abc","created":"1500-03-04T05:06:07.5+05:30","directory":"/a","origin":{"source":"chatgpt","id":"7"}}
{"id":"p","time":"2021-01-01T00:00:00Z","prompt":{"text":"Ünï"}}
`)
	want := Item{
		ID: "abc", JournalID: "abc", Title: "Ünï", Turns: 1, Directory: "/a", Path: path, Origin: &conversation.Origin{Source: "chatgpt", ID: "7"},
		Created: time.Date(1500, 3, 4, 5, 6, 7, 5e8, time.FixedZone("", 19800)), Updated: time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	w.write("other", "elsewhere", 1, `,"directory":"/b"`)
	for range 2 {
		item, _, err := w.open().Latest(t.Context(), "")
		w.must(err)
		w.equal(want, item)
	}
	for directory, title := range map[string]string{"/b": "elsewhere", "/c": ""} {
		item, found, err := w.open().Latest(t.Context(), directory)
		w.must(err)
		w.equal([]any{title, title != ""}, []any{item.Title, found})
	}
}

func TestFind(t *testing.T) {
	w := newWorld(t)
	w.write("sqlaaaaaaa", "Résumé tips", 1, "")
	w.write("bbbmapbbbb", "Straße map", 2, "")
	w.write("ccccc2345c", "SQL joins", 3, "")
	w.write("ddddd2345d", "Résumé", 4, "")
	w.write("eeeeeeeeee", "about bbbmapb", 5, "")
	c := w.open()
	for name, want := range map[string]string{
		"SQLAAAAAAA": "sqlaaaaaaa", "resume": "ddddd2345d", "RE\u0301SUME  T": "sqlaaaaaaa", "strasse": "bbbmapbbbb",
		"sql": "ccccc2345c", "sqla": "sqlaaaaaaa", "ddd": "ddddd2345d", "45c": "ccccc2345c", "chat-eeeeeeeeee.jsonl": "eeeeeeeeee",
		"resu": "fits 2 conversations", "2345": "ccccc2345c  2020-01-0", "bbbmapb": "fits 2", "zzz": "no saved", " ": "no saved",
	} {
		item, err := c.Find(t.Context(), name)
		if item.ID != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("Find(%q) = %q, %v; want %q", name, item.ID, err, want)
		}
	}
}

func TestCopiesStayReachable(t *testing.T) {
	w := newWorld(t)
	original := w.write("abcdefghij", "twice", 1, "")
	w.put("a.jsonl", w.content(original))
	w.put("z copy.jsonl", w.content(original))
	items, err := w.open().List(t.Context())
	w.must(err)
	w.equal(3, len(items))
	for _, item := range items {
		found, err := w.open().Find(t.Context(), item.ID)
		w.must(err)
		w.equal(item.Path, found.Path)
		w.equal(item.Path == original, item.ID == "abcdefghij")
		w.equal("abcdefghij", item.JournalID)
	}
	for range 2 {
		hits, err := w.open().Search(t.Context(), "twice", 0)
		w.must(err)
		w.equal(3, len(hits))
		for _, hit := range hits {
			w.equal(hit.Path == original, hit.ID == "abcdefghij")
		}
	}
}

func TestOrigins(t *testing.T) {
	w := newWorld(t)
	from := func(source, id string) string { return `,"origin":{"source":"` + source + `","id":"` + id + `"}` }
	w.write("a", "root", 5, from("claude", "1"))
	w.write("b", "child", 4, from("fork", "a"))
	w.write("c", "grandchild", 3, from("fork", "b"))
	w.write("d", "unrelated", 2, from("chatgpt", "a"))
	w.write("e", "loop", 1, from("fork", "e"))
	c := w.open()
	imported, err := c.Imported(t.Context())
	w.must(err)
	w.equal(2, len(imported))
	w.equal("root", imported[conversation.Origin{Source: "claude", ID: "1"}].Title)
}

func TestSuggest(t *testing.T) {
	w := newWorld(t)
	gone := w.write("aaa", "Café one", 1, "")
	w.write("bbb", "cafe two", 2, "")
	w.put("stray.jsonl", "[]")
	c := w.open()
	suggest := func(part string, limit int) []string { return titles(c.Suggest(t.Context(), part, limit)) }
	w.equal([]string{"cafe two", "Café one"}, suggest("CAFE", 5))
	w.equal([]string{"cafe two"}, suggest("", 1))
	w.equal([]string{"Café one"}, suggest("aa", 5))
	w.equal(0, len(w.cached()))
	w.heard()

	w.list(w.open())
	w.heard("stray.jsonl")
	w.must(os.Remove(gone))
	w.equal([]string{"cafe two"}, suggest("caf", 5))
	w.write("bbb", "cafe renamed", 2, "")
	w.write("ccc", "cafe three", 3, "")
	w.equal([]string{"cafe three", "cafe renamed"}, suggest("caf", 5))
	w.heard()
}
