package cli

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// cacheFlag adds --cache to a command, and returns where its value will be.
func cacheFlag(command *cobra.Command) *string {
	return command.Flags().String("cache", defaultCache(), "`folder` of the cache of model replies and indexes; also set by CLAIMGRID_CACHE")
}

// budgetFlag adds --budget to a command. The options get a budget only if the flag is given.
func budgetFlag(command *cobra.Command, options *experiments.RunOptions) {
	command.Flags().Func("budget", "spend at most this `amount`, in the currency of the config's prices", func(text string) error {
		amount, err := strconv.ParseFloat(text, 64)
		if err != nil || amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 1) {
			return errors.New("--budget must be 0 or more, and finite")
		}
		options.Budget = &amount
		return nil
	})
}

func defaultCache() string {
	dir := ".claimgrid-cache"
	if home, err := os.UserCacheDir(); err == nil {
		dir = filepath.Join(home, "claimgrid")
	}
	return cmp.Or(os.Getenv("CLAIMGRID_CACHE"), dir)
}

// configFlags adds the flags of every command that reads a config, and returns
// the options that they will fill.
func configFlags(command *cobra.Command) *experiments.Options {
	options := new(experiments.Options)
	flags := command.Flags()
	flags.StringVar(&options.Data, "data", "", "`folder` that data paths start from (default $CLAIMGRID_DATA, else the config's folder)")
	flags.StringArrayVar(&options.Set, "set", nil, "change a config value, as `PATH=VALUE`; may be repeated")
	return options
}

// gridFlags adds configFlags and the flags that choose which part of a grid to run.
func gridFlags(command *cobra.Command) *experiments.Options {
	options := configFlags(command)
	flags := command.Flags()
	flags.StringSliceVar(&options.Splits, "split", nil, "`splits` to evaluate, such as dev,test (default the config's, else dev)")
	flags.IntVar(&options.Limit, "limit", 0, "run only the first `N` items of each split")
	flags.StringArrayVar(&options.Only, "only", nil,
		"run only the cells with `KEY=A,B`, where KEY is system, dataset, language, split, id or a setting; may be repeated")
	return options
}

// load reads the config of a command that has gridFlags.
func (a *app) load(command *cobra.Command, path string, options *experiments.Options) (*experiments.Experiment, error) {
	if command.Flags().Changed("limit") && options.Limit < 1 {
		return nil, fault.Inputf("--limit must be at least 1")
	}
	trusted := *options
	trusted.Cache, _ = command.Flags().GetString("cache") // empty for a command without one
	trusted.Trust = a.policy(command, filepath.Dir(path), *options)
	return a.open(path, trusted)
}
