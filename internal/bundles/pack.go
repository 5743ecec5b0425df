package bundles

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/engine"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/folders"
	"github.com/claimgrid/claimgrid/internal/modelcache"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// PackOptions adjusts Pack.
type PackOptions struct {
	WithData bool

	// Data and Cache are the folders to use in place of those that the run used.
	Data, Cache string

	// DefaultCache is used if the results folder does not say which the run used.
	DefaultCache string
}

// Pack writes the run in dir to the bundle at out. It first repeats the run from
// the cache, which finds the replies to pack and proves that they are enough.
func Pack(ctx context.Context, registry *components.Registry, dir, out string, options PackOptions) (Manifest, error) {
	if err := checkTarget(out); err != nil {
		return Manifest{}, err
	}
	run, err := openRun(dir, os.DirFS(dir))
	if err != nil {
		return Manifest{}, err
	}
	scratch, err := os.MkdirTemp("", "claimgrid-bundle-")
	if err != nil {
		return Manifest{}, err
	}
	defer os.RemoveAll(scratch)

	places := folders.ReadPlaces(dir)
	p := &packing{run: run, cache: cmp.Or(options.Cache, places.Cache, options.DefaultCache), keys: map[string]bool{}, data: map[string]string{}}
	locate := func(file results.File) (found string, err error) {
		if found = places.Data[file.Name]; options.Data != "" || !isFile(found) {
			found, err = findData(file, options.Data, os.Getenv("CLAIMGRID_DATA"))
		}
		if err == nil && options.WithData {
			p.data[file.SHA256] = found
		}
		return found, err
	}
	_, differences, err := run.repeat(ctx, registry, scratch, locate, engine.RunOptions{
		Out:    filepath.Join(scratch, "results"),
		Models: models.Options{Cache: p.cache},
		Stages: filepath.Join(scratch, "stages"), // a stored stage would hide the replies that it was built from
		Called: func(call trace.Call) {
			if call.Answered() {
				p.keys[call.Key] = true
			}
		},
	})
	if err != nil {
		return Manifest{}, err
	}
	if len(differences) > 0 {
		return Manifest{}, fault.Inputf("%s would not replay from the cache in %s: %s. Name the run's cache with --cache, or run the config again",
			dir, p.cache, differences[0])
	}
	err = atomicfile.Write(out, p.write)
	return p.manifest, err
}

// checkTarget lets a bundle replace an older bundle, and nothing else.
func checkTarget(out string) error {
	if info, err := os.Stat(out); err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	archive, err := open(out)
	if errors.Is(err, fault.ErrNewer) {
		return fault.Inputf("%w, or choose another name with --out", err)
	} else if err != nil {
		return fault.Inputf("%s exists and is not a bundle that this claimgrid reads: choose another name with --out", out)
	}
	return archive.Close()
}

// A packing is what goes into one bundle.
type packing struct {
	run      *storedRun
	cache    string
	keys     map[string]bool
	data     map[string]string // paths, by checksum
	manifest Manifest
}

func (p *packing) write(w io.Writer) error {
	names, err := folders.Contents(p.run.folder, p.run.summary)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	add := func(name string, source io.ReadCloser, err error) error {
		if err != nil {
			return err
		}
		defer source.Close()
		entry, err := archive.Create(name)
		if err == nil {
			_, err = io.Copy(entry, source)
		}
		return err
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		source, err := p.run.folder.Open(name)
		if err := add(path.Join(resultsEntry, name), source, err); err != nil {
			return err
		}
	}
	for _, checksum := range slices.Sorted(maps.Keys(p.data)) {
		source, err := os.Open(p.data[checksum])
		if err := add(path.Join(dataEntry, checksum), source, err); err != nil {
			return err
		}
	}

	p.manifest = Manifest{Format: format, Version: engine.Version(), Cells: len(p.run.summary.Cells)}
	if len(p.keys) > 0 {
		if p.manifest.Replies, err = p.writeReplies(archive); err != nil {
			return err
		}
	}
	entry, err := archive.Create(manifestEntry)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(entry).Encode(p.manifest), archive.Close())
}

func (p *packing) writeReplies(archive *zip.Writer) (int, error) {
	entry, err := archive.Create(repliesEntry)
	if err != nil {
		return 0, err
	}
	cache, err := modelcache.OpenCache(p.cache)
	if err != nil {
		return 0, err
	}
	defer cache.Close()
	return cache.Export(entry, slices.Sorted(maps.Keys(p.keys)))
}
