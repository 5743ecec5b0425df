package models

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

// apiKey reads the variable that the config names, or else the vendor's usual
// one. With neither, the server is taken to need no key.
func apiKey(named, usual string) (string, error) {
	variable := cmp.Or(named, usual)
	if variable == "" {
		return "", nil
	}
	key := strings.TrimSpace(os.Getenv(variable))
	switch {
	case key == "" && !looksLikeVariable(variable):
		// Not repeated, in case it is the key itself.
		return "", fmt.Errorf("api_key_env names no environment variable that is set: it takes the name of one, such as %q, and never the key", cmp.Or(usual, "MY_KEY"))
	case key == "":
		return "", fmt.Errorf("the environment variable %s is not set: put the API key in it, or use --offline to run from the cache", variable)
	case strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", fmt.Errorf("the environment variable %s holds a character that no API key has: set it again", variable)
	}
	return key, nil
}

// looksLikeVariable reports whether a name is made of short words in one case,
// joined by underscores, as a key is not.
func looksLikeVariable(name string) bool {
	if name != "" && '0' <= name[0] && name[0] <= '9' {
		return false
	}
	for word := range strings.SplitSeq(name, "_") {
		upper, lower := strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"), strings.Trim(word, "abcdefghijklmnopqrstuvwxyz")
		if len(word) > 15 || upper != "" && lower != "" {
			return false
		}
	}
	return true
}

// CheckKey returns the error that a run would stop with for want of the
// model's API key. It serves an offline hub, which reads no key otherwise.
func (h *Hub) CheckKey(spec *settings.Spec) error {
	m, err := h.Model(spec)
	if err != nil {
		return err
	}
	if _, err := apiKey(spec.Text("api_key_env"), m.endpoint.KeyVariable); err != nil {
		return fmt.Errorf("model %q: %w", spec.Name, err)
	}
	return nil
}
