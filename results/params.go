package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The keys of Params that say where the predictions of a scored file came from.
const (
	PredictionsParam = "pred"   // the file
	ColumnParam      = "column" // its column, if one was named
)

// LastKey returns the last key of a dotted path in Params or Axes: "seed" for "models.tuned.train.seed".
func LastKey(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// IsSeed reports whether the axis only varies a random draw.
func (a Axis) IsSeed() bool { return IsSeedKey(a.Key) }

// IsSeedKey reports whether a key only varies a random draw. Every such key is
// called "seed" or ends in "_seed", and a component's own keys should follow that rule.
func IsSeedKey(path string) bool {
	key := LastKey(path)
	return key == "seed" || strings.HasSuffix(key, "_seed")
}

// Models returns the names that the cell's models have at their providers, which
// Params holds under "models.NAME.model".
func (c Cell) Models() []string {
	var models []string
	for _, key := range slices.Sorted(maps.Keys(c.Params)) {
		path := strings.Split(key, ".")
		if len(path) == 3 && path[0] == "models" && path[2] == "model" {
			models = append(models, fmt.Sprint(c.Params[key]))
		}
	}
	return models
}

// MethodParam is the key of Params that holds the name of the cell's method.
const MethodParam = "method"
