package submit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// An entry is one dataset to submit for.
type entry struct {
	place     results.Cell // has only the dataset, its language and the test split
	preferred string       // the variant of the dataset that was chosen in its place, if any

	chosen, fallback *results.Cell       // systems of the stored run, moved to the place
	lastResort       *answers.Prediction // for an item that neither of them answers; may be nil

	test      *submission.Test
	fileNames []string // of its official files
}

// stem names the files that the organizers leave unnamed.
func (e *entry) stem() string { return slug.Distinct(e.place.Dataset) }

// moved returns the cell that the same system makes at the entry's place, with only its names. It is nil for no cell.
func (e *entry) moved(cell *results.Cell) *results.Cell {
	if cell == nil {
		return nil
	}
	return &results.Cell{Dataset: e.place.Dataset, Split: e.place.Split, System: cell.System, Axes: cell.Axes, Output: cell.Output}
}

// plan works out what to run and write, so that every fault in it is found before any call is paid for.
func (s *submitter) plan() ([]*entry, error) {
	used, err := s.system("--use", s.Use)
	if err != nil {
		return nil, err
	}
	fallback, err := s.system("--fallback", s.Fallback)
	if err != nil {
		return nil, err
	}
	selection := new(compare.Selection)
	if used == nil {
		selection, err = compare.ReadSelection(s.Run)
		if err != nil {
			return nil, err
		}
	}
	entries, err := s.entries(selection)
	if err != nil {
		return nil, err
	}
	owners := map[string]string{} // the dataset of each official file, by the file's name
	var selected []*results.Cell
	for _, e := range entries {
		chosen := used
		if chosen == nil {
			chosen, err = s.selected(selection, e)
			if err != nil {
				return nil, err
			}
			selected = append(selected, chosen)
		}
		if err := s.checkFolds(e.place, chosen); err != nil {
			return nil, err
		}
		e.chosen, e.fallback = e.moved(chosen), e.moved(fallback)
		if err := s.openTest(e, owners); err != nil {
			return nil, fault.Inputf("dataset %q: %w", e.place.Dataset, err)
		}
	}
	return entries, s.checkSet(selected, []*results.Cell{used, fallback})
}

// system returns a cell of the one system that the terms name, or nil if there are no terms.
// Of its repeats, it is the first that they fit.
func (s *submitter) system(flag string, words []string) (*results.Cell, error) {
	terms := filter.Parse(words)
	if len(terms) == 0 {
		return nil, nil
	}
	var cells, found []*results.Cell
	for i := range s.Summary.Cells {
		cell := &s.Summary.Cells[i]
		cells = append(cells, cell)
		isSameSystem := func(other *results.Cell) bool { return other.WithoutRepeat().Label() == cell.WithoutRepeat().Label() }
		if terms.Matches(cell) && !slices.ContainsFunc(found, isSameSystem) {
			found = append(found, cell)
		}
	}
	if err := terms.Check(cells); err != nil {
		return nil, fault.Inputf("%s: %w", flag, err)
	}
	if len(found) > 1 {
		return nil, fault.Inputf("%s fits %d systems, such as %q and %q: repeat it with a term KEY=VALUE that tells them apart",
			flag, len(found), found[0].Label(), found[1].Label())
	}
	return found[0], nil
}

// selected returns the cell that select chose for an entry.
func (s *submitter) selected(selection *compare.Selection, e *entry) (*results.Cell, error) {
	place := e.place
	cell, err := selection.For(s.Run, place.Dataset, place.Language)
	if err != nil {
		return nil, err
	}
	if cell == nil {
		return nil, fault.Inputf("nothing was chosen for dataset %q: name its system with --use, or leave it out with --only", place.Dataset)
	}
	if e.preferred != "" {
		return nil, fault.Inputf("select chose the variant %s in place of %s: name that dataset with --only, "+
			"and give it a split %s if it has none. To submit %[2]s all the same, name its system with --use",
			e.preferred, place.Dataset, place.Split)
	}
	// The test file may be new since the choice was made.
	return cell, s.refuseTestSet(s.grid, *cell)
}

