package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A run file holds rankings by the ids of one split of one dataset. Splits often
// number their rows alike, so on another split it would give wrong rankings in silence.

const (
	splitMark   = "{split}"
	datasetMark = "{dataset}"
)

// fill returns a path as it reads for this split.
func (s *split) fill(written string) string {
	return strings.NewReplacer(splitMark, s.name, languageMark, s.dataset.language, datasetMark, s.dataset.family).Replace(written)
}

// splitFile returns the file that a path names for the split with the given role.
func (l *linker) splitFile(role settings.SplitRole, written string) any {
	if role == settings.EvaluatedSplit {
		l.runFiles = append(l.runFiles, written)
	}
	switch {
	case l.split == nil: // the settings are only checked, so no file is read
		return settings.Source{Name: written, SHA256: written}
	case role == settings.TrainingSplit:
		return cmp.Or(l.split.dataset.taughtSplit(l.split), l.split).fill(written)
	}
	return l.split.fill(written)
}

// markCarried marks each chosen job whose run file is also that of another split: of
// another chosen job, or of one that the config names when the command names others.
func (e *Experiment) markCarried() {
	if e.options.Repeat != nil && !e.options.Repeat.Further { // it is repeated as it ran
		return
	}
	owners := map[string]*split{} // by the file's name
	for _, j := range e.chosenJobs() {
		for _, written := range j.runFiles {
			for _, s := range append(e.writtenFor(written, j.dataset), j.split) {
				name := path.Clean(s.fill(written))
				owners[name] = cmp.Or(owners[name], s)
				if !owners[name].sameIDs(s) {
					j.carried = cmp.Or(j.carried, fmt.Errorf("%w, or %s", carriedError(name, owners[name], s), runApart(owners[name], s)))
				}
			}
		}
	}
}

// writtenFor returns the splits of a dataset that a path was written for, which are
// those that the config names. A path that the command gives is for the command's splits.
func (e *Experiment) writtenFor(written string, d *dataset) []*split {
	typed := slices.ContainsFunc(e.options.Set, func(assignment string) bool { return strings.Contains(assignment, written) })
	if typed || e.options.Repeat != nil {
		return nil
	}
	top, _ := settings.Decode("config", Keys(), e.config.Top, nil) // Load has checked it
	return slices.DeleteFunc(slices.Clone(d.splits), func(s *split) bool { return !slices.Contains(top.Texts("splits"), s.name) })
}

// earlierRun returns the stored run that a run into a results folder follows, or nil.
func (e *Experiment) earlierRun(out string) *results.Summary {
	if e.options.Repeat != nil {
		return e.options.Repeat.Earlier
	} else if out == "" || !slices.ContainsFunc(e.jobs, func(j *job) bool { return len(j.runFiles) > 0 }) {
		return nil
	}
	summary, _ := results.ReadSummary(out) // a first run has none
	return summary
}

// carriedFrom refuses a job whose system read the same run file for another split in a stored run.
func (e *Experiment) carriedFrom(earlier *results.Summary, j *job) error {
	if earlier == nil || earlier.Provenance == nil {
		return nil
	}
	for _, written := range j.runFiles {
		file := e.files.source(settings.File, j.split.fill(written))
		if !slices.Contains(earlier.Provenance.Files, results.File{Name: file.Name, Kind: results.DataFile, SHA256: file.SHA256}) {
			continue
		}
		for _, cell := range earlier.Cells {
			s := e.splitOf(cell)
			if s != nil && s.fill(written) == file.Name && !s.sameIDs(j.split) && reads(cell, j, file) {
				return fmt.Errorf("%w, or name the right file with --set. The stored run read it for %s %s",
					carriedError(file.Name, s, j.split), cell.Dataset, cell.Split)
			}
		}
	}
	return nil
}

// reads reports whether a stored cell read a file of a job. A vote's settings do not show its voters' files.
func reads(cell results.Cell, j *job, file settings.Source) bool {
	for _, value := range cell.Params {
		if value == any(file.Name) {
			return true
		}
	}
	return cell.System == j.system && j.hasVoters()
}

func (v *variant) hasVoters() bool {
	for key := range v.spec.All() {
		if key.Kind == settings.System {
			return true
		}
	}
	return false
}

// splitOf returns the config's split that a stored cell ran on, or nil.
func (e *Experiment) splitOf(cell results.Cell) *split {
	for _, d := range e.datasets {
		if d.name == cell.Dataset {
			return d.split(cell.Split)
		}
	}
	return nil
}

func carriedError(name string, owner, other *split) error {
	mark := datasetMark
	if owner.name != other.name {
		mark = splitMark
	} else if owner.dataset.language != other.dataset.language {
		mark = languageMark
	}
	return fmt.Errorf("the run file %s can't serve both %s %s and %s %s, since its ids belong to one of them: "+
		"give each a file of its own and write %s in the path", name, owner.dataset.name, owner.name, other.dataset.name, other.name, mark)
}

// runApart says how to run only the one of two splits that a file was made for.
func runApart(owner, other *split) string {
	if owner.name == other.name {
		return "choose one dataset with --only"
	}
	return fmt.Sprintf("name only the file's own split in the config, as in splits = [%q]", other.name)
}
