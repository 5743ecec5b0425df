package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run three grids on built-in data, with no key, network or Python",
		Long: `Run a retrieval, a normalization and a verdict grid on a small, invented,
model-labelled data set, with methods that need no model. "claimgrid init"
writes the same configs and data for you to edit.`,
		Example: "  claimgrid demo --out first-look",
		Args:    cobra.NoArgs,
	}
	out := command.Flags().String("out", filepath.Join(resultsRoot, "demo"),
		"`folder` for the results, with a folder in it for each grid and one for the data")

	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := writeDemoData(*out); err != nil {
			return err
		}
		scratch, err := os.MkdirTemp("", "claimgrid-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		for i, name := range []string{"retrieval", "normalization", "verdicts"} {
			text, _ := fs.ReadFile(configs.Demo(), name+".toml") // it is built in
			experiment, err := experiments.Load(name+".toml", a.registry, experiments.Options{Text: string(text), Data: *out})
			if err != nil {
				return err
			}
			if i > 0 {
				fmt.Fprintln(a.stdout)
			}
			options := experiments.RunOptions{Out: filepath.Join(*out, name), Cache: scratch}
			if err := a.run(command.Context(), experiment, nil, options); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

// writeDemoData puts the demo's data beside its results, where commands such as
// bundle will find it again.
func writeDemoData(out string) error {
	return fs.WalkDir(configs.Demo(), "data", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, _ := fs.ReadFile(configs.Demo(), name) // it is built in
		path := filepath.Join(out, filepath.FromSlash(name))
		found, err := os.ReadFile(path)
		if err != nil {
			return atomicfile.WriteFile(path, content)
		}
		if !bytes.Equal(found, content) {
			return fault.Inputf("%s is not the demo's, and demo overwrites no data: choose another folder with --out", path)
		}
		return nil
	})
}
