package tomltext

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

var (
	bareKey      = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	needsEscapes = regexp.MustCompile(`['\x00-\x1f\x7f]`)
)

// Key spells one part of a key.
func Key(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return Inline(name)
}

// Inline spells a decoded value on one line, with the keys of its tables sorted.
// The library writes every table under a header of its own. The spelling must
// not change, since the text of a stored config is what a user's grants name.
func Inline(value any) string {
	var parts []string
	switch value := value.(type) {
	case Table:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, Key(name)+" = "+Inline(value[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, element := range value {
			parts = append(parts, Inline(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		if !needsEscapes.MatchString(value) {
			return "'" + value + "'"
		}
	case float64:
		if value != math.Trunc(value) && !math.IsNaN(value) {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
		if math.Abs(value) <= math.MaxFloat64 {
			return strconv.FormatFloat(value, 'f', -1, 64) + ".0"
		}
	}
	line, err := toml.Marshal(Table{"v": value})
	if err != nil {
		panic(fmt.Sprintf("%T is no decoded TOML value", value))
	}
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "v = "), "\n")
}
