// Package folders writes results folders, and reads the parts of them that only
// claimgrid needs. Package results has the types, and the readers for everyone.
package folders

// ConfigFile is the name of the config in a results folder.
const ConfigFile = "config.toml"

// The other entries of a results folder.
const (
	summaryFile      = "summary.json"
	promptsFolder    = "prompts"
	cellsFolder      = "cells"
	supersededFolder = "superseded"

	markFile   = ".claimgrid"
	placesFile = ".claimgrid-places.json"
)

// The entries of a cell's folder.
const (
	cellFile  = "cell.json"
	itemsFile = "items.jsonl"
	runFile   = "run.trec"
)
