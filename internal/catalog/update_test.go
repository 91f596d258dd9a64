package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cantrip/cantrip/internal/store"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// cached returns the content of each file in the cache folder.
func (w *world) cached() map[string]string {
	files, _ := os.ReadDir(w.cache)
	all := map[string]string{}
	for _, f := range files {
		all[f.Name()] = w.content(filepath.Join(w.cache, f.Name()))
	}
	return all
}

func (w *world) caches(s string) bool {
	for _, content := range w.cached() {
		if strings.Contains(content, s) {
			return true
		}
	}
	return false
}

func TestOnlyChangesByHandAreTold(t *testing.T) {
	w := newWorld(t)
	own := w.save("own")
	edited, removed := w.write("a", "before", 1, ""), w.write("b", "removed", 2, "")
	c := w.open()
	w.search(c, "own")
	w.heard()

	own.Append(reply("appended"))
	w.must(own.Close())
	w.save("fresh")
	w.must(w.store.Adopt(&conversation.Conversation{
		Created: time.Unix(0, 0), Origin: &conversation.Origin{Source: "claude"}, Title: "imported",
	}).Close())
	w.equal(5, len(w.list(c)))
	w.equal([]string{"own"}, w.search(w.open(), "appended"))
	w.heard()

	// The same length and the same time of modification.
	info, err := os.Stat(edited)
	w.must(err)
	w.write("a", "behind", 1, "")
	w.must(os.Chtimes(edited, info.ModTime(), info.ModTime()))
	w.must(os.Remove(removed))
	w.write("c", "restored", 3, "")
	for query, want := range map[string]int{"behind": 1, "restored": 1, "before": 0, "removed": 0} {
		w.equal(want, len(w.search(c, query)))
	}
	w.heard("1 conversation added, 1 conversation changed, 1 conversation removed")

	for name := range w.cached() {
		info, err := os.Stat(filepath.Join(w.cache, name))
		w.must(err)
		w.equal(os.FileMode(0o600), info.Mode())
	}
}

func TestBrokenIndexIsRebuilt(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(*world, string) {
		return func(w *world, path string) { w.must(os.WriteFile(path, change([]byte(w.content(path))), 0o600)) }
	}
	exec := func(statement string) func(*world, string) {
		return func(w *world, path string) {
			x, err := openIndex(fileSource(path, "rw", 0))
			w.must(err)
			_, err = x.db.Exec(statement)
			w.must(errors.Join(err, x.close()))
		}
	}
	for name, tc := range map[string]struct {
		harm   func(*world, string)
		notice string
	}{
		"missing":    {func(w *world, _ string) { w.must(os.RemoveAll(w.cache)) }, "Built an index of 1 conversation, as there was none."},
		"garbage":    {rewrite(func([]byte) []byte { return bytes.Repeat([]byte("junk"), 999) }), "damaged"},
		"cut":        {rewrite(func(b []byte) []byte { return b[:len(b)/2] }), "damaged"},
		"one letter": {rewrite(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("Title"), []byte("Tixle")) }), "damaged"},
		"no words":   {exec(`DROP TABLE words`), "damaged"},
		"no state":   {exec(`DELETE FROM state`), "damaged"},
		"layout":     {exec(`PRAGMA user_version = 7`), "another version"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.save("Title", reply("word"))
			w.search(w.open(), "word")
			for _, long := range []bool{false, true} {
				tc.harm(w, w.open().place().file())
				for range 2 {
					c := w.open()
					if long {
						c.longBuild = 0
					}
					w.equal([]string{"Title"}, w.search(c, "word"))
				}
				// A build is news only if it mended damage or kept the user waiting.
				if long || tc.notice == "damaged" {
					w.heard(tc.notice)
				} else {
					w.heard()
				}
			}
		})
	}
}

func TestFaultyFilesAreNamedOnce(t *testing.T) {
	w := newWorld(t)
	w.put("1-damaged.jsonl", w.content(w.write("a", "whole", 1, ""))+"{oops\n")
	w.put("2-newer.jsonl", `{"cantrip":99}`)
	w.put("3-stray.jsonl", "hello")
	w.must(os.Symlink("nowhere", filepath.Join(w.dir, "4-link.jsonl")))
	w.put("5-notes.txt", "hello")
	w.put(".DS_Store", "")
	old, young := w.put("old.jsonl.tmp", ""), w.put("young.jsonl.tmp", "")
	w.must(os.Chtimes(old, time.Time{}, time.Now().Add(-2*time.Minute)))
	faults := []string{"line 3 is damaged", "5-notes.txt", "format 99", "3-stray.jsonl", "4-link.jsonl"}

	w.equal(2, len(w.list(w.open())))
	w.heard(faults...)
	w.equal(2, len(w.search(w.open(), "whole")))
	w.heard()
	n, err := w.open().Repair(t.Context())
	w.must(err)
	w.equal(2, n)
	w.heard(faults...)
	temps, _ := filepath.Glob(filepath.Join(w.dir, "*.tmp"))
	w.equal([]string{young}, temps)
}

