package grid

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// A run file holds rankings by the ids of one split of one dataset. Splits often number
// their rows alike, so on another split it would give wrong rankings without any error.
// This file finds the jobs that would read the run file of another split.

// RunFileFaults says, for each chosen job that would read the run file of another split, why it
// may not run. It compares the jobs with each other, and with the last run in the folder out.
func (g *Grid) RunFileFaults(out string) map[*Job]error {
	faults := map[*Job]error{}
	readers := earlierReaders(g, out)
	for _, j := range g.Chosen {
		if err := cmp.Or(j.sharedRunFile, checkEarlierReaders(g, j, readers)); err != nil {
			faults[j] = err
		}
	}
	return faults
}

// runFile returns the file that a path names for a split.
func runFile(g *Grid, path string, s *splits.Split) settings.Source {
	return g.Files.Source(settings.File, s.FillPath(path))
}

// markSharedRunFiles marks each chosen job whose run file is also that of another split. The other
// split is that of another chosen job, or one that the config names while the command names others.
func markSharedRunFiles(g *Grid) {
	if g.Options.Repeat.Exact() {
		return
	}
	owners := map[string]*splits.Split{} // by the file's checksum
	for _, j := range g.Chosen {
		for _, path := range j.RunFiles {
			for _, s := range append(writtenFor(g, path, j.Split.Dataset), j.Split) {
				file := runFile(g, path, s)
				owner := cmp.Or(owners[file.SHA256], s)
				owners[file.SHA256] = owner
				if !owner.SameIDs(s) && j.sharedRunFile == nil {
					j.sharedRunFile = fmt.Errorf("%w, or %s", sharedFileError(file.Name, owner, s), howToRunOne(owner, s))
				}
			}
		}
	}
}

// writtenFor returns the splits of a dataset that a path was written for, which are
// those that the config names. A path that the command gives is for the command's splits.
func writtenFor(g *Grid, path string, d *splits.Dataset) []*splits.Split {
	typed := slices.ContainsFunc(g.Options.Set, func(assignment string) bool {
		_, value, _ := settings.ParseAssignment(assignment) // Load has parsed it
		return holdsText(value, path)
	})
	if typed || g.Options.Repeat != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.Splits), func(s *splits.Split) bool { return !slices.Contains(g.writtenSplits, s.Name) })
}

// holdsText reports whether a config's value is a text, or has it at any depth.
func holdsText(value any, text string) bool {
	holds := func(inner any) bool { return holdsText(inner, text) }
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, holds)
	case Table:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holds)
	}
	return value == text
}

// earlierReaders returns the splits for which a stored run read each run file, by the file's
// checksum. That run is the one that is being repeated, or else the last in the folder out.
func earlierReaders(g *Grid, out string) map[string][]*splits.Split {
	if !slices.ContainsFunc(g.Jobs, func(j *Job) bool { return len(j.RunFiles) > 0 }) {
		return nil
	}
	var summary *results.Summary
	text := g.Text
	if g.Options.Repeat != nil {
		summary = g.Options.Repeat.Earlier
	} else if out != "" {
		summary, _ = results.ReadSummary(out) // a first run has none
		stored, _ := folders.ReadFile(out, folders.ConfigFile)
		text = string(stored)
	}
	if summary == nil || text == "" {
		return nil
	}
	earlier, err := Load(g.Path, g.Registry, Options{Text: text, Repeat: &Repeat{Summary: summary}})
	if err != nil { // as when it was made with another program's methods
		return nil
	}
	readers := map[string][]*splits.Split{}
	for _, j := range earlier.Jobs {
		for _, path := range j.RunFiles {
			checksum := runFile(earlier, path, j.Split).SHA256
			readers[checksum] = lists.AppendNew(readers[checksum], j.Split)
		}
	}
	return readers
}

// checkEarlierReaders refuses a job whose run file a stored run read for a split with other ids.
func checkEarlierReaders(g *Grid, j *Job, readers map[string][]*splits.Split) error {
	for _, path := range j.RunFiles {
		file := runFile(g, path, j.Split)
		for _, s := range readers[file.SHA256] {
			switch {
			case s.SameIDs(j.Split):
			case s.Dataset.Name == j.Split.Dataset.Name && s.Name == j.Split.Name:
				return fmt.Errorf("the stored run read the run file %s for %s %s, whose data has changed since, "+
					"so its ids may mean other rows: name the file for the new data or, if this one still fits, "+
					"run into another folder with --out", file.Name, s.Dataset.Name, s.Name)
			default:
				return fmt.Errorf("%w, or name the right file with --set. The stored run read it for %s %s",
					sharedFileError(file.Name, s, j.Split), s.Dataset.Name, s.Name)
			}
		}
	}
	return nil
}

func sharedFileError(name string, owner, other *splits.Split) error {
	mark := splits.DatasetMark
	if owner.Name != other.Name {
		mark = splits.SplitMark
	} else if owner.Dataset.Language != other.Dataset.Language {
		mark = splits.LanguageMark
	}
	return fmt.Errorf("the run file %s can't serve both %s %s and %s %s, since its ids belong to one of them: "+
		"give each a file of its own and write %s in the path", name, owner.Dataset.Name, owner.Name, other.Dataset.Name, other.Name, mark)
}

// howToRunOne says how to run only the one of two splits that a file was made for.
func howToRunOne(owner, other *splits.Split) string {
	if owner.Name == other.Name {
		return "choose one dataset with --only"
	}
	return fmt.Sprintf("name only the file's own split in the config, as in splits = [%q]", other.Name)
}
