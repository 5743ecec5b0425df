package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/audit"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// dataInput is the flags that say what stats and audit look at: the datasets of
// a config, or files that are taken for the splits of one dataset.
type dataInput struct {
	config       *experiments.Options
	format, task string
	encoding     string
	json         bool
}

func dataInputFlags(command *cobra.Command) *dataInput {
	in := &dataInput{config: configFlags(command)}
	flags := command.Flags()
	flags.Lookup("set").Usage = "change a config value, or with --format give one of the format's keys, as `KEY=VALUE`; may be repeated"
	flags.StringVar(&in.format, "format", "", "`layout` of the files, such as ct25-claimnorm, when they are named in place of a config")
	flags.StringVar(&in.task, "task", "", "`task` to read the files for, if the format serves several (default its first)")
	flags.StringVar(&in.encoding, "encoding", "", "with --format, the `name` of the files' encoding, such as windows-1250 (default UTF-8)")
	flags.BoolVar(&in.json, "json", false, "print JSON in place of tables")
	return in
}

// splitName is how a split is known in the output.
type splitName struct {
	Dataset string `json:"dataset"`
	Split   string `json:"split"`
}

type splitVisitor func(name splitName, split audit.Split, earlier []audit.Split) error

// eachSplit visits every split that can be read, with the earlier ones of its
// dataset, and then calls done. The splits that could not be read make its error.
func (a *app) eachSplit(in *dataInput, args []string, visit splitVisitor, done func() error) error {
	list, err := a.datasetsToInspect(in, args)
	if err != nil {
		return err
	}
	var unread []error
	var warned []string
	visited := false
	for _, dataset := range list {
		var earlier []audit.Split
		for _, name := range dataset.Splits {
			loaded, err := dataset.Load(name)
			if err != nil {
				unread = append(unread, err)
				continue
			}
			for _, warning := range loaded.Warnings {
				if !slices.Contains(warned, warning) {
					warned = append(warned, warning)
					a.say("warning: %s", warning)
				}
			}
			split := audit.Split{Name: name, Split: loaded}
			if err := visit(splitName{dataset.Name, name}, split, earlier); err != nil {
				return err
			}
			earlier, visited = append(earlier, split), true
		}
	}
	if visited {
		if err := done(); err != nil {
			return err
		}
	}
	return fault.Input(errors.Join(unread...))
}

func (a *app) datasetsToInspect(in *dataInput, args []string) ([]splits.Raw, error) {
	switch {
	case in.format != "" && in.config.Data != "":
		return nil, fault.Inputf("--data is for a config's paths: with --format, name the files themselves")
	case in.format != "":
		dataset, err := a.filesAsDataset(in, args)
		return []splits.Raw{dataset}, fault.Input(err)
	case in.encoding != "":
		return nil, fault.Inputf(`--encoding is for files named with --format: in a config, give the dataset the key "encoding"`)
	case len(args) > 1 || in.task != "":
		return nil, fault.Inputf("name one config, or else data files and their --format")
	}
	experiment, err := a.open(args[0], *in.config)
	if err != nil {
		if !strings.HasSuffix(args[0], ".toml") {
			err = fmt.Errorf("%w\nIf %s is a data file and not a config, give its --format", err, args[0])
		}
		return nil, err
	}
	return experiment.Grid.Datasets.Raw(), nil
}

func (a *app) filesAsDataset(in *dataInput, paths []string) (splits.Raw, error) {
	format, err := a.registry.Format(in.format)
	if err != nil {
		return splits.Raw{}, fmt.Errorf("--format: %w", err)
	}
	task, err := a.registry.TaskOfFormat(format, in.task)
	if err != nil {
		return splits.Raw{}, fmt.Errorf("--task: %w", err)
	}
	table, err := grid.FormatTable(format, in.config.Set, map[string]string{"path": "the files are named as arguments, not by the key path"})
	if err != nil {
		return splits.Raw{}, err
	}
	if in.encoding != "" {
		table["encoding"] = in.encoding
	}
	specs := map[string]*settings.Spec{}
	for _, path := range paths {
		table["path"], err = settings.FileSource(path)
		if errors.Is(err, fs.ErrNotExist) {
			return splits.Raw{}, fmt.Errorf("there is no file %s", path)
		}
		if err != nil {
			return splits.Raw{}, err
		}
		specs[path], err = settings.Decode(format.Name, format.AllKeys(), table, nil)
		if err != nil {
			return splits.Raw{}, fmt.Errorf("format %s, whose keys are given with --set KEY=VALUE: %w", format.Name, err)
		}
	}
	load := func(path string) (*datasets.Split, error) { return format.Load(task.Shape, specs[path]) }
	return splits.Raw{Name: format.Name, Splits: paths, Load: load}, nil
}
