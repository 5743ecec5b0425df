package submit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
)

// What is submitted as the choice must be the system that was scored.

// checkFolds refuses a dataset on which the system would learn from the wrong items. A choice made by
// cross-validation stands for a system that learns from the whole of that file, and from no test item.
func (s *submitter) checkFolds(place results.Cell, chosen *results.Cell) error {
	split := func(name string) *splits.Split { return s.grid.Datasets.Split(place.Dataset, name) }
	learnsFromTrain := split(place.Split).Folds() == 0
	if !learnsFromTrain && compare.IsTestName(place.Split) {
		return fault.Inputf("dataset %q has folds on %s too, so a system would learn from the test items: "+
			"give the folds to dev alone, as in dev = { path = FILE, folds = 5 }, and run it again", place.Dataset, place.Split)
	}
	scored, train := split(chosen.Split), split(splits.Train)
	chosenByFolds := len(s.Use) == 0 && scored != nil && scored.Folds() > 0
	if chosenByFolds && learnsFromTrain && train != nil && !scored.SameFile(train) {
		return fault.Inputf("dataset %q: %s was chosen by learning from the folds of %s, but would now learn from another file: "+
			"name the file of %[3]s with --set dataset.%s.train=FILE, or name the system with --use",
			place.Dataset, chosen.Label(), chosen.Split, cmp.Or(place.Family, place.Dataset))
	}
	return nil
}

// checkSet refuses a --set that changes the system of a chosen cell. For a
// system that --use or --fallback names, it only says that there is a change.
func (s *submitter) checkSet(chosen, named []*results.Cell) error {
	if len(s.Set) == 0 {
		return nil
	}
	unset := s.Stored
	unset.Set = nil
	scored, err := unset.load(s.Summary.Cells)
	if err != nil && len(chosen) > 0 {
		return fault.Inputf("%w\nSo it is unknown whether --set changes the chosen system: name it with --use", err)
	}
	if err != nil {
		s.Say("with --set, this may not be the system that was scored in " + s.Dir)
		return nil
	}
	for _, cell := range slices.Concat(chosen, named) {
		if cell == nil {
			continue
		}
		paths := grid.ChangedSettings(scored, s.grid, *cell)
		if len(paths) == 0 {
			continue
		}
		change := fmt.Sprintf("--set changes %s (%s), so it is not the system that was scored in %s", cell.Label(), leastNested(paths), s.Dir)
		if slices.Contains(chosen, cell) {
			return fault.Inputf("%s: run and select with that setting, or go round the choice with --use %s", change, cell.System)
		}
		s.Say(change)
	}
	return nil
}

// leastNested returns the one of some changed settings that is the likeliest to have been typed.
func leastNested(paths []string) string {
	if slices.Contains(paths, "method") {
		return "method"
	}
	return slices.MinFunc(paths, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
}
