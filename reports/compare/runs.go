package compare

import (
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A Run is one run of a results folder.
type Run struct {
	Dir     string // the folder, or DIR@N
	Summary *results.Summary
	read    ReadFunc

	// JoinedIDs gives the ids that its cells have in a report on several runs.
	JoinedIDs map[string]string
}

// Open reads the summary of a run, which is named as for results.Open.
func Open(name string) (*Run, error) {
	summary, err := results.ReadSummary(name)
	dir := filepath.Clean(name)
	return &Run{Dir: dir, Summary: summary, read: ReaderOf(dir)}, err
}

// ReaderOf returns the plain way to read the items of the results in dir.
func ReaderOf(dir string) ReadFunc { return readerWithin(dir, "", "") }

// readerWithin reads only the items of a slice, unless the field is empty.
func readerWithin(dir, field, value string) ReadFunc {
	return func(cell *results.Cell, predictions bool) ([]folders.Answer, error) {
		reading := folders.Reading{Items: cell.Items, Field: field, Value: value}
		if predictions {
			reading.Hits = folders.AllHits
		}
		return reading.Answers(dir, cell.ID)
	}
}

// checksum returns that of a file which the run read, or "".
func (r *Run) checksum(name string) string {
	if r.Summary.Provenance == nil {
		return ""
	}
	files := r.Summary.Provenance.Files
	if i := slices.IndexFunc(files, func(f results.File) bool { return f.Name == name }); i >= 0 {
		return files[i].SHA256
	}
	return ""
}

func renameFormerMetrics(runs []*Run) (warnings []string) {
	summaries := make([]*results.Summary, len(runs))
	for i, run := range runs {
		summaries[i] = run.Summary
	}
	return view.RenameFormerMetrics(summaries...)
}
