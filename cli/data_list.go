package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/reports/table"
)

func (a *app) dataListCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list [NAME...]",
		Short: "List the data sets that can be fetched, or the licence, credit and files of some",
		Example: `  claimgrid data list
  claimgrid data list ct25-task2-claimnorm --data data`,
	}
	dir := dataFolderFlag(command)
	asJSON := command.Flags().Bool("json", false, "print JSON, with each file's checksum and sources")
	command.RunE = func(_ *cobra.Command, names []string) error {
		sets, err := chooseSets(names)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return a.printJSON(map[string]any{"sets": sets})
		case len(names) == 0:
			return a.listSets(sets, dir())
		}
		for _, set := range sets {
			if err := a.listFiles(set, dir()); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

// dataFolderFlag adds --data, and returns what gives the folder, or "" for none.
func dataFolderFlag(command *cobra.Command) func() string {
	dir := command.Flags().String("data", "", "`folder` that holds a folder for each data set (default $CLAIMGRID_DATA)")
	return func() string { return cmp.Or(*dir, os.Getenv("CLAIMGRID_DATA")) }
}

// chooseSets returns the named sets, or all if none is named.
func chooseSets(names []string) ([]catalog.Set, error) {
	sets := catalog.Sets()
	if len(names) == 0 {
		return sets, nil
	}
	known := make([]string, len(sets))
	for i, set := range sets {
		known[i] = set.Name
	}
	chosen := make([]catalog.Set, len(names))
	for i, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fault.Input(suggest.Unknown("data set", name, known))
		}
		chosen[i] = sets[at]
	}
	return chosen, nil
}

// fileStates returns the state of each of a set's files.
func fileStates(set catalog.Set, dir string) ([]catalog.State, error) {
	states := make([]catalog.State, len(set.Files))
	for i, file := range set.Files {
		var err error
		states[i], err = set.State(dir, file)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (a *app) listSets(sets []catalog.Set, dir string) error {
	t := table.New(3, "name", "what it is", "format", "size", "files")
	if dir != "" {
		t.Columns = append(t.Columns, table.Columns(table.Number, "at hand")...)
	}
	for _, set := range sets {
		row := []string{set.Name, set.Title, set.Format, fileSize(set.Bytes()), strconv.Itoa(len(set.Files))}
		if dir != "" {
			states, err := fileStates(set, dir)
			if err != nil {
				return err
			}
			row = append(row, strconv.Itoa(len(slices.DeleteFunc(states, func(s catalog.State) bool { return s != catalog.Present }))))
		}
		t.Add(row...)
	}
	return a.printTables(t)
}

func (a *app) listFiles(set catalog.Set, dir string) error {
	fmt.Fprintln(a.stdout, terms(set))
	t := table.New(1, "file", "size")
	if dir != "" {
		t.Columns = append(t.Columns, table.Columns(table.Number, "state")...)
	}
	for _, file := range set.Files {
		row := []string{file.Path, fileSize(file.Bytes)}
		if dir != "" {
			state, err := set.State(dir, file)
			if err != nil {
				return err
			}
			row = append(row, string(state))
		}
		t.Add(row...)
	}
	return a.printTables(t)
}

// terms is what a user should know of a set before using it.
func terms(set catalog.Set) string {
	return fmt.Sprintf("%s\n  Licence: %s\n  Credit:  %s\n  Home:    %s", set.Title, set.Licence, set.Credit, set.Home)
}

func fileSize(bytes int64) string {
	if bytes <= 0 {
		return "unknown"
	}
	return humanize.Bytes(uint64(bytes))
}
