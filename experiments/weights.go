package experiments

import (
	"path/filepath"

	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// LocateWeights gives the derived models of the run in dir their folders, which
// a summary does not store, as far as the run's cache has them.
func LocateWeights(dir string, derived []results.DerivedModel) {
	cache := folders.ReadPlaces(dir).Cache
	for i, model := range derived {
		if model.Folder == "" && cache != "" {
			derived[i].Folder = training.FolderOf(filepath.Join(cache, "stages"), model.Key)
		}
	}
}
