package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/internal/fault"
)

func (a *app) dataFetchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fetch NAME...",
		Short: "Download data sets, checked against their checksums, to where the configs look for them",
		Long: `Show a data set's licence, ask, and download the files that the data folder lacks:
from the official home, or else from a copy pinned to a commit. A file is kept
only if its checksum is right, and no file is ever replaced.`,
		Example: `  claimgrid data fetch ct24-task5-rumors --data data
  claimgrid data fetch liar-plus fnc-1 --yes --mirror https://files.example.org/claimgrid`,
		Args: cobra.MinimumNArgs(1),
	}
	dir := dataFolderFlag(command)
	yes := command.Flags().Bool("yes", false, "accept the licence without being asked")
	mirror := command.Flags().String("mirror", "", "ask only this `URL`, which has the files as URL/HOST/PATH or as URL/NAME/FILE")
	command.RunE = func(command *cobra.Command, names []string) error {
		sets, err := chooseSets(names)
		switch {
		case err != nil:
			return err
		case dir() == "":
			return fault.Inputf("name the folder to fetch into, with --data or CLAIMGRID_DATA")
		case command.Flags().Changed("mirror") && *mirror == "":
			return fault.Inputf("--mirror is empty: give a URL, or leave it out")
		}
		fetcher, err := catalog.NewFetcher(*mirror)
		if err != nil {
			return fmt.Errorf("--mirror: %w", err)
		}
		var failures []error
		for _, set := range sets {
			err := a.fetchSet(command.Context(), fetcher, set, dir(), *yes)
			if command.Context().Err() != nil {
				return err
			}
			failures = append(failures, err)
		}
		return errors.Join(failures...)
	}
	return command
}

// fetchSet goes on past a file that fails, so that one dead link costs one file.
func (a *app) fetchSet(ctx context.Context, fetcher *catalog.Fetcher, set catalog.Set, dir string, accepted bool) error {
	states, err := fileStates(set, dir)
	if err != nil {
		return err
	}
	if slices.Contains(states, catalog.Missing) {
		a.say("%s", terms(set))
		if !accepted {
			if err := a.askToFetch(ctx, set); err != nil {
				return err
			}
		}
	}
	var fetched, present, differing, failed int
	for _, file := range set.Files {
		switch source, err := fetcher.Fetch(ctx, dir, set, file); {
		case err == nil && source == "":
			present++
		case err == nil:
			fetched++
			a.say("%s from %s", set.Place(dir, file), source)
		case fault.IsInput(err):
			differing++
			a.say("%v", err)
		case fault.EndsRun(err) || ctx.Err() != nil:
			return err
		default:
			failed++
			a.say("%v", err)
		}
	}
	fmt.Fprintf(a.stdout, "%s: %d fetched, %d there already, of %d files\n", set.Name, fetched, present, len(set.Files))
	if failed > 0 {
		return fmt.Errorf("%s: %d of its files could not be fetched; the same command tries those again, and its home is %s",
			set.Name, failed, set.Home)
	}
	if differing > 0 {
		return fault.Inputf("%s: other files stand in the place of %d of its own", set.Name, differing)
	}
	return nil
}

func (a *app) askToFetch(ctx context.Context, set catalog.Set) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return fault.Inputf("%s was not fetched: there is no terminal to ask on, so accept its licence with --yes", set.Name)
	}
	fmt.Fprintf(a.stderr, "Fetch %s on these terms? [y/N] ", set.Name)
	answered := make(chan string, 1)
	go func() { // a read cannot be interrupted, but Ctrl-C must end the question
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answered <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answered:
		if answer != "y" && answer != "yes" {
			return fmt.Errorf("%s was not fetched, as its licence was not accepted", set.Name)
		}
		return nil
	}
}
