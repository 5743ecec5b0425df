package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/retrievers"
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

// runFile returns the file that a path names for a split.
func (e *Experiment) runFile(written string, s *split) settings.Source {
	return e.files.source(settings.File, s.fill(written))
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
	owners := map[string]*split{} // by the file's checksum
	for _, j := range e.chosenJobs() {
		for _, written := range j.runFiles {
			for _, s := range append(e.writtenFor(written, j.dataset), j.split) {
				file := e.runFile(written, s)
				owner := cmp.Or(owners[file.SHA256], s)
				owners[file.SHA256] = owner
				if !owner.sameIDs(s) {
					j.carried = cmp.Or(j.carried, fmt.Errorf("%w, or %s", carriedError(file.Name, owner, s), runApart(owner, s)))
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

// earlierReaders returns the splits for which a stored run read each run file, by the file's
// checksum. That run is the one that is submitted, or else the last in the results folder.
func (e *Experiment) earlierReaders(out string) map[string][]*split {
	if !slices.ContainsFunc(e.jobs, func(j *job) bool { return len(j.runFiles) > 0 }) {
		return nil
	}
	var summary *results.Summary
	text := e.text
	if e.options.Repeat != nil {
		summary = e.options.Repeat.Earlier
	} else if out != "" {
		summary, _ = results.ReadSummary(out) // a first run has none
		stored, _ := folders.ReadFile(out, folders.ConfigFile)
		text = string(stored)
	}
	if summary == nil || text == "" {
		return nil
	}
	earlier, err := Load(e.path, e.registry, Options{Text: text, Repeat: &Repeat{Summary: summary}})
	if err != nil { // as when another program's methods made it
		return nil
	}
	readers := map[string][]*split{}
	for _, j := range earlier.jobs {
		for _, written := range j.runFiles {
			checksum := earlier.runFile(written, j.split).SHA256
			readers[checksum] = lists.AppendNew(readers[checksum], j.split)
		}
	}
	return readers
}

// carriedFrom refuses a job whose run file a stored run read for a split of other files.
func (e *Experiment) carriedFrom(readers map[string][]*split, j *job) error {
	for _, written := range j.runFiles {
		file := e.runFile(written, j.split)
		for _, s := range readers[file.SHA256] {
			switch {
			case s.sameIDs(j.split):
			case s.dataset.name == j.dataset.name && s.name == j.split.name:
				return fmt.Errorf("the stored run read the run file %s for %s %s, whose data has changed since, so its ids may mean other rows: "+
					"name the file for the new data or, if this one still fits, run into another folder with --out", file.Name, s.dataset.name, s.name)
			default:
				return fmt.Errorf("%w, or name the right file with --set. The stored run read it for %s %s",
					carriedError(file.Name, s, j.split), s.dataset.name, s.name)
			}
		}
	}
	return nil
}

// checkRunFiles refuses a run file that has nothing for any item of the job's split, whatever part of that is run.
func (e *Experiment) checkRunFiles(w *workspace, j *job) error {
	if len(j.runFiles) == 0 || e.options.Repeat != nil && !e.options.Repeat.Further { // the latter is repeated as it ran
		return nil
	}
	loaded, err := j.split.load()
	if err != nil {
		return err
	}
	queries := make([]retrievers.Query, len(loaded.Items))
	for i, item := range loaded.Items {
		queries[i].ID = item.Input.ID
		if len(j.split.steps) == 0 { // or else the text is not known yet
			queries[i].Text = item.Input.Text
		}
	}
	if err := retrievers.CheckRunFiles(w.ctx, w.env.Env, j.spec, queries); err != nil {
		return fmt.Errorf("%v: %w", j.split, err)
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
