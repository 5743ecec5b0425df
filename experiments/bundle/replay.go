package bundle

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// ReplayOptions adjusts Replay.
type ReplayOptions struct {
	Out string // the folder for the new results

	// Data is the folder of the data files that the bundle lacks. If it is empty
	// they are sought under $CLAIMGRID_DATA and then beside the bundle.
	Data string

	Progress func(done, total int) // as in experiments.RunOptions
}

// An Outcome is what a replay gave.
type Outcome struct {
	Summary *results.Summary

	// Differences has a line for each place in which the bundle says otherwise. Numbers may differ by 1e-9.
	Differences []string

	// Older is set for a run of an earlier format, whose warnings are not compared.
	Older bool
}

// Replay reruns the bundle in file from its replies, and compares all that the bundle stores.
func Replay(ctx context.Context, registry *components.Registry, file string, options ReplayOptions) (Outcome, error) {
	archive, err := open(file)
	if err != nil {
		return Outcome{}, err
	}
	defer archive.Close()
	folder, err := fs.Sub(archive, resultsEntry)
	if err != nil {
		return Outcome{}, err
	}
	run, err := openRun(file, folder)
	if err != nil {
		return Outcome{}, err
	}

	scratch, err := os.MkdirTemp("", "claimgrid-replay-")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(scratch)
	cacheDir := filepath.Join(scratch, "cache")
	replies, err := importReplies(archive, cacheDir)
	if err != nil {
		return Outcome{}, fault.Inputf("%s: %s: %w", file, repliesEntry, err)
	}

	dirs := []string{options.Data}
	if options.Data == "" {
		dirs = []string{os.Getenv("CLAIMGRID_DATA"), filepath.Dir(file)}
	}
	experiment, err := run.load(registry, scratch, func(data results.File) (string, error) {
		entry := path.Join(dataEntry, data.SHA256)
		if _, err := fs.Stat(archive, entry); err != nil {
			return findUnder(data, dirs...)
		}
		unpacked := filepath.Join(scratch, data.SHA256, safeName(data.Name))
		return unpacked, unpack(archive, entry, unpacked)
	})
	if err != nil {
		return Outcome{}, err
	}
	replayed, err := repeat(ctx, experiment, experiments.RunOptions{Out: options.Out, Cache: cacheDir, Progress: options.Progress})
	if err != nil {
		return Outcome{}, err
	}
	differences, err := compare(run, replayed, volatile)
	manifest, _ := readManifest(archive) // open has read it
	if manifest.Cells != len(run.summary.Cells) || manifest.Replies != replies {
		differences = append(differences, fmt.Sprintf("%s counts %d cells and %d replies, and the bundle has %d and %d",
			manifestEntry, manifest.Cells, manifest.Replies, len(run.summary.Cells), replies))
	}
	return Outcome{replayed.summary, append(differences, strayEntries(&archive.Reader, run)...), run.isOlder()}, err
}

// strayEntries returns a line for each entry that is no part of the run, and so is not proved by its replay.
func strayEntries(archive *zip.Reader, run *storedRun) (lines []string) {
	known := map[string]bool{manifestEntry: true, repliesEntry: true}
	names, _ := folders.Contents(run.folder, run.summary) // a cell that lacks its files has been reported
	for _, name := range names {
		known[path.Join(resultsEntry, name)] = true
	}
	for _, file := range run.summary.Provenance.Files {
		known[path.Join(dataEntry, file.SHA256)] = true
	}
	for _, entry := range archive.File {
		if names != nil && !known[entry.Name] && !entry.Mode().IsDir() {
			lines = append(lines, fmt.Sprintf("the bundle holds %.200q, which is no part of its run", entry.Name))
		}
	}
	return lines
}

// importReplies fills a new cache with the bundle's replies, and returns their number.
func importReplies(archive fs.FS, dir string) (int, error) {
	replies, err := archive.Open(repliesEntry)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil // the run used no model
	}
	if err != nil {
		return 0, err
	}
	defer replies.Close()
	store, err := cache.Open(dir, nil)
	if err != nil {
		return 0, err
	}
	added, _, err := store.Import(replies)
	return added, errors.Join(err, store.Close())
}

// safeName returns a harmless file name that keeps the extensions of name, since those decide how a file is read.
func safeName(name string) string {
	suffix := ""
	for range 2 {
		if extension := path.Ext(name); extension != "" {
			name = strings.TrimSuffix(name, extension)
			suffix = "." + slug.Make(extension, "x") + suffix
		}
	}
	return "data" + suffix
}
