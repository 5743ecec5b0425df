package models

import (
	"cmp"
	"fmt"
	"net/url"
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
		return "", fmt.Errorf("api_key_env names no environment variable that is set: "+
			"it takes the name of one, such as %q, and never the key", cmp.Or(usual, "MY_KEY"))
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
	if _, err := m.credentials(); err != nil {
		return fmt.Errorf("model %q: %w", spec.Name, err)
	}
	return nil
}

// credentials are what a model takes from the environment.
type credentials struct {
	key     string
	address string   // base_url, with the values of its variables
	secrets []string // the key and those values
}

func (m *Model) credentials() (credentials, error) {
	key, err := apiKey(m.spec.Text("api_key_env"), m.endpoint.KeyVariable)
	if err != nil {
		return credentials{}, err
	}
	address, values, err := fillAddress(m.spec.Text("base_url"))
	return credentials{key: key, address: address, secrets: append([]string{key}, values...)}, err
}

// fillAddress returns an address with the values of its variables, and those values.
func fillAddress(address string) (filled string, values []string, err error) {
	for _, variable := range addressVariables(address) {
		value, err := apiKey(variable, "")
		if err != nil {
			return "", nil, err
		}
		address = strings.ReplaceAll(address, "${"+variable+"}", url.PathEscape(value))
		values = append(values, value)
	}
	return address, values, nil
}
