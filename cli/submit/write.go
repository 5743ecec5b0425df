package submit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/slug"
)

// write writes a dataset's official files to a scratch folder, checks them there, and moves them into place if all pass.
func (s *submitter) write(e *entry, predictions []answers.Prediction) ([]*submission.Report, error) {
	tag := cmp.Or(s.Tag, slug.Make(e.chosen.Label(), "claimgrid"))
	files, err := e.test.Files(s.grid.Task.Task, predictions, e.stem(), tag)
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(s.Out, Folder)
	scratch := atomicfile.Partial(folder)
	defer os.RemoveAll(scratch)
	var reports []*submission.Report
	for _, file := range files {
		path := filepath.Join(scratch, file.Name)
		if err := atomicfile.WriteFile(path, file.Content); err != nil {
			return nil, err
		}
		report, err := e.test.Check(path)
		if err != nil {
			return nil, err
		}
		if report.Problems != nil {
			return nil, fmt.Errorf("%s fails its check: %s", file.Name, strings.Join(report.Problems, "; "))
		}
		if err := e.test.Verify(path, s.grid.Task.Shape, predictions); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for i, report := range reports {
		path := filepath.Join(folder, files[i].Name)
		if err := os.Rename(report.File, path); err != nil {
			return nil, err
		}
		report.File = path
	}
	return reports, nil
}

// leftovers returns a sentence about a file that an earlier command wrote, which could be taken for this one's.
func (s *submitter) leftovers(e *entry) string {
	path := filepath.Join(s.Out, Folder, e.fileNames[0])
	if paths.IsFile(path) {
		return fmt.Sprintf(". %s is from an earlier command", path)
	}
	return ""
}
