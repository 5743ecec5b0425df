package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
)

func (a *app) configsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "configs [NAME]",
		Short: "List the papers' built-in configs, or print one",
		Long: `List the papers' built-in configs, or print one.

Every command that takes a config also takes one of these names.`,
		Example: `  claimgrid run ucom-retrievers-lexical --data data
  claimgrid configs ucom-retrievers > mine.toml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: configs.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				text, ok := configs.Text(args[0])
				if !ok {
					return fault.Input(suggest.Unknown("config", args[0], configs.Names()))
				}
				_, err := fmt.Fprint(a.stdout, text)
				return err
			}
			for _, name := range configs.Names() {
				text, _ := configs.Text(name)
				fmt.Fprintf(a.stdout, "%s\n    %s\n", name, strings.Join(openingComment(text), "\n    "))
			}
			return nil
		},
	}
}

// openingComment returns the lines of the first paragraph of a config's comments.
func openingComment(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line, ok := strings.CutPrefix(line, "# ")
		if !ok {
			break
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// open loads a config file, or else the built-in config of that name.
func (a *app) open(path string, options experiments.Options) (*experiments.Experiment, error) {
	// A folder of that name is likely the results of an earlier run.
	info, err := os.Stat(path)
	if options.Text == "" && (errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()) {
		if text, ok := configs.Text(path); ok {
			if _, err := os.Stat(path + ".toml"); err == nil {
				return nil, fault.Inputf("%s is a built-in config, and there is a file %[1]s.toml here too: "+
					"name the file in full, or move it", path)
			}
			options.Text = text
			if options.Trust != nil {
				options.Trust.BuiltIn = true
			}
			return experiments.Load(path+".toml", a.registry, options)
		}
		if name, ok := suggest.Nearest(strings.TrimSuffix(filepath.Base(path), ".toml"), configs.Names()); ok && err != nil {
			return nil, fault.Inputf("there is no file %s (did you mean the built-in config %q?)", path, name)
		}
	}
	return experiments.Load(path, a.registry, options)
}
