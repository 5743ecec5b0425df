package cli

import (
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/reports/export"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export DIR... --out FILE",
		Short: "Write every cell's items as one Parquet or CSV table",
		Long: `Write every cell's items as one flat table, with a row for each item of each
cell. DIR@N is run N of a folder.

Parquet has typed columns and the exact texts. CSV is safe to open in a
spreadsheet: line breaks become spaces, and a formula gets an apostrophe.`,
		Example: `  claimgrid export results --out items.parquet
  claimgrid export results@1 results --only split=dev --out items.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	out := command.Flags().String("out", "", "`file` to write, whose name ends in .parquet or .csv")
	only := command.Flags().StringArray("only", nil, onlyCellsHelp)
	_ = command.MarkFlagRequired("out") // it fails only for a flag that is not declared

	command.RunE = func(command *cobra.Command, dirs []string) error {
		runs, err := a.openRuns(command, dirs)
		if err != nil {
			return err
		}
		written, err := export.Write(command.Context(), *out, runs, *only)
		if err != nil {
			return err
		}
		for _, warning := range written.Warnings {
			a.say("warning: %s", warning)
		}
		a.say("wrote %s of %s to %s", english.Plural(written.Rows, "item", ""), english.Plural(written.Cells, "cell", ""), *out)
		return nil
	}
	return command
}
