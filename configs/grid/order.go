package grid

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// axisOrder returns the keys under "grid" for each [[system]], in the order of
// the file, which decoding into maps forgets.
func axisOrder(keys []toml.Key) map[int][]string {
	order, system := map[int][]string{}, -1
	for _, key := range keys {
		switch {
		case slices.Equal(key, toml.Key{Systems}):
			system++
		case len(key) > 2 && key[0] == Systems && key[1] == "grid":
			order[system] = append(order[system], strings.Join(key[2:], "."))
		}
	}
	return order
}
