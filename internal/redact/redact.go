// Package redact masks secrets in text: values that are known, and tokens that
// have a well-known shape.
package redact

import (
	"strings"

	"github.com/cantrip/cantrip/internal/text"
)

// Mask stands where a secret was.
const Mask = "[REDACTED]"

// A shape is a prefix, and then at least some characters of a token.
type shape struct {
	prefix string
	least  int
	// extra lists what a token may hold besides letters and digits.
	extra string
}

// Searching for each prefix is many times faster than one regular expression.
func shapes() []shape {
	return []shape{
		{"sk-", 20, "-_"}, // OpenAI, Anthropic, OpenRouter, DeepSeek
		{"gsk_", 20, ""}, {"xai-", 20, ""}, {"hf_", 30, ""}, {"AIza", 35, "-_"}, {"ya29.", 30, "-_."},
		{"ghp_", 30, ""}, {"gho_", 30, ""}, {"ghu_", 30, ""}, {"ghs_", 30, ""}, {"ghr_", 30, ""}, {"github_pat_", 30, "_"},
		{"glpat-", 20, "-_"}, {"npm_", 36, ""}, {"pypi-", 50, "-_"},
		{"AKIA", 16, ""}, {"ASIA", 16, ""},
		{"xoxb-", 20, "-"}, {"xoxp-", 20, "-"}, {"xoxa-", 20, "-"}, {"xapp-", 20, "-"},
		{"sk_live_", 16, ""}, {"rk_live_", 16, ""}, {"sk_test_", 16, ""},
		{jwtPrefix, 30, "-_."}, {"Bearer ", 20, bearerExtra}, {"bearer ", 20, bearerExtra},
	}
}

const (
	jwtPrefix   = "eyJ"
	bearerExtra = "-_.~+/="
)

// A Masker masks secrets, and counts them.
type Masker struct {
	// Known holds exact values, the longest first.
	Known []string
	Count int
}

// Text returns s with known values, tokens, private keys and URLs' passwords masked.
func (m *Masker) Text(s string) string {
	if strings.IndexByte(s, 0x1B) >= 0 {
		// Colours can split a secret, as grep's do, and an exporter that drops them would join it again.
		before := m.Count
		if plain := m.Text(text.Strip(s)); m.Count > before {
			return plain
		}
		// A sequence can also hold one, as a hyperlink holds its URL.
	}
	s = m.KnownOnly(s)
	for _, sh := range shapes() {
		s = m.replace(s, sh.prefix, sh.find)
	}
	s = m.replace(s, "-----BEGIN ", findPrivateKey)
	return m.replace(s, "://", findPassword)
}

// KnownOnly returns s with the known values masked.
func (m *Masker) KnownOnly(s string) string {
	for _, secret := range m.Known {
		s = m.replace(s, secret, func(_ string, at int) (int, int) { return at, at + len(secret) })
	}
	return s
}

// replace masks each range that find returns for an occurrence of prefix. An empty range means none.
func (m *Masker) replace(s, prefix string, find func(s string, at int) (from, to int)) string {
	var b strings.Builder
	copied := 0
	for at := 0; prefix != ""; {
		i := strings.Index(s[at:], prefix)
		if i < 0 {
			break
		}
		from, to := find(s, at+i)
		at = max(at+i+len(prefix), to)
		if from < to {
			b.WriteString(s[copied:from])
			b.WriteString(Mask)
			copied = to
			m.Count++
		}
	}
	if copied == 0 {
		return s
	}
	return b.String() + s[copied:]
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// span returns where the letters, digits and extra characters from an offset end.
func span(s string, from int, extra string) int {
	for from < len(s) && (isAlphanumeric(s[from]) || strings.IndexByte(extra, s[from]) >= 0) {
		from++
	}
	return from
}

func (sh shape) find(s string, at int) (from, to int) {
	// "task-" is no key, but one can follow the \n of a string literal.
	if at > 0 && (isAlphanumeric(s[at-1]) || s[at-1] == '_') && (at < 2 || s[at-2] != '\\') {
		return 0, 0
	}
	start := at + len(sh.prefix)
	end := span(s, start, sh.extra)
	token := strings.TrimRight(s[start:end], ".")
	if len(token) < sh.least || !looksRandom(token) || sh.prefix == jwtPrefix && strings.Count(token, ".") != 2 {
		return end, end
	}
	if sh.extra == bearerExtra {
		at = start
	}
	return at, start + len(token)
}

// looksRandom tells a token from words joined by dashes: it has a long stretch
// in which letters mix with digits, or capitals with small letters.
func looksRandom(token string) bool {
	for part := range strings.FieldsFuncSeq(token, func(r rune) bool { return !isAlphanumeric(byte(r)) }) {
		digits := strings.ContainsAny(part, "0123456789")
		if len(part) >= 10 && (digits || part[1:] != strings.ToLower(part[1:]) && part != strings.ToUpper(part)) {
			return true
		}
	}
	return len(token) == 16 && token == strings.ToUpper(token) // an AWS key ID may have no digit
}

// findPrivateKey finds all between a key's labels, however it is indented or
// quoted. A key that is cut off lasts as long as its base64 does.
func findPrivateKey(s string, at int) (from, to int) {
	const ending, longest, leastLine = "PRIVATE KEY-----", 16 << 10, 40
	label := strings.Index(s[at:min(at+48, len(s))], ending)
	if label < 0 {
		return 0, 0
	}
	from = at + label + len(ending)
	if to = from + strings.Index(s[from:min(from+longest, len(s))], "-----END "); to < from {
		to = span(s, from, "+/=\r\n\\ \t")
	}
	for i := from; i < to; {
		end := span(s, i, "+/")
		if end-i >= leastLine {
			return from, to
		}
		i = end + 1
	}
	return 0, 0 // code that looks for the labels, say
}

func findPassword(s string, at int) (from, to int) {
	start := at + len("://")
	authority := s[start:min(start+512, len(s))]
	if i := strings.IndexAny(authority, "/ \t\r\n\"'<>?#`"); i >= 0 {
		authority = authority[:i]
	}
	colon, sign := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	// A placeholder, as in user:$PASSWORD@host, is no secret.
	if colon < 0 || sign <= colon+1 || strings.IndexByte("${[*", authority[colon+1]) >= 0 || authority[colon+1:sign] == "%s" {
		return 0, 0
	}
	return start + colon + 1, start + sign
}
