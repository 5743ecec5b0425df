package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/runners/argument"
)

func (a *app) graphsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "graphs DIR",
		Short: "Draw the argument graph of each item that has premises, as SVG",
		Long: `Draw the argument graph of each item that has premises, as SVG.

A graph is written to OUT/CELL/N-ID.svg, where N is the item's place in its cell.`,
		Example: `  claimgrid graphs results/safe
  claimgrid graphs results/safe --system SAFE --item 238.json --out figures`,
		Args: cobra.ExactArgs(1),
	}
	out := command.Flags().String("out", "", "the folder to write to (default DIR/graphs)")
	systems := command.Flags().StringArray("system", nil, "draw only this system's items; may be repeated")
	ids := command.Flags().StringArray("item", nil, "draw only the item with this id; may be repeated")
	command.RunE = func(command *cobra.Command, args []string) error {
		summary, err := results.ReadSummary(args[0])
		if err != nil {
			return err
		}
		if err := checkSystemNames(summary, *systems); err != nil {
			return err
		}
		folder := *out
		if folder == "" {
			home, err := folders.Home(args[0])
			if err != nil {
				return err
			}
			folder = filepath.Join(home, "graphs")
		}
		var drawn []string
		for _, cell := range summary.Cells {
			if *systems != nil && !slices.Contains(*systems, cell.System) {
				continue
			}
			more, err := drawGraphs(args[0], cell.ID, *ids, folder)
			if err := cmp.Or(err, command.Context().Err()); err != nil {
				return err
			}
			drawn = append(drawn, more...)
		}
		if len(drawn) > 0 {
			_, err = fmt.Fprintf(a.stdout, "Graphs written to %s: %d\n", folder, len(drawn))
		}
		undrawn := slices.DeleteFunc(*ids, func(id string) bool { return slices.Contains(drawn, id) })
		switch {
		case len(undrawn) > 0:
			return fault.Inputf("%s has no item with premises among those with the ids %q", args[0], undrawn)
		case len(drawn) > 0:
			return err
		case *systems != nil:
			return fault.Inputf("%s has no item with premises among those of the systems %q", args[0], *systems)
		}
		return fault.Inputf(`%s has no item with premises: `+
			`they come from methods such as "direct" and "extractive" of the task justify`, args[0])
	}
	return command
}

func checkSystemNames(summary *results.Summary, names []string) error {
	var known []string
	for _, cell := range summary.Cells {
		if !slices.Contains(known, cell.System) {
			known = append(known, cell.System)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fault.Inputf("--system: %w", suggest.Unknown("system", name, known))
		}
	}
	return nil
}

// drawGraphs draws a cell's items with the given ids, or all, and returns the ids drawn.
func drawGraphs(dir, cellID string, ids []string, folder string) (drawn []string, err error) {
	place := 0
	for item, err := range results.Items[results.Item](dir, cellID) {
		if err != nil {
			return drawn, err
		}
		place++
		if len(item.Prediction.Premises) == 0 || ids != nil && !slices.Contains(ids, item.ID) {
			continue
		}
		path := filepath.Join(folder, cellID, fmt.Sprintf("%d-%s.svg", place, slug.Make(item.ID, "item")))
		if err := atomicfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(argument.SVG(item.Input, item.Prediction.Premises, item.Prediction.Label))
			return err
		}); err != nil {
			return drawn, err
		}
		drawn = append(drawn, item.ID)
	}
	return drawn, nil
}
