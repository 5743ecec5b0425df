package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/training"
)

func (a *app) trainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "train",
		Short: "Export the examples of a config's fine-tunings, or average model folders",
		Long: `Export the examples of a config's fine-tunings, or average model folders.

Training itself needs no command: run trains a model when a cell needs it.`,
		Example: "  claimgrid train export tuned.toml --out examples",
	}
	command.AddCommand(a.trainExportCommand(), a.trainSoupCommand())
	return command
}

func (a *app) trainExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export CONFIG --out DIR",
		Short: "Write the examples of each fine-tuned model, as JSON Lines",
		Long: `Write the examples of each fine-tuned model, as JSON Lines, and list the files.

A chat model's examples are system/user/assistant chains, in the form that OpenAI
and Azure take. Examples that choose the checkpoint go in a second file. No model
is called or trained, and no key is needed.`,
		Example: `  claimgrid train export normalization.toml --out chains
  claimgrid train export normalization.toml --out chains --only system=tuned`,
		Args: cobra.ExactArgs(1),
	}
	grid, cache := gridFlags(command), cacheFlag(command)
	out := command.Flags().String("out", "", "a new or empty `folder` for the files")
	_ = command.Flags().MarkHidden("limit") // it cuts what is evaluated, and not the training rows

	command.RunE = func(command *cobra.Command, args []string) error {
		if err := checkEmpty(*out); err != nil {
			return err
		}
		experiment, err := a.load(command, args[0], grid)
		if err != nil {
			return err
		}
		sets, err := experiment.ExampleSets(command.Context(), *cache)
		if err != nil {
			return err
		}
		var names []string
		for _, s := range sets {
			stem := slug.Make(s.Model, "model")
			if len(s.Datasets) == 1 {
				stem += "-" + slug.Make(s.Datasets[0], "data")
			}
			name := stem
			for n := 2; slices.Contains(names, name); n++ { // methods may make different examples for one model
				name = fmt.Sprint(stem, "-", n)
			}
			names = append(names, name)
			path := filepath.Join(*out, name)
			if err := errors.Join(a.export(path+".train.jsonl", s.Train), a.export(path+".dev.jsonl", s.Dev)); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

func (a *app) export(path string, examples []models.Example) error {
	if len(examples) == 0 {
		return nil
	}
	if err := atomicfile.Write(path, func(w io.Writer) error { return endpoint.WriteExamples(w, examples) }); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.stdout, "%s: %d examples\n", path, len(examples))
	return err
}

func (a *app) trainSoupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "soup FOLDER FOLDER... --out DIR",
		Short: "Write the weighted mean of model folders that hold safetensors",
		Long: `Write the weighted mean of model folders that hold safetensors.

The result takes its config and tokenizer from the first. Python is not needed.`,
		Example: `  claimgrid train soup seed-1 seed-2 seed-3 --out soup
  claimgrid train soup seed-1 seed-2 --weights 2,1 --out soup`,
		Args: cobra.MinimumNArgs(2),
	}
	out := command.Flags().String("out", "", "a new or empty `folder` for the model")
	weights := command.Flags().Float64Slice("weights", nil, "`numbers` to which the models' shares are proportional (default equal)")

	command.RunE = func(command *cobra.Command, folders []string) error {
		if err := checkEmpty(*out); err != nil {
			return err
		}
		if *weights == nil {
			*weights = slices.Repeat([]float64{1}, len(folders))
		}
		if err := training.Mix(command.Context(), *out, folders, *weights); err != nil {
			return err
		}
		a.say("The soup is in %s", *out)
		return nil
	}
	return command
}

func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case dir == "":
		return fault.Inputf("name a new or empty folder with --out")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fault.Input(err)
	case len(entries) > 0:
		return fault.Inputf("%s is not empty: name a new or empty folder with --out", dir)
	}
	return nil
}
