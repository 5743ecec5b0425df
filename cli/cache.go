package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/reports/table"
)

func (a *app) cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Inspect, copy and prune the stored model replies and indexes",
		Example: `  claimgrid cache stats
  claimgrid cache export replies.jsonl
  claimgrid cache prune --stages --older-than 30`,
	}
	command.AddCommand(a.cacheStatsCommand(), a.cacheExportCommand(), a.cacheImportCommand(), a.cachePruneCommand(), a.cacheShareCommand())
	return command
}

func (a *app) cacheStatsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stats",
		Short: "Count the stored replies of each model and the stored stages of each kind",
		Example: `  claimgrid cache stats
  claimgrid cache stats --cache /scratch/claimgrid`,
		Args: cobra.NoArgs,
	}
	dir := cacheFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		replies, err := a.storedReplies(*dir, cache.Selection{})
		if err != nil {
			return err
		}
		stages, _, err := storedStages(*dir)
		if err != nil {
			return err
		}
		if err := a.printStored(replies, stages); err != nil {
			return err
		}
		_, err = fmt.Fprintf(a.stdout, "%s holds %s.\n", *dir, countStored(replies, stages))
		return err
	}
	return command
}

// storedReplies sums the selected replies, without creating a cache where there is none.
func (a *app) storedReplies(dir string, selection cache.Selection) ([]cache.Stats, error) {
	stored, err := cache.OpenToRead(dir, a.saySalvaged)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	return stored.Stats(selection)
}

// saySalvaged passes on a cache's notice that it was damaged.
func (a *app) saySalvaged(notice string) { a.say("%s", notice) }

func countStored(replies []cache.Stats, stages []storedStage) string {
	n := 0
	for _, group := range replies {
		n += group.Replies
	}
	return countReplies(n) + " and " + english.Plural(len(stages), "stage", "")
}

func countReplies(n int) string { return english.Plural(n, "reply", "replies") }

func (a *app) printStored(replies []cache.Stats, stages []storedStage) error {
	t := table.New(2, "model", "kind", "replies", "failed", "tokens in", "tokens out", "size", "newest")
	for _, group := range replies {
		t.Add(group.Model, string(group.Kind), strconv.Itoa(group.Replies), strconv.Itoa(group.Failed),
			strconv.FormatInt(group.InputTokens, 10), strconv.FormatInt(group.OutputTokens, 10),
			humanize.IBytes(uint64(group.Bytes)), group.Newest.Format(time.DateOnly))
	}
	return a.printTables(t, stageTable(stages))
}

func (a *app) cacheExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write every stored reply as JSON Lines, to a new file or to standard output",
		Example: `  claimgrid cache export replies.jsonl
  claimgrid cache export | gzip > replies.jsonl.gz`,
		Args: cobra.MaximumNArgs(1),
	}
	dir := cacheFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		stored, err := cache.OpenToRead(*dir, a.saySalvaged)
		if errors.Is(err, fs.ErrNotExist) {
			return fault.Inputf("%s holds no replies: name the cache's folder with --cache", *dir)
		}
		if err != nil {
			return err
		}
		defer stored.Close()
		exported := 0
		export := func(w io.Writer) (err error) {
			exported, err = stored.Export(w, nil)
			return err
		}
		if len(args) == 0 || args[0] == "-" {
			err = export(printable.JSON(a.stdout))
		} else if _, statErr := os.Lstat(args[0]); statErr == nil {
			err = fault.Inputf("%s exists, and may hold replies that this cache lacks: name a new file, or remove it first", args[0])
		} else {
			err = atomicfile.Write(args[0], export)
		}
		if err == nil {
			a.say("Exported %s.", countReplies(exported))
		}
		return err
	}
	return command
}

func (a *app) cacheImportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Add the replies of an export, keeping any that the cache has already",
		Long: `Add the replies of an export, keeping any that the cache has already.

Later runs take them for the models' own, so import only what you trust.
To check someone else's figures, use replay, which leaves your cache alone.`,
		Example: `  claimgrid cache import replies.jsonl
  gunzip < replies.jsonl.gz | claimgrid cache import -`,
		Args: cobra.ExactArgs(1),
	}
	dir := cacheFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		name, source := "standard input", command.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return fault.Input(err)
			}
			defer file.Close()
			defer context.AfterFunc(command.Context(), func() { _ = file.Close() })() // Ctrl-C ends the reading
			name, source = args[0], file
		}
		stored, err := cache.Open(*dir, a.saySalvaged)
		if err != nil {
			return err
		}
		defer stored.Close()
		added, kept, err := stored.Import(source)
		if err != nil {
			return fmt.Errorf("%s: %w; nothing was imported", name, err)
		}
		_, err = fmt.Fprintf(a.stdout, "Added %s; %d already in the cache.\n", countReplies(added), kept)
		return err
	}
	return command
}
