package models

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

var variableMark = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

// addressVariables returns the variables that an address names as ${NAME}.
func addressVariables(address string) (names []string) {
	for _, match := range variableMark.FindAllStringSubmatch(address, -1) {
		names = append(names, match[1])
	}
	return names
}

// checkAddressVariables keeps variables to the path, so that a config always shows its hosts.
func checkAddressVariables(address string) error {
	names := addressVariables(address)
	if len(names) != strings.Count(address, "${") {
		return errors.New(`key "base_url": write a variable as ${NAME}, with a name of letters, digits and _`)
	}
	parsed, err := url.Parse(address)
	if names != nil && (err != nil || parsed.Host == "") {
		return errors.New(`key "base_url": a variable may stand only in the path, as in "https://example.org/${MY_TOKEN}/v1"`)
	}
	return nil
}

// CheckAddress refuses an address with a part of its path that looks like a key, in
// base_url or in an identity, because both are stored with the results and in the
// cache. It never repeats that part.
func CheckAddress(spec *settings.Spec) error {
	const stored = "looks like a key, and would be stored with the results"
	if part := partWithKey(spec.Text("base_url")); part > 0 {
		return fmt.Errorf(`key "base_url": part %d of the path %s: put that part in an environment variable, such as MY_TOKEN, `+
			`and write ${MY_TOKEN} in its place. The replies that are cached under the old address are still used`, part, stored)
	}
	if part := partWithKey(addressInText.FindString(spec.Text("identity"))); part > 0 {
		return fmt.Errorf(`key "identity": part %d of its address's path %s: remove the key "identity". The replies that are `+
			`cached under that address are still used if base_url has ${MY_TOKEN} in place of that part, `+
			`and the variable is set`, part, stored)
	}
	return nil
}

var addressInText = regexp.MustCompile(`[A-Za-z]+://\S+`)

// partWithKey returns the number, from 1, of the first part of an address's path that looks like a key, or 0.
func partWithKey(text string) int {
	address, err := url.Parse(text)
	if err != nil {
		return 0 // its provider says what is wrong
	}
	segments := strings.Split(strings.Trim(address.Path, "/"), "/")
	for i := range segments {
		if holdsKey(address.Hostname(), segments, i) {
			return i + 1
		}
	}
	return 0
}

var (
	// vendorKey matches the keys that begin with their issuer's mark, and JSON web tokens.
	vendorKey = regexp.MustCompile(`^(sk[-_]|pk[-_]|hf_|gsk_|xai-|nvapi-|pplx-|r8_|rpa_|ghp_|tok_|AIza|AKIA|eyJ).{12,}`)

	// collection matches the words that an id or a name follows.
	collection = regexp.MustCompile(`^(account|deployment|(serving-)?endpoint|function|model|organization|project|workspace)s$`)

	uuid         = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	accountID    = regexp.MustCompile(`^[0-9a-f]{32}$`)
	alphanumeric = regexp.MustCompile(`[A-Za-z0-9]+`)
	sameKind     = regexp.MustCompile(`[a-z]+|[A-Z]+|[0-9]+`)
	wordOrNumber = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
)

// holdsKey judges one segment of a path. An id looks just like a key, so it is
// told apart by where it stands.
func holdsKey(host string, segments []string, i int) bool {
	segment, before := variableMark.ReplaceAllString(segments[i], ""), ""
	if i > 0 {
		before = segments[i-1]
	}
	switch {
	case vendorKey.MatchString(segment), namesCredential(before) && len(segment) >= 12:
		return true
	case collection.MatchString(before):
		return false
	case i == 1 && before == "v1" && len(segments) >= 4 && accountID.MatchString(segment): // Cloudflare's /v1/ACCOUNT/GATEWAY/API
		return false
	case i == 1 && host == "api.runpod.ai", i == 0 && host == "api.scaleway.ai": // an endpoint's id, and a project's
		return false
	}
	return looksRandom(segment)
}

// looksRandom reports whether a text seems drawn by chance, as a model's name does not.
func looksRandom(text string) bool {
	runs := alphanumeric.FindAllString(text, -1)
	for _, run := range runs {
		pieces := len(wordOrNumber.FindAllString(run, -1))
		hasDigit, hasLetter := strings.ContainsAny(run, "0123456789"), strings.Trim(run, "0123456789") != ""
		if hasLetter && (len(run) >= 28 || len(run) >= 20 && hasDigit || len(run) >= 16 && len(run) < 3*pieces) {
			return true
		}
	}
	// Base64 may be broken up by - and _. It changes between capitals, small letters and digits more often than words do.
	length, stretches := len(strings.Join(runs, "")), len(sameKind.FindAllString(text, -1))
	return uuid.MatchString(text) || length >= 18 && length > 4*len(runs) && length < 2*stretches
}
