package grid

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/tomltext"
)

// Text returns the config as TOML that parses to the same config, with every
// assignment applied and without the comments.
func (c *Config) Text() string {
	var out strings.Builder
	write := func(header string, table Table) {
		if header != "" {
			fmt.Fprintf(&out, "\n%s\n", header)
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			out.WriteString(pair(key, table[key]))
		}
	}
	write("", c.Top)
	for _, table := range c.Datasets {
		write("[["+Datasets+"]]", table)
	}
	for _, section := range []string{Models, Retrievers, Checks} {
		for _, name := range slices.Sorted(maps.Keys(c.Named(section))) {
			write("["+section+"."+tomltext.Key(name)+"]", c.Named(section)[name])
		}
	}
	for _, system := range c.Systems {
		write("[["+Systems+"]]", system.Fixed)
		for _, axis := range system.Axes {
			out.WriteString("grid." + pair(axis.Key, axis.Values))
		}
	}
	for _, table := range c.Published {
		write("[["+Published+"]]", table)
	}
	return out.String()
}

// pair returns the line "key = value".
func pair(key string, value any) string {
	return tomltext.Key(key) + " = " + tomltext.Inline(value) + "\n"
}
