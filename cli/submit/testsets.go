package submit

import (
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments/scoring"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A system must not be chosen on a test set, whatever the config calls that split.

// RefuseTestSets returns a function that refuses a cell whose split is a test set. It judges
// by what is at hand, so results without their data pass.
func (s Stored) RefuseTestSets() func(results.Cell) error {
	config, _ := s.load(s.Summary.Cells)
	return func(cell results.Cell) error { return s.refuseTestSet(config, cell) }
}

func (s Stored) refuseTestSet(config *grid.Grid, cell results.Cell) error {
	reason := s.whyTestSet(config, cell)
	if reason == "" {
		return nil
	}
	return fault.Inputf("%s: %q is taken for a test set, since %s. Nothing is selected: %s",
		s.Dir, strings.TrimSpace(cell.Dataset+" "+cell.Split), reason, compare.NotOnTest)
}

// whyTestSet says why a cell's split is a test set, or returns "". The config is nil if it could not be loaded.
func (s Stored) whyTestSet(config *grid.Grid, cell results.Cell) string {
	if gold, ok := scoring.GoldOf(s.Summary, cell); ok {
		return compare.TestFile(gold.Name, gold.SHA256)
	}
	if config == nil {
		return ""
	}
	var file settings.Source
	if split := config.Datasets.Split(cell.Dataset, cell.Split); split != nil {
		file = split.File()
	}
	if reason := compare.TestFile(file.Name, s.checksum(file)); reason != "" {
		return reason
	}
	inputs := sync.OnceValue(func() []string { return s.inputs(cell) })
	for _, d := range config.Datasets.Raw() {
		for _, split := range d.Splits {
			if !compare.IsTestName(split) || d.Language != cell.Language {
				continue
			}
			test, err := d.Load(split)
			if err != nil {
				continue
			}
			if reason := compare.TestItems(inputs(), test); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// inputs returns as many of a cell's input texts as can be read. A damaged file is reported when the cells are compared.
func (s Stored) inputs(cell results.Cell) (texts []string) {
	for item, err := range results.Items[struct{ Input string }](s.Dir, cell.ID) {
		if err == nil {
			texts = append(texts, item.Input)
		}
	}
	return texts
}

// checksum returns the one that the run recorded, which is known even if the file has gone.
func (s Stored) checksum(file settings.Source) string {
	for _, recorded := range s.Summary.Provenance.Files {
		if recorded.Name == file.Name {
			return recorded.SHA256
		}
	}
	return file.SHA256
}
