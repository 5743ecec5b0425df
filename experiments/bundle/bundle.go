// Package bundle packs a run with its model replies, and replays such a pack.
//
// A bundle is a zip file:
//
//	bundle.json       the manifest, with the format's version
//	results/…         summary.json, config.toml, prompts and cells, as in a results folder
//	replies.jsonl     the cache entries that the run used
//	data/SHA256       the user's own side files, and the data files that were asked for
//
// A bundle may come from a stranger. So no name in it becomes a path to write, and
// its config runs offline against a private cache. It reads only its own files, and
// those under the data folder that have the checksums which it states.
package bundle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path/filepath"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// format is the version of the layout that this package writes.
const format = 2

const (
	manifestEntry = "bundle.json"
	resultsEntry  = "results"
	repliesEntry  = "replies.jsonl"
	dataEntry     = "data"
)

// A Manifest says what a bundle holds.
type Manifest struct {
	Format  int    `json:"format"`
	Version string `json:"version"` // of the claimgrid that packed it
	Cells   int    `json:"cells"`
	Replies int    `json:"replies"`
}

// A storedRun is a results folder, on disk or in a bundle.
type storedRun struct {
	name    string // for messages
	folder  fs.FS
	summary *results.Summary
}

// openFolder opens a run of a results folder, named as DIR or DIR@N.
func openFolder(name string) (*storedRun, error) {
	folder, err := results.Open(name)
	if err != nil {
		return nil, err
	}
	return openRun(name, folder)
}

func openRun(name string, folder fs.FS) (*storedRun, error) {
	summary, err := results.ReadSummaryFS(name, folder)
	if err != nil {
		return nil, err
	}
	_, configErr := fs.Stat(folder, folders.ConfigFile)
	switch {
	case summary.Shard != nil:
		return nil, fault.Inputf("%s is one shard of a run: join the shards with claimgrid merge first", name)
	case len(summary.Cells) == 0:
		return nil, fault.Inputf("%s has no cells, so there is nothing to replay", name)
	case summary.Provenance == nil || configErr != nil:
		return nil, fault.Inputf("%s has no config that could be run again, "+
			"as scored files and some displaced runs of format 1 have none", name)
	}
	for _, file := range summary.Provenance.Files {
		sum, err := hex.DecodeString(file.SHA256)
		if err != nil || len(sum) != sha256.Size {
			return nil, fault.Inputf("%s: the checksum of %q is not a SHA-256", name, file.Name)
		}
	}
	return &storedRun{name, folder, summary}, nil
}

// load returns the run's experiment. It unpacks the config and the prompts to scratch.
func (s *storedRun) load(
	registry *components.Registry, scratch string, locateData func(results.File) (string, error),
) (*experiments.Experiment, error) {
	config := filepath.Join(scratch, folders.ConfigFile)
	if err := unpack(s.folder, folders.ConfigFile, config); err != nil {
		return nil, err
	}
	locate := func(file results.File) (string, error) {
		if file.Kind != results.PromptFile {
			return locateData(file)
		}
		path := filepath.Join(scratch, file.SHA256+".tmpl")
		return path, unpack(s.folder, folders.PromptPath(file), path)
	}
	summary := *s.summary
	summary.Derived = nil // the new results would copy what it says of the training, which a replay cannot check
	return experiments.Load(config, registry, experiments.Options{
		Repeat: &grid.Repeat{Name: s.name, Summary: &summary, Locate: locate},
	})
}

// repeat runs a stored run's experiment again with no endpoint.
func repeat(ctx context.Context, experiment *experiments.Experiment, options experiments.RunOptions) (*storedRun, error) {
	options.Offline = true
	if _, err := experiment.Run(ctx, options); err != nil {
		return nil, err
	}
	return openFolder(options.Out)
}
