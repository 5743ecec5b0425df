package scoring

import (
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// claim opens a results folder for scored files. It refuses that of a run,
// whose cells took calls to make and would be displaced.
func claim(dir string) (*folders.Folder, error) {
	if info, err := os.Stat(filepath.Join(dir, folders.ConfigFile)); err == nil && info.Size() > 0 {
		return nil, fault.Inputf("%s holds a run or a config: give --out a folder of its own, and name both to compare", dir)
	}
	return folders.Claim(dir)
}

// store writes a cell as a run would have.
func (g *gold) store(folder *folders.Folder, cell results.Cell, items []results.Item) error {
	writer, err := folder.NewCell(cell.ID, g.task == datasets.Retrieve)
	if err != nil {
		return err
	}
	tag := slug.Make(cell.System, "claimgrid")
	for _, item := range items {
		record, err := folders.Encode(item, tag)
		if err != nil {
			return err
		}
		if err := writer.Append(record); err != nil {
			return err
		}
	}
	return writer.Commit(cell)
}