func TestPurge(t *testing.T) {
	for _, how := range []string{"plain", "history off", "interrupted", "moved"} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t)
			// The index shares the start of a word with the one before, so each secret has a start of its own.
			secrets := []string{"qdeletedtitle", "xdeletedbody", "yearlierversion", "zforgotten"}
			c := w.open()
			deleted := w.save(secrets[0], reply(secrets[1]))
			kept := w.write("k", "kept "+secrets[2], 1, "")
			for i := range 20 {
				w.write(fmt.Sprint(i), fmt.Sprint("bystander ", i), 1, "")
				w.search(c, "kept")
			}
			w.write("k", "kept "+secrets[3], 1, "")
			w.search(c, "kept")
			for _, secret := range secrets {
				w.equal(true, w.caches(secret))
			}
			w.must(os.Remove(deleted.Path()))
			w.put(filepath.Base(kept), strings.ReplaceAll(w.content(kept), " "+secrets[3], ""))

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			switch how {
			case "history off":
				c = w.private()
			case "interrupted":
				cancel()
			case "moved":
				w.must(os.Rename(w.dir, w.dir+"-moved"))
				c = w.over(store.New(store.Options{Directory: w.dir + "-moved"}))
			}
			w.said = nil
			w.must(c.Purge(ctx))
			w.heard()
			for _, secret := range secrets {
				if w.caches(secret[1:]) {
					t.Errorf("%s is still in the cache", secret)
				}
			}
			w.equal(how == "plain" || how == "moved", w.caches("bystander"))
			w.equal([]string{"kept"}, w.search(c, "kept"))
			w.equal(20, len(w.search(c, "bystander")))
		})
	}
}

func TestHistoryOffWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.save("one", reply("word"))
	w.equal([]string{"one"}, w.search(w.private(), "word"))
	if _, err := os.Stat(w.cache); err == nil {
		t.Error("the cache folder was made")
	}
	w.search(w.open(), "word")
	w.heard()
	before := w.cached()
	w.save("two", reply("word"))

	c := w.private()
	var read int64
	c.options.Progress = func(_ string, _, total int64) { read = total }
	w.equal(2, len(w.search(c, "word")))
	w.equal(int64(1), read) // the index on disk gave it a start
	n, err := c.Repair(t.Context())
	w.must(err)
	w.equal(2, n)
	w.equal(before, w.cached())
	w.heard()
}

func TestCacheThatCannotBeWritten(t *testing.T) {
	w := newWorld(t)
	w.must(os.WriteFile(w.cache, nil, 0o600))
	w.save("one", reply("word"))
	c := w.open()
	w.equal([]string{"one"}, w.search(c, "word"))
	w.must(c.Purge(t.Context()))
	w.equal([]string{"one"}, w.list(c))
	w.heard("Cannot keep the index")
}

func TestInterruptedBuildKeepsItsProgress(t *testing.T) {
	w := newWorld(t)
	const count = 2 * chunkFiles
	for i := range count {
		w.write(fmt.Sprint(i), "word", 1, "")
	}
	ctx, cancel := context.WithCancel(t.Context())
	c := w.open()
	c.options.Progress = func(string, int64, int64) { cancel() }
	if _, err := c.Search(ctx, "word", 1); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	var calls [][2]int64
	c = w.open()
	c.options.Progress = func(_ string, done, total int64) { calls = append(calls, [2]int64{done, total}) }
	w.equal(count, len(w.search(c, "word")))
	w.equal([][2]int64{{0, chunkFiles}, {chunkFiles, chunkFiles}}, calls)
	w.heard()
}

func TestSharedIndex(t *testing.T) {
	w := newWorld(t)
	var wg sync.WaitGroup
	for i := range 4 {
		c := New(w.store, Options{Cache: w.cache, Warn: func(s string) { t.Error(s) }})
		c.longBuild = time.Hour
		wg.Go(func() {
			for k := range 5 {
				word := fmt.Sprintf("word%d%d", i, k)
				j := w.store.Create("")
				j.Append(prompt(word))
				_, err := c.List(t.Context())
				if k == i {
					_, err = c.Repair(t.Context())
				}
				err = errors.Join(err, j.Close(), c.Purge(t.Context()))
				hits, searchErr := c.Search(t.Context(), word, 0)
				if err = errors.Join(err, searchErr); err != nil || len(hits) != 1 || len(c.Suggest(t.Context(), word, 5)) != 1 {
					t.Errorf("%s: %d hits, %v", word, len(hits), err)
				}
			}
		})
	}
	wg.Wait()
	w.equal(20, len(w.search(w.open(), "word")))
}
