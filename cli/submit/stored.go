package submit

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
	"github.com/claimgrid/claimgrid/settings"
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

// load returns the experiment that has just these cells, of which only the names count.
func (s Stored) load(cells []results.Cell) (*experiments.Experiment, error) {
	text, err := s.config()
	if err != nil {
		return nil, err
	}
	summary := *s.Summary
	summary.Cells, summary.Limit = cells, 0
	places := folders.ReadPlaces(s.Dir)
	data := cmp.Or(s.Data, dataFolder(places))
	locate := func(file results.File) (string, error) {
		name := filepath.FromSlash(file.Name)
		switch place := places.Data[file.Name]; {
		case file.Kind == results.PromptFile:
			return history.Path(s.Dir, folders.PromptPath(file))
		case s.Data == "" && exists(place):
			return place, nil
		case filepath.IsAbs(name):
			return name, nil
		}
		if path := filepath.Join(cmp.Or(data, os.Getenv("CLAIMGRID_DATA")), name); exists(path) {
			return path, nil
		}
		if place := places.Data[file.Name]; exists(place) { // such as a stop list, which did not move with the data
			return place, nil
		}
		return "", fault.Inputf("the data file %s is not at hand: name its folder with --data", file.Name)
	}
	dir, _, _ := history.Split(s.Dir)
	return experiments.Load(filepath.Join(dir, folders.ConfigFile), s.Registry, experiments.Options{
		Text: string(text), Data: data, Set: s.Set, Trust: s.Trust,
		Repeat: &experiments.Repeat{Name: s.Dir, Summary: &summary, Earlier: s.Summary, Further: true, Locate: locate},
	})
}

// config returns the run's config, or says why it has none.
func (s Stored) config() ([]byte, error) {
	text, err := folders.ReadFile(s.Dir, folders.ConfigFile)
	isScoredFile := func(cell results.Cell) bool { return cell.Params["gold"] != nil }
	switch {
	case err == nil && s.Summary.Provenance != nil:
		return text, nil
	case s.Summary.Provenance == nil && slices.ContainsFunc(s.Summary.Cells, isScoredFile):
		return nil, fault.Inputf("%s holds scored files, and no system that could be run: check a finished file with --check", s.Dir)
	case s.Summary.Format == 1:
		return nil, fault.Inputf("%s: format 1 kept no config for this run: run its config again", s.Dir)
	}
	return nil, fault.Inputf("%s has no config that could be run: run its config again", s.Dir)
}

// dataFolder returns the folder that the run's data paths started from, if it is still there.
func dataFolder(places folders.Places) string {
	for _, name := range slices.Sorted(maps.Keys(places.Data)) {
		path := places.Data[name]
		if folder, ok := strings.CutSuffix(path, string(filepath.Separator)+filepath.Clean(name)); ok && exists(path) {
			return folder
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Vetter returns a function that refuses a cell whose split is a test set, whatever
// it is called. It judges by what is at hand, so results without their data pass.
func (s Stored) Vetter() func(results.Cell) error {
	experiment, _ := s.load(s.Summary.Cells)
	return func(cell results.Cell) error { return s.vet(experiment, cell) }
}

func (s Stored) vet(experiment *experiments.Experiment, cell results.Cell) error {
	if reason := s.whyTest(experiment, cell); reason != "" {
		return fault.Inputf("%s: %q is taken for a test set, since %s. Nothing is selected: %s", s.Dir, strings.TrimSpace(cell.Dataset+" "+cell.Split), reason, compare.NotOnTest)
	}
	return nil
}

func (s Stored) whyTest(experiment *experiments.Experiment, cell results.Cell) string {
	if gold, scored := cell.Params["gold"].(string); scored && s.Summary.Provenance == nil {
		checksum, _ := cell.Params["gold_sha256"].(string)
		return compare.TestFile(gold, checksum)
	} else if experiment == nil {
		return ""
	}
	_, file, _ := experiment.File(cell.Dataset, cell.Split)
	if reason := compare.TestFile(file.Name, s.checksum(file)); reason != "" {
		return reason
	}
	var inputs []string
	for _, d := range experiment.Datasets() {
		for _, split := range d.Splits {
			if !compare.IsTestName(split) || d.Language != cell.Language {
				continue
			}
			test, err := d.Load(split)
			if err != nil {
				continue
			}
			if inputs == nil {
				inputs = s.inputs(cell)
			}
			if reason := compare.TestItems(inputs, test); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// inputs returns as many of a cell's texts as can be read. Selecting reports a damaged file.
func (s Stored) inputs(cell results.Cell) (texts []string) {
	for item, err := range results.Items[struct{ Input string }](s.Dir, cell.ID) {
		if err == nil {
			texts = append(texts, item.Input)
		}
	}
	return texts
}

// checksum is the one that the run recorded, which is known even if the file has gone.
func (s Stored) checksum(file settings.Source) string {
	files := s.Summary.Provenance.Files
	if i := slices.IndexFunc(files, func(f results.File) bool { return f.Name == file.Name }); i >= 0 {
		return files[i].SHA256
	}
	return file.SHA256
}
