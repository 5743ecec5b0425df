package folders

import (
	"fmt"
	"path"

	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/history"
)

// HasCell reports whether the newest run lists a cell.
func (f *Folder) HasCell(id string) bool { return len(f.top.At(path.Join(cellsFolder, id))) > 0 }

// CellStamp changes when the newest run has other files for some cells, or when one of those is edited or deleted.
func (f *Folder) CellStamp(cells []results.Cell) string {
	var files history.Files
	for _, cell := range cells {
		files = append(files, f.top.At(path.Join(cellsFolder, cell.ID))...)
	}
	return f.stampOf(files)
}

// SplitStamp is the same for the files that the newest run's cells share: the prepared rows and the documents.
func (f *Folder) SplitStamp() string {
	return f.stampOf(f.top.At(preparedFolder)) + f.stampOf(f.top.At(history.DocumentsFile))
}

func (f *Folder) stampOf(files history.Files) string {
	places := make([]string, len(files))
	for i, file := range files {
		places[i] = paths.Absolute(f.atTop(file.Path))
	}
	return digest.Of(fmt.Sprint(files), stamp.Files(places...))
}
