package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments/bundle"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/internal/slug"
)

func (a *app) bundleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bundle DIR --out FILE",
		Short: "Pack a run with its model replies into one file that others can replay",
		Long: `Pack a run's config, prompts, data checksums, model replies and results into one
file. The run is first repeated from the cache, so the file is known to replay.

Your own run files and stop lists are packed too, and the datasets only on
request. Prompts and per-item records quote the data, so share a bundle only
where the data's licence allows that, even without --with-data.

Each file from outside the config's folder and the data folder is named. A prompt
or a hidden file from there is refused, unless your run was granted it or typed it.`,
		Example: "  claimgrid bundle claimgrid-results/normalization --out normalization.zip",
		Args:    cobra.ExactArgs(1),
	}
	var options bundle.PackOptions
	flags := command.Flags()
	out := flags.String("out", "", "the `file` to write")
	_ = command.MarkFlagRequired("out") // the flag exists
	flags.BoolVar(&options.WithData, "with-data", false, "pack the data files too")
	flags.StringArrayVar(&options.With, "with", nil, "pack the data `file` that the config names so; may be repeated")
	flags.StringVar(&options.Data, "data", "", "`folder` of the data, if it has moved since the run")
	flags.StringVar(&options.Cache, "cache", "", "`folder` of the cache, if it has moved since the run")
	flags.BoolVar(&options.Trust, "trust", false, "pack prompts and hidden files from outside the config's folder and the data folder")

	command.RunE = func(command *cobra.Command, args []string) error {
		options.DefaultCache, options.Grants = defaultCache(), trust.UserStore()
		packed, err := bundle.Pack(command.Context(), a.registry, args[0], *out, options)
		if err != nil {
			return err
		}
		a.say("Packed %s and %s into %s", english.Plural(packed.Cells, "cell", ""), english.Plural(packed.Replies, "reply", "replies"), *out)
		if len(packed.Files) > 0 {
			a.say("It also holds these files: %s", strings.Join(packed.Files, ", "))
		}
		if len(packed.Outside) > 0 {
			a.say("It holds these from outside the config's folder and the data folder: %s", strings.Join(packed.Outside, ", "))
		}
		return nil
	}
	return command
}

func (a *app) replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay FILE",
		Short: "Rerun a bundle with no endpoint, and compare every figure",
		Long: `Rerun a bundle from its stored replies and compare all that it stores: every
figure to 1e-9, and every setting, warning and record. The exit status is 1 if
any differs. No model is called, no key is read, and your own cache is not touched.`,
		Example: "  claimgrid replay normalization.zip --data data --out check",
		Args:    cobra.ExactArgs(1),
	}
	var options bundle.ReplayOptions
	command.Flags().StringVar(&options.Out, "out", "", "`folder` for the new results (default "+resultsRoot+"/FILE-replay)")
	command.Flags().StringVar(&options.Data, "data", "",
		"`folder` of the data, if the bundle lacks it (default $CLAIMGRID_DATA, else the bundle's folder)")

	command.RunE = func(command *cobra.Command, args []string) error {
		if options.Out == "" {
			name := strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0]))
			options.Out = filepath.Join(resultsRoot, slug.Distinct(name)+"-replay")
		}
		progress := a.newProgress("replay")
		options.Progress = progress.update
		outcome, err := bundle.Replay(command.Context(), a.registry, args[0], options)
		progress.close()
		if err != nil {
			return err
		}
		summary, differences := outcome.Summary, outcome.Differences
		if outcome.Older {
			a.say("The bundle is of an earlier format. It is replayed under the defaults that it had, and its warnings are not compared.")
		}
		if err := a.report(options.Out, summary); err != nil {
			return err
		}
		for _, difference := range differences {
			fmt.Fprintln(a.stdout, "differs:", printable.Line(difference))
		}
		if len(differences) > 0 {
			return fmt.Errorf("the replay differs from %s in %d places", args[0], len(differences))
		}
		_, err = fmt.Fprintf(a.stdout, "Every figure of the %s equals the bundle's.\n", english.Plural(len(summary.Cells), "cell", ""))
		return err
	}
	return command
}
