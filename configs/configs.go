// Package configs holds the demo, and a config for each paper's table.
package configs

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed demo *.toml
var files embed.FS

// Demo returns the demo's configs and data.
func Demo() fs.FS {
	demo, err := fs.Sub(files, "demo")
	if err != nil {
		panic(err) // the name is a valid path
	}
	return demo
}

// Names returns the names of the papers' configs, in order.
func Names() []string {
	names, _ := fs.Glob(files, "*.toml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".toml")
	}
	return names
}

// Text returns the config with one of Names.
func Text(name string) (text string, ok bool) {
	content, err := files.ReadFile(name + ".toml")
	return string(content), err == nil && !strings.Contains(name, "/")
}
