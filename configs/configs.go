// Package configs holds the demo, and a config for each paper's table.
package configs

import (
	"embed"
	"io/fs"
)

//go:embed demo
var files embed.FS

// Demo returns the demo's configs and data.
func Demo() fs.FS {
	demo, err := fs.Sub(files, "demo")
	if err != nil {
		panic(err) // the name is a valid path
	}
	return demo
}
