package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/folders"
	"github.com/claimgrid/claimgrid/reports"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report DIR",
		Short: "Draw a run's tables, plots and page again, from its stored results",
		Long: `Draw a run's tables, plots and page again, from its stored results.

It needs no config, data or model. Each flag but --out is also a key of a
config's [report] table, and replaces that key. Files that you added to the
folder or changed are kept.`,
		Example: `  claimgrid report claimgrid-results/normalization
  claimgrid report results --rows language --columns system,output --scale 100 --digits 0
  claimgrid report results --only system=FICL --rows k --columns language --out paper/table-2
  claimgrid report results --against zero-shot --metrics METEOR`,
		Args: cobra.ExactArgs(1),
	}
	out := command.Flags().String("out", "", "write to this `folder`, and leave the results' own tables as they are")
	choices := choiceFlags(command, folders.ReportKeys())

	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		dir := args[0]
		summary, err := results.ReadSummary(dir)
		if err != nil {
			return err
		}
		if _, err := results.ReadSummary(*out); *out != "" && err == nil && !isAmong(*out, args) {
			return fault.Inputf("--out %s holds another run, whose tables would then show these scores: name a folder of its own", *out)
		} else if *out == "" || isAmong(*out, args) {
			folder, claimErr := folders.Claim(dir)
			if claimErr != nil {
				return claimErr
			}
			defer func() { err = errors.Join(err, folder.Close()) }()
			// A run may have finished since the summary was read.
			if summary, err = results.ReadSummary(dir); err != nil {
				return err
			}
			*out = dir
		}
		if err := a.draw(dir, summary, reports.Options{Choices: choices(), Out: *out}); err != nil {
			return err
		}
		a.say("Tables and plots are in %s", *out)
		return nil
	}
	return command
}

// draw writes the reports of the results in dir, and prints their main tables.
func (a *app) draw(dir string, summary *results.Summary, options reports.Options) error {
	warnings, err := reports.Draw(a.stdout, dir, summary, options)
	for _, warning := range warnings {
		a.say("warning: %s", warning)
	}
	return err
}

// choiceFlags adds a flag for each key. The function that it returns gives those that were set.
func choiceFlags(command *cobra.Command, keys []settings.Key) func() map[string]any {
	flags, values := command.Flags(), map[string]func() any{}
	for _, key := range keys {
		switch {
		case key.Name == "only" || key.Name == "against": // a term has commas of its own
			values[key.Name] = valueAt(flags.StringArray(key.Name, nil, key.Help+"; may be repeated"))
		case key.Kind == settings.Texts:
			values[key.Name] = valueAt(flags.StringSlice(key.Name, nil, key.Help))
		case key.Kind == settings.Float:
			values[key.Name] = valueAt(flags.Float64(key.Name, 0, key.Help))
		case key.Kind == settings.Int:
			values[key.Name] = valueAt(flags.Int(key.Name, 0, key.Help))
		case key.Kind == settings.Bool:
			values[key.Name] = valueAt(flags.Bool(key.Name, false, key.Help))
		default:
			values[key.Name] = valueAt(flags.String(key.Name, "", key.Help))
		}
	}
	return func() map[string]any {
		set := map[string]any{}
		for name, value := range values {
			if flags.Changed(name) {
				set[name] = value()
			}
		}
		return set
	}
}

func valueAt[T any](pointer *T) func() any { return func() any { return *pointer } }
