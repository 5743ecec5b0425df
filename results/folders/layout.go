// Package folders writes results folders, and reads the parts of them that only
// claimgrid needs. Package results has the types, and the readers for everyone.
// Package history says how a folder holds its runs.
package folders

import "github.com/claimgrid/claimgrid/results/history"

// The entries of a results folder that other packages write or read.
const (
	ConfigFile       = history.ConfigFile
	SelectionFile    = "selection.json"
	SubmissionFolder = "submission"
)

// The other entries of a results folder.
const (
	summaryFile    = history.SummaryFile
	promptsFolder  = history.PromptsFolder
	cellsFolder    = history.CellsFolder
	preparedFolder = history.PreparedFolder
	placesFile     = history.PlacesFile

	markFile = ".claimgrid"

	// gitFile keeps git from changing line ends, which would spoil the checksums.
	gitFile, gitRule = ".gitattributes", "* -text\n"

	// asideFolder, in the history, takes what stood in a run's way and belongs to no run.
	asideFolder = "set-aside"
)

// The entries of a cell's folder.
const (
	cellFile  = history.CellFile
	itemsFile = history.ItemsFile
	runFile   = history.TRECFile
)
