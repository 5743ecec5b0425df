package settings

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/claimgrid/claimgrid/internal/tomltext"
)

// leadingPlaceholder tells a path such as {split}.trec from a mistyped table.
var leadingPlaceholder = regexp.MustCompile(`^\{(language|split|dataset)\}`)

// ParseAssignment splits PATH=VALUE as given on a command line. The value is
// read as TOML, and one that is not TOML is text, so words need no quotes.
func ParseAssignment(assignment string) (path string, value any, err error) {
	path, text, ok := strings.Cut(assignment, "=")
	path, text = strings.TrimSpace(path), strings.TrimSpace(text)
	if !ok || path == "" {
		return "", nil, errors.New("want PATH=VALUE")
	}
	parsed, _, err := tomltext.Decode("value = " + text)
	switch parsed["value"].(type) {
	case string, int64, float64, bool, []any, map[string]any: // not a date, which no key takes
		if err == nil && len(parsed) == 1 {
			return path, parsed["value"], nil
		}
	}
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") && !leadingPlaceholder.MatchString(text) {
		return "", nil, fmt.Errorf(
			`%s: the value is not valid TOML: text inside a list or table needs quotes, as in '%s=["a", "b"]'`, path, path)
	}
	return path, text, nil
}
