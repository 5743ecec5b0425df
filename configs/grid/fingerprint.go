package grid

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/settings"
)

// Fingerprint returns a hash of all that the config and its files say about a job. Unlike a cell's Inputs, it covers
// what shows only in records and warnings too, such as names, paths and prices. It may change from release to release.
func (g *Grid) Fingerprint(j *Job) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q\n", g.Task.Task, j.RunFiles)
	for _, cell := range j.Cells {
		fmt.Fprintf(hash, "%s %#v %#v %v\n", cell.Inputs, cell.Axes, cell.Params, cell.ListedPrices)
	}
	for _, s := range splitsRead(j) {
		d := s.Dataset
		fmt.Fprintf(hash, "%q\n", []string{s.Name, d.Name, d.Family, d.Language, d.FileLanguage, SplitDigest(s)})
		describe(hash, s.Specs()...)
	}
	describe(hash, j.Spec)
	describe(hash, j.Checks...)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// splitsRead adds to a job's splits those from which it may take its labels.
func splitsRead(j *Job) []*splits.Split {
	readsAnswers := false
	for key := range j.Spec.Walk() {
		readsAnswers = readsAnswers || key.Answers
	}
	others := slices.DeleteFunc(slices.Clone(j.Split.Dataset.Splits), func(s *splits.Split) bool {
		return s.Name != splits.Train && !readsAnswers
	})
	return lists.AppendNew(j.AllSplits(), others...)
}

// describe writes every key of some settings, the operational ones too.
func describe(w io.Writer, specs ...*settings.Spec) {
	for _, spec := range specs {
		fmt.Fprintf(w, "%q %q {", spec.Type, spec.Name)
		for key, value := range spec.All() {
			fmt.Fprintf(w, "%s=", key.Name)
			switch value := value.(type) {
			case *settings.Spec:
				describe(w, value)
			case settings.Source:
				fmt.Fprintf(w, "%q %q %s,", value.Name, paths.Absolute(value.Path), value.SHA256)
			default:
				fmt.Fprintf(w, "%#v,", value)
			}
		}
		fmt.Fprintln(w, "}")
	}
}
