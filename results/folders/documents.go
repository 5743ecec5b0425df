package folders

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/documents"
	"github.com/claimgrid/claimgrid/results/history"
)

// WriteDocuments gives documents to a folder that CopyCell fills.
func WriteDocuments(dir string, all []documents.Document) error {
	return atomicfile.Write(filepath.Join(dir, history.DocumentsFile), asLines(all))
}

// WantDocuments notes those that the item at a position in a cell points to. Finish stores their texts.
func (f *Folder) WantDocuments(cell *results.Cell, position int, item results.Item) {
	f.documents.Add(cell, position, Abridged(item))
}

// documentsFile returns the content of the new run's file of documents, or nil if it has none.
// No score rests on them, so what cannot be read is only a warning in the summary.
func (f *Folder) documentsFile(summary *results.Summary) filler {
	if f.keepsAllCells(summary) && history.Exists(f.atTop(history.DocumentsFile)) {
		return asCopy(os.DirFS(f.dir), history.DocumentsFile)
	}
	var err error
	for i := range summary.Cells {
		cell := &summary.Cells[i]
		from, adopted := f.adopted[cell.ID]
		if adopted || f.written[path.Join(cellsFolder, cell.ID)] == nil {
			err = cmp.Or(err, f.documents.AddStored(cmp.Or(from, f.dir), cell))
		}
	}
	all, collectErr := f.documents.Collect()
	if err := cmp.Or(err, collectErr); err != nil {
		summary.Warn(results.Warning{Kind: results.DataWarning, Text: fmt.Sprint(PageFile, " may lack the text of some documents: ", err)})
	}
	if all == nil {
		return nil
	}
	return asLines(all)
}

// keepsAllCells reports whether the new run has just the cells of the one before, and so its documents.
func (f *Folder) keepsAllCells(summary *results.Summary) bool {
	before := 0
	for part := range f.top.Parts() {
		if path.Dir(part) == cellsFolder {
			before++
		}
	}
	return before == len(summary.Cells) && len(f.adopted) == 0 && !slices.ContainsFunc(summary.Cells, func(cell results.Cell) bool {
		return f.written[path.Join(cellsFolder, cell.ID)] != nil || !f.HasCell(cell.ID)
	})
}
