package catalog

import (
	"os"
	"strings"
	"testing"

	"github.com/cantrip/cantrip/sdk/conversation"
)

func run(code, output string) conversation.Entry {
	return conversation.Entry{Run: &conversation.Run{Code: code, Outputs: []conversation.Output{{Kind: conversation.OutputStream, Text: output}}}}
}

func TestSearchFinds(t *testing.T) {
	w := newWorld(t)
	filler := strings.Repeat("filler ", 10_000)
	w.save("latin", reply("Crème bru\u0302le\u0301e in Łódź, an der STRASSE. ΟΔΌΣ, Привет, ｆｕｌｌ 🚀"))
	w.save("cjk", reply("我们用Python做机器学习。東京のガイド。한국어를 배워요 ภาษาไทยง่าย हिन्दी"))
	w.save("scattered", reply("器械 机会 カイド"))
	w.save("code", run(`read_csv("x") AND NOT near`, "\x1b[31mcrimson\x1b[0m 10%\rdone "+filler+"needle "+filler))
	w.save("a ++ b")
	undone := w.save("branch", reply("kept"), prompt("abandoned"))
	undone.MoveHead(undone.Entries[1].ID)
	w.must(undone.Close())
	c := w.open()
	for want, queries := range map[string][]string{
		"latin":  {"creme BRÛLÉE", "lodz", "straße", "οδος", "ПРИВЕТ", "full", "🚀", "creme bru", "latin creme"},
		"cjk":    {"机器", "学习", "python", "用python做", "東京", "ガイド", "ｶﾞｲﾄﾞ", "한국어", "\u1112\u1161\u11ab", "ไทย", "हिन्दी"},
		"code":   {"read_csv", "csv", `("x`, "AND NOT", "NEAR(", "-crimson*", "^done:", "needle", "crimson \x00"},
		"branch": {"kept"},
		"a ++ b": {"++"},
		"":       {"abandoned", "creme OR kept", "title:latin", "bru creme", "csv_read", "31m", `"`, "", "\xff"},
	} {
		for _, query := range queries {
			if got := strings.Join(w.search(c, query), ","); got != want {
				t.Errorf("%q found %q, want %q", query, got, want)
			}
		}
	}
	w.heard()
	if _, err := c.Search(t.Context(), strings.Repeat("a ", maxQuery), 1); err == nil {
		t.Error("a query past the limit was taken")
	}
}

func TestSearchRanks(t *testing.T) {
	w := newWorld(t)
	w.save("longer word", reply("taxi taxi taxi taxi"))
	w.save("tax forms", reply("one two three four"))
	w.save("often said", reply("tax one tax two tax"))
	w.save("once said", reply("one two tax three four"))
	w.equal([]string{"tax forms", "often said", "once said", "longer word"}, w.search(w.open(), "tax"))
	hits, err := w.open().Search(t.Context(), "tax", 2)
	w.must(err)
	w.equal(2, len(hits))
}

func TestRenamedFileIsFoundByItsNewName(t *testing.T) {
	w := newWorld(t)
	path := w.save("moved").Path()
	w.search(w.open(), "moved")
	w.must(os.Rename(path, path+".jsonl"))
	hits, err := w.open().Search(t.Context(), "moved", 1)
	w.must(err)
	w.equal(path+".jsonl", hits[0].Path)
}

func TestSnippets(t *testing.T) {
	w := newWorld(t)
	pad := strings.Repeat("padding ", 40)
	j := w.save("first", reply("Apples alone. "+pad+"Äpples\nand \x1b[1mpears. "+pad), reply(strings.Repeat("字", 50)+"机器"))
	w.must(j.Rename("Orchard"))
	w.must(j.Close())
	for query, want := range map[string]string{
		"pea apples": "",
		"apples pea": "...padding padding padding Äpples and pears. " + strings.TrimSpace(pad[:17*8]) + "...",
		"机器":         "..." + strings.Repeat("字", 10) + "机器",
		"orchard":    "Orchard",
	} {
		hits, err := w.open().Search(t.Context(), query, 1)
		w.must(err)
		w.equal(want, append(hits, Hit{})[0].Snippet)
	}
}

func TestUnfinishedTurnIsFound(t *testing.T) {
	w := newWorld(t)
	j := w.save("question")
	defer j.Close()
	c := w.open()
	w.equal([]string(nil), w.search(c, "halfway"))
	draft := j.Begin(reply(""))
	for _, word := range []string{"halfway ", "further"} {
		draft.Write(word, "")
		w.equal([]string{"question"}, w.search(c, word))
	}
	w.heard()
}
