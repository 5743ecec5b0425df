package submit

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments/scoring"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
)

// Stored is a run whose config can be loaded again. It then has the prompts that
// it had, and a data file that it read must not have changed.
type Stored struct {
	*compare.Run
	Registry *components.Registry
	Data     string        // the folder of the data files; if empty, where the run found them
	Set      []string      // changes to the config
	Trust    *trust.Policy // what the stored config may do
}

// load returns the stored config as a grid with just these cells. Only the cells' names are read.
func (s Stored) load(cells []results.Cell) (*grid.Grid, error) {
	text, err := s.config()
	if err != nil {
		return nil, err
	}
	summary := *s.Summary
	summary.Cells, summary.Limit = cells, 0
	places := folders.ReadPlaces(s.Dir)
	locate := func(file results.File) (string, error) {
		if file.Kind == results.PromptFile {
			return history.Path(s.Dir, folders.PromptPath(file))
		}
		return places.Find(file, s.Data)
	}
	dir, _, _ := history.Split(s.Dir)
	return grid.Load(filepath.Join(dir, folders.ConfigFile), s.Registry, grid.Options{
		Text: string(text), Data: cmp.Or(s.Data, places.DataFolder()), Set: s.Set, Trust: s.Trust,
		Repeat: &grid.Repeat{Name: s.Dir, Summary: &summary, Earlier: s.Summary, Further: true, Folders: places.Folders, Locate: locate},
	})
}

// config returns the run's config, or says why it has none.
func (s Stored) config() ([]byte, error) {
	text, err := folders.ReadFile(s.Dir, folders.ConfigFile)
	isScoredFile := func(cell results.Cell) bool {
		_, ok := scoring.GoldOf(s.Summary, cell)
		return ok
	}
	switch {
	case err == nil && s.Summary.Provenance != nil:
		return text, nil
	case slices.ContainsFunc(s.Summary.Cells, isScoredFile):
		return nil, fault.Inputf("%s holds scored files, and no system that could be run: check a finished file with --check", s.Dir)
	case s.Summary.Format == 1:
		return nil, fault.Inputf("%s: format 1 kept no config for this run: run its config again", s.Dir)
	}
	return nil, fault.Inputf("%s has no config that could be run: run its config again", s.Dir)
}
