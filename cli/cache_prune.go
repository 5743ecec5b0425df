package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/cache"
)

const day = 24 * time.Hour

// A pruning is what the flags of cache prune select.
type pruning struct {
	replies, stages bool
	selection       cache.Selection
	days            uint16
	dryRun          bool
}

func (a *app) cachePruneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "prune",
		Short: "Delete stored stages, or the replies that you select",
		Long: `Delete stored stages, or the replies that you select.

Without flags, prune deletes only the unfinished stages that killed runs left
more than a day ago. A stage is built again when a run needs it. A reply has
to be paid for again, and its model may be gone: export first.`,
		Example: `  claimgrid cache prune --stages --older-than 30
  claimgrid cache prune --model llama3.1:8b@http://127.0.0.1:11434 --dry-run
  claimgrid cache prune --failed`,
		Args: cobra.NoArgs,
	}
	var p pruning
	dir, flags := cacheFlag(command), command.Flags()
	flags.BoolVar(&p.stages, "stages", false, "delete the stored stages, such as indexes, and the records of unchanged cells")
	flags.BoolVar(&p.replies, "replies", false, "delete the replies of every model")
	flags.StringVar(&p.selection.Model, "model", "", "delete only the replies of the model with this `identity`, as cache stats shows it")
	flags.StringVar(&p.selection.Served, "served", "", "delete only the replies that gave this `name` for their model")
	flags.BoolVar(&p.selection.Failed, "failed", false,
		"delete only the replies that were refused, filtered, cut off or too long, or a program's error")
	flags.Uint16Var(&p.days, "older-than", 0, "spare what was stored within this many `days`")
	flags.BoolVar(&p.dryRun, "dry-run", false, "show what would be deleted, and delete nothing")

	command.RunE = func(*cobra.Command, []string) error {
		p.replies = p.replies || p.selection != cache.Selection{}
		if flags.Changed("older-than") && !p.replies && !p.stages {
			return fault.Inputf("--older-than does not say what to delete: add --stages, --replies, --model or --failed")
		}
		if flags.Changed("served") && p.selection.Served == "" {
			return fault.Inputf("--served is empty: give a model's name as its replies do")
		}
		if flags.Changed("model") {
			if err := a.checkIdentity(*dir, p.selection.Model); err != nil {
				return err
			}
		}
		// The cache dates a reply to the second.
		p.selection.Before = time.Now().Add(time.Second - time.Duration(p.days)*day)
		return a.prune(*dir, p)
	}
	return command
}

// checkIdentity refuses a model that the cache does not know, and so an empty
// --model, which would select them all.
func (a *app) checkIdentity(dir, identity string) error {
	groups, err := a.storedReplies(dir, cache.Selection{})
	var known []string
	for _, group := range groups {
		known = append(known, group.Model)
	}
	if err == nil && !slices.Contains(known, identity) {
		return fault.Input(suggest.Unknown("model", identity, slices.Compact(known)))
	}
	return err
}

func (a *app) prune(dir string, p pruning) error {
	if err := cache.CheckVersion(dir); err != nil {
		return err
	}
	stages, leftovers, err := storedStages(dir)
	if err != nil {
		return err
	}
	isSpared := func(s storedStage) bool { return !p.stages || s.written.After(p.selection.Before) }
	stages = slices.DeleteFunc(stages, isSpared)
	leftovers = slices.DeleteFunc(leftovers, func(s storedStage) bool { return time.Since(s.written) < day })
	manifests := slices.DeleteFunc(storedManifests(dir), isSpared)
	var replies []cache.Stats
	if p.replies {
		replies, err = a.storedReplies(dir, p.selection)
		if err != nil {
			return err
		}
	}

	verb := "Would delete"
	if !p.dryRun {
		verb = "Deleted"
		if err := a.deleteStored(dir, len(replies) > 0, p.selection, slices.Concat(stages, leftovers, manifests)); err != nil {
			return err
		}
	}
	if err := a.printStored(replies, stages); err != nil {
		return err
	}
	line := verb + " " + countStored(replies, stages)
	if len(leftovers) > 0 {
		line += fmt.Sprintf(", and %d left unfinished", len(leftovers))
	}
	if !p.replies && !p.stages {
		line += ". To delete more, select it with --stages, --replies, --model or --failed"
	}
	_, err = fmt.Fprintln(a.stdout, line+".")
	if len(manifests) > 0 {
		a.say("%s the record of unchanged cells for %s too.", verb, english.Plural(len(manifests), "results folder", ""))
	}
	return err
}

func (a *app) deleteStored(dir string, replies bool, selection cache.Selection, stages []storedStage) error {
	for _, stage := range stages {
		if err := stage.remove(); err != nil {
			return err
		}
	}
	if !replies {
		return nil
	}
	stored, err := cache.Open(dir, a.saySalvaged)
	if err != nil {
		return err
	}
	defer stored.Close()
	_, err = stored.Prune(selection)
	return err
}
