package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// jupyterTokenVariable holds the key that goes to Settings.JupyterURL.
const jupyterTokenVariable = "JUPYTER_TOKEN"

// JupyterToken returns the key that goes to JupyterURL: the one that came in the address, or else the variable's.
func (s Settings) JupyterToken(getenv func(string) string) string {
	return cmp.Or(s.jupyterToken, strings.TrimSpace(getenv(jupyterTokenVariable)))
}

// TokenInJupyterURL reports whether the address came with a token, so that the variable's is not used.
func (s Settings) TokenInJupyterURL() bool { return s.jupyterToken != "" }

// A jupyterValue is an address that is safe to show. The one that Jupyter prints has its token in it, which is kept apart.
type jupyterValue struct{ s *Settings }

func (v jupyterValue) String() string { return v.s.JupyterURL }
func (v jupyterValue) set(s string) error {
	address, _, _ := strings.Cut(strings.TrimSpace(s), "#")
	address, query, _ := strings.Cut(address, "?")
	if u, err := url.Parse(address); err == nil && u.User != nil {
		return errors.New("must have no password in it; put the server's token in " + jupyterTokenVariable)
	}
	token, err := tokenIn(query)
	if err != nil {
		return errors.New("has a token with a stray % in it; write that as %25, or put the token in " + jupyterTokenVariable)
	}
	// An empty address would mean that code runs here.
	if address == "" && strings.TrimSpace(s) != "" || (urlValue{&v.s.JupyterURL}).set(address) != nil {
		return errors.New("must be an address that starts with http:// or https://, such as http://localhost:8888")
	}
	v.s.jupyterToken = token
	return nil
}

// tokenIn ignores the other fields, which are the page's. url.ParseQuery would drop a token with a semicolon.
func tokenIn(query string) (string, error) {
	for field := range strings.SplitSeq(query, "&") {
		if token, ok := strings.CutPrefix(field, "token="); ok {
			return url.QueryUnescape(token)
		}
	}
	return "", nil
}