// places returns the datasets that have the split to predict, each as a cell with nothing else.
func (s *submitter) places() (places []*results.Cell) {
	add := func(dataset, language string) {
		isAdded := slices.ContainsFunc(places, func(p *results.Cell) bool { return p.Dataset == dataset })
		if isAdded || s.grid.Datasets.Split(dataset, s.Split) == nil {
			return
		}
		place := &results.Cell{Dataset: dataset, Language: language, Split: s.Split}
		if family, ok := strings.CutSuffix(dataset, "/"+language); ok {
			place.Family = family
		}
		places = append(places, place)
	}
	for _, cell := range s.Summary.Cells {
		add(cell.Dataset, cell.Language)
	}
	// Raw leaves out a dataset that is prepared from another, so the other languages of such a one are tried by name.
	for _, d := range s.grid.Datasets.Raw() {
		add(d.Name, d.Language)
		for _, place := range places {
			add(place.Family+"/"+d.Language, d.Language)
		}
	}
	return places
}

// entries returns the datasets that Only names. Without Only they are those that took part in
// the choice, and any other language of the same [[dataset]] table that has no split to choose on.
func (s *submitter) entries(selection *compare.Selection) ([]*entry, error) {
	ran, families := map[string]bool{}, map[string]bool{"": true}
	var splits []string
	for _, cell := range s.Summary.Cells {
		if !slices.Contains(selection.Excluded, cell.Dataset) {
			ran[cell.Dataset], families[cell.Family] = true, true
		}
		if cell.Split != s.Split && !slices.Contains(splits, cell.Split) {
			splits = append(splits, cell.Split)
		}
	}
	only, places := filter.Parse(s.Only), s.places()
	var entries []*entry
	var skipped []string
	for _, place := range places {
		couldRun := slices.ContainsFunc(splits, func(split string) bool { return s.grid.Datasets.Split(place.Dataset, split) != nil })
		byDefault := ran[place.Dataset] || !couldRun && families[place.Family]
		switch {
		case len(only) > 0 && only.Matches(place), len(only) == 0 && byDefault:
			entries = append(entries, &entry{place: *place, preferred: selection.Preferred(place, places)})
		case len(only) == 0:
			skipped = append(skipped, place.Dataset)
		}
	}
	if places == nil {
		family, _, _ := strings.Cut(s.Summary.Cells[0].Dataset, "/")
		return nil, fault.Inputf("no dataset of %s has a split named %s: add its file, as in --set dataset.%s.%[2]s=FILE",
			s.Dir, s.Split, family)
	}
	if err := only.Check(places); err != nil {
		return nil, fault.Inputf("--only chooses datasets, by dataset or language: %w", err)
	}
	if entries == nil {
		return nil, fault.Inputf("the datasets that have a split named %s took no part in the choice: name them with --only", s.Split)
	}
	// A dataset gives way to its preferred variant, if that is submitted for too.
	wanted := map[string]bool{}
	for _, e := range entries {
		wanted[e.place.Dataset] = true
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return wanted[e.preferred] })
	if skipped != nil {
		s.Say(fmt.Sprintf("left out, since they took no part in the choice: %s (--only names the datasets to submit for)",
			strings.Join(skipped, ", ")))
	}
	return entries, nil
}

// openTest reads an entry's test file, and checks that its official files can be named and filled.
func (s *submitter) openTest(e *entry, owners map[string]string) (err error) {
	split := s.grid.Datasets.Split(e.place.Dataset, e.place.Split)
	file := split.File()
	if file.Path == "" {
		return fmt.Errorf("there is no test file %s: name the folder that data paths start from with --data", file.Name)
	}
	e.test, err = submission.Open(split, s.grid.Task.Shape)
	if err != nil {
		return err
	}
	e.fileNames, err = e.test.Names(s.grid.Task.Task, e.stem())
	if err != nil {
		return err
	}
	for _, name := range e.fileNames {
		if other, taken := owners[name]; taken {
			return fmt.Errorf("its file %s is also that of dataset %q: choose one with --only dataset=NAME", name, other)
		}
		owners[name] = e.place.Dataset
	}
	if s.Answer != "" {
		e.lastResort, err = s.parseAnswer(e.test.Split)
	}
	return err
}
