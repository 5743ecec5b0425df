package grid

import (
	"cmp"

	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/results"
)

// Repeat ties a config to a stored run. The grid then has that run's cells and no
// others, and reads the run's files through Locate.
type Repeat struct {
	Name    string // of the stored run, for messages
	Summary *results.Summary

	// Further lets the config read files that the stored run did not, such as
	// those of another split. They are sought as they are without Repeat.
	Further bool

	// Folders go with Further. They are where the stored run sought its data files.
	Folders []string

	// Earlier goes with Further, where Summary lists the cells that are wanted.
	// It is the stored run with the cells that it really has.
	Earlier *results.Summary

	// Locate returns the path of one of the run's files.
	Locate func(file results.File) (string, error)
}

// Exact reports whether a stored run is repeated just as it ran. It is false for a nil Repeat.
func (r *Repeat) Exact() bool { return r != nil && !r.Further }

// original returns the stored run as it is.
func (r *Repeat) original() *results.Summary { return cmp.Or(r.Earlier, r.Summary) }

// files returns the files of the stored run, or nil for a nil Repeat.
func (r *Repeat) files() *files.StoredRun {
	if r == nil {
		return nil
	}
	stored := &files.StoredRun{Locate: r.Locate, Further: r.Further, Folders: r.Folders}
	if r.Summary.Provenance != nil {
		stored.Files = r.Summary.Provenance.Files
	}
	return stored
}
