package compare

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// Save keeps the selection with a run, and returns the file's path.
func (s *Selection) Save(run *Run) (string, error) {
	data, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return "", err
	}
	home, err := folders.Home(run.Dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(home, folders.SelectionFile)
	return path, atomicfile.WriteFile(path, append(data, '\n'))
}

// ReadSelection returns the selection that was saved with a run.
func ReadSelection(run *Run) (*Selection, error) {
	data, err := folders.ReadFile(run.Dir, folders.SelectionFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Inputf("nothing has been chosen in %s: run `claimgrid select` on it, or name a system with --use", run.Dir)
	}
	s := new(Selection)
	if err == nil {
		err = json.Unmarshal(data, s)
	}
	if err == nil && (s.Format < 1 || s.Format > results.Format || s.Overall == nil && len(s.Each) == 0) {
		err = errors.New("it holds no choice that this claimgrid can read")
	}
	if err != nil {
		return nil, fault.Inputf("%s: %w; run `claimgrid select` again", filepath.Join(run.Dir, folders.SelectionFile), err)
	}
	return s, nil
}

// choiceFor returns the choice that holds for a dataset. If that took no part, it is
// the choice for its language, or else the overall one, or else nil.
func (s *Selection) choiceFor(dataset, language string) *Choice {
	at := slices.IndexFunc(s.Each, func(c Choice) bool {
		return slices.Contains(c.Datasets, dataset) || c.Variants[dataset] != ""
	})
	if at < 0 && language != "" {
		at = slices.IndexFunc(s.Each, func(c Choice) bool { return languages.Same(c.Language, language) })
	}
	if at < 0 {
		return s.Overall
	}
	return &s.Each[at]
}

// For returns the run's cell that was chosen for a dataset, or nil if none was.
func (s *Selection) For(run *Run, dataset, language string) (*results.Cell, error) {
	choice := s.choiceFor(dataset, language)
	if choice == nil || len(choice.Candidates) == 0 {
		return nil, nil
	}
	best, k := choice.Candidates[0], max(0, slices.Index(choice.Datasets, dataset))
	for i, cell := range run.Summary.Cells {
		if k < len(best.Cells) && k < len(best.Inputs) && cell.ID == best.Cells[k] && cell.Inputs == best.Inputs[k] {
			return &run.Summary.Cells[i], nil
		}
	}
	if len(s.Folders) > 1 {
		return nil, fault.Inputf("%s does not hold %q, which was chosen for %s: run `claimgrid %s`, or select again if that run has changed",
			run.Dir, best.Name, dataset, s.SubmitArguments(best.Folder))
	}
	return nil, fault.Inputf("%s has been run with other settings or data since %s was chosen: run `claimgrid select` again",
		run.Dir, best.Name)
}

// ChosenFolders returns those of the folders that hold a chosen cell.
func (s *Selection) ChosenFolders() []string {
	choices := s.Each
	if len(choices) == 0 {
		choices = s.choices()
	}
	return slices.DeleteFunc(slices.Clone(s.Folders), func(folder string) bool {
		return !slices.ContainsFunc(choices, func(c Choice) bool { return c.Candidates[0].Folder == folder })
	})
}

// SubmitArguments returns the command that submits what was chosen from one of the folders.
func (s *Selection) SubmitArguments(folder string) string {
	var datasets []string
	for _, c := range s.Each {
		if len(c.Candidates) > 0 && c.Candidates[0].Folder == folder {
			datasets = append(datasets, c.Datasets...)
		}
	}
	if len(datasets) == 0 || len(datasets) == len(s.Each) {
		return "submit " + folder
	}
	return "submit " + folder + " --only dataset=" + strings.Join(datasets, ",")
}

// Preferred returns the variant that was chosen instead of a cell's dataset, or "" if none was. The cell is
// one of the places to submit for. A language that took no part in the selection gets the [[dataset]] table
// that was chosen for those that did.
func (s *Selection) Preferred(place *results.Cell, places []*results.Cell) string {
	choice := s.choiceFor(place.Dataset, place.Language)
	if choice == nil {
		return ""
	}
	winner := choice.Variants[place.Dataset]
	if winner != "" || place.Family == "" {
		return winner
	}
	ofTable := func(dataset, family string) bool { return strings.HasPrefix(dataset, family+"/") }
	if slices.ContainsFunc(choice.Datasets, func(dataset string) bool { return ofTable(dataset, place.Family) }) {
		return ""
	}
	for _, other := range places {
		for loser, winner := range choice.Variants {
			if other.Language == place.Language && ofTable(loser, place.Family) && ofTable(winner, other.Family) {
				return other.Dataset
			}
		}
	}
	return ""
}
