package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// JupyterTokenVariable holds the key that goes to Settings.JupyterURL.
const JupyterTokenVariable = "JUPYTER_TOKEN"

// JupyterToken returns the key that goes to JupyterURL: the one that came in the address, or else the variable's.
func (s Settings) JupyterToken(getenv func(string) string) string {
	return cmp.Or(s.jupyterToken, strings.TrimSpace(getenv(JupyterTokenVariable)))
}

// A jupyterValue is an address that is safe to show. The one that Jupyter prints has its token in it, which is kept apart.
type jupyterValue struct{ s *Settings }

func (v jupyterValue) String() string { return v.s.JupyterURL }
func (v jupyterValue) set(s string) error {
	address, _, _ := strings.Cut(strings.TrimSpace(s), "#")
	address, query, _ := strings.Cut(address, "?")
	if u, err := url.Parse(address); err == nil && u.User != nil {
		return errors.New("must have no password in it; put the server's token in " + JupyterTokenVariable)
	}
	// An empty address would mean that code runs here.
	if address == "" && strings.TrimSpace(s) != "" || (urlValue{&v.s.JupyterURL}).set(address) != nil {
		return errors.New("must be an address that starts with http:// or https://, such as http://localhost:8888")
	}
	values, _ := url.ParseQuery(query) // the other fields are the page's
	v.s.jupyterToken = values.Get("token")
	return nil
}
