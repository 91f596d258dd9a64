package text

import "testing"

func TestFit(t *testing.T) {
	for _, tc := range []struct {
		line  string
		width int
		want  string
	}{
		{"exact", 5, "exact"}, {"one more", 7, "one ..."}, {"東京都庁舎", 8, "東京..."}, {"e\u0301e\u0301e\u0301e\u0301e\u0301", 4, "e\u0301..."},
		{"narrow", 2, ".."}, {"none", -1, ""}, {"", 0, ""},
	} {
		if got := Fit(tc.line, tc.width); got != tc.want {
			t.Errorf("Fit(%q, %d) = %q, want %q", tc.line, tc.width, got, tc.want)
		}
	}
}

func TestWrap(t *testing.T) {
	for s, want := range map[string]string{
		"- one two three":            "- one two\n  three",
		"just  fits\n":               "just  fits\n",
		"just  fits and more":        "just  fits\nand more",
		"see /a/very/long/path then": "see\n/a/very/long/path\nthen",
		"a:\n  one two three\n\nb":   "a:\n  one two\n  three\n\nb",
		"東京 東京 東京":                   "東京 東京\n東京",
		"            deep in":        "            deep\n            in",
		"abcdefghijklm \n":           "abcdefghijklm \n",
	} {
		if got := Wrap(s, 10); got != want {
			t.Errorf("Wrap(%q) = %q, want %q", s, got, want)
		}
	}
}
