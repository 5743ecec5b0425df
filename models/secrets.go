package models

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

const keyAdvice = "put the key in an environment variable and name that in api_key_env"

// CheckSecrets refuses a model's spec whose address or extra fields hold a
// credential, because a config is stored with its results. It serves any
// provider and a derived model, opens nothing, and never repeats the value.
func CheckSecrets(spec *settings.Spec) error {
	if addressHidesKey(spec.Text("base_url")) {
		return errors.New(`key "base_url": the address may not hold a user, a password or a query: ` + keyAdvice)
	}
	if err := checkAddressVariables(spec.Text("base_url")); err != nil {
		return err
	}
	for key, value := range spec.All() {
		if key.Kind != settings.Table {
			continue
		}
		if path := findCredential(key.Name, "", value); path != "" {
			return fmt.Errorf("key %q is named like a credential, and would be stored with the results: %s", path, keyAdvice)
		}
	}
	return nil
}

// CheckKeyName refuses what may be the key itself where a variable's name belongs:
// in the path of base_url, or as an api_key_env that neither exists in the
// environment nor looks like a variable's name.
func CheckKeyName(spec *settings.Spec) error {
	if err := CheckAddress(spec); err != nil {
		return err
	}
	name := spec.Text("api_key_env")
	if _, exists := os.LookupEnv(name); exists || looksLikeVariable(name) {
		return nil
	}
	return errors.New(`key "api_key_env" names no variable that is set, and may be a key: it takes a name such as "MY_KEY". ` +
		`If it is a name, set the variable, to nothing if no key is needed`)
}

// addressHidesKey allows any scheme or none, as a provider of one's own may.
func addressHidesKey(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return strings.ContainsAny(address, "@?#")
	}
	return parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != ""
}

// findCredential returns the path of the first text under a credential's name,
// or "". Other values pass, such as a schema's property that is called "key".
func findCredential(path, name string, value any) (found string) {
	switch value := value.(type) {
	case string:
		if value != "" && namesCredential(name) {
			return path
		}
	case map[string]any:
		for _, field := range slices.Sorted(maps.Keys(value)) {
			found = findCredential(path+"."+field, field, value[field])
			if found != "" {
				break
			}
		}
	case []map[string]any:
		for i := 0; i < len(value) && found == ""; i++ {
			found = findCredential(path, name, value[i])
		}
	case []any:
		for i := 0; i < len(value) && found == ""; i++ {
			found = findCredential(path, name, value[i])
		}
	}
	return found
}

// namesCredential goes by a name's end. "key" and "token" count only alone or
// after certain words, since eos_token and prompt_cache_key are harmless.
func namesCredential(name string) bool {
	name = strings.TrimSuffix(strings.NewReplacer("_", "", "-", "", ".", "", " ", "").Replace(strings.ToLower(name)), "s")
	endsIn := func(text, endings string) bool {
		return slices.ContainsFunc(strings.Fields(endings), func(ending string) bool { return strings.HasSuffix(text, ending) })
	}
	for _, noun := range []string{"key", "token"} {
		if kind, ok := strings.CutSuffix(name, noun); ok {
			return kind == "" || endsIn(kind, "api access auth bearer secret private security session refresh "+
				"subscription license master account azuread hf hub")
		}
	}
	return endsIn(name, "secret password passwd passphrase credential auth authorization bearer cookie connectionstring")
}
