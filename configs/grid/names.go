package grid

import (
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/names"
)

// checkPrintNames refuses a print name for something that the config lacks, and one name for two things.
func checkPrintNames(g *Grid) error {
	printed, err := names.Read(g.Report)
	if err != nil || len(printed) == 0 || g.Options.Repeat != nil { // a stored run's were checked when it ran
		return err
	}
	cells := nameableCells(g)
	err = printed.CheckKnown(cells)
	if err != nil && len(g.Options.Set)+len(g.Options.Splits) > 0 {
		// The name may be for something that a flag has taken out. If the config can't do without its flags, there is no telling.
		err = nil
		if plain := withoutFlags(g); plain != nil {
			err = printed.CheckKnown(slices.Concat(cells, nameableCells(plain)))
		}
	}
	if err != nil {
		return err
	}
	return printed.CheckDistinct(cells)
}

// nameableCells returns the grid's cells, and one for each dataset, since a table may also show those that are not scored.
func nameableCells(g *Grid) []*results.Cell {
	cells := g.cells()
	for _, d := range g.Datasets {
		cells = append(cells, &results.Cell{Dataset: d.Name, Family: d.Family, Language: d.Language})
	}
	return cells
}

// withoutFlags returns the grid of the config as it is written, less its [report] table, or nil if that gives none.
func withoutFlags(g *Grid) *Grid {
	plain := &Grid{Path: g.Path, Text: g.Text, Registry: g.Registry, Files: files.NewFinder(filepath.Dir(g.Path), g.Options.Data, nil)}
	plain.Files.Stages = g.Files.Stages
	plain.config, _ = Parse(g.Text) // Load has parsed it
	delete(plain.config.Top, "report")
	if plain.read() != nil {
		return nil
	}
	return plain
}
