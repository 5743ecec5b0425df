package bundles

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/internal/engine"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/modelcache"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
)

// ReplayOptions adjusts Replay.
type ReplayOptions struct {
	Out string // the folder for the new results

	// Data is the folder of the data files that the bundle lacks. If it is empty
	// they are sought under $CLAIMGRID_DATA and then beside the bundle.
	Data string

	Progress func(done, total int) // as in engine.RunOptions
}

// Replay reruns the bundle in file from its replies. It returns the new summary,
// and a line for each figure that differs from the bundle's by more than 1e-9.
func Replay(ctx context.Context, registry *components.Registry, file string, options ReplayOptions) (*results.Summary, []string, error) {
	archive, err := open(file)
	if err != nil {
		return nil, nil, err
	}
	defer archive.Close()
	folder, err := fs.Sub(archive, resultsEntry)
	if err != nil {
		return nil, nil, err
	}
	run, err := openRun(file, folder)
	if err != nil {
		return nil, nil, err
	}

	scratch, err := os.MkdirTemp("", "claimgrid-replay-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	cache := filepath.Join(scratch, "cache")
	if err := importReplies(archive, cache); err != nil {
		return nil, nil, fault.Inputf("%s: %s: %w", file, repliesEntry, err)
	}

	dirs := []string{options.Data}
	if options.Data == "" {
		dirs = []string{os.Getenv("CLAIMGRID_DATA"), filepath.Dir(file)}
	}
	locate := func(data results.File) (string, error) {
		entry := path.Join(dataEntry, data.SHA256)
		if _, err := fs.Stat(archive, entry); err != nil {
			return findData(data, dirs...)
		}
		unpacked := filepath.Join(scratch, data.SHA256, safeName(data.Name))
		return unpacked, unpack(archive, entry, unpacked)
	}
	return run.repeat(ctx, registry, scratch, locate, engine.RunOptions{
		Out: options.Out, Models: models.Options{Cache: cache}, Progress: options.Progress,
	})
}

func importReplies(archive fs.FS, dir string) error {
	replies, err := archive.Open(repliesEntry)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the run used no model
	} else if err != nil {
		return err
	}
	defer replies.Close()
	cache, err := modelcache.OpenCache(dir)
	if err != nil {
		return err
	}
	_, _, err = cache.Import(replies)
	return errors.Join(err, cache.Close())
}

// safeName returns a file name with the extensions of name, which readers go by.
func safeName(name string) string {
	suffix := ""
	for range 2 {
		if extension := path.Ext(name); extension != "" {
			name, suffix = name[:len(name)-len(extension)], "."+slug.Make(extension, "x")+suffix
		}
	}
	return "data" + suffix
}
