package bundle

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/trace"
)

// PackOptions adjusts Pack.
type PackOptions struct {
	// WithData packs every data file, and With those of these names in the config.
	// The user's own side files, such as run files and stop lists, are always packed.
	WithData bool
	With     []string

	// Data and Cache are the folders to use in place of those that the run used.
	Data, Cache string

	// DefaultCache is used if the results folder does not say which the run used.
	DefaultCache string

	// Grants says which files from outside the config's folder and the data folder
	// the user's own runs were allowed to read. Trust packs the others too.
	Grants trust.Store
	Trust  bool
}

// Packed says what went into a bundle.
type Packed struct {
	Manifest
	Files   []string // the names of the data files and side files
	Outside []string // those of them, and the prompts, that came from outside the config's folder and the data folder
}

// A packing is what goes into one bundle.
type packing struct {
	Packed
	run, repeated *storedRun
	cache         string
	keys          map[string]bool   // of the replies that the run used
	data          map[string]string // the paths of the files to pack, by checksum
}

// Pack writes the run named DIR or DIR@N to the bundle at out. It first repeats the
// run from the cache, which finds the replies to pack and proves that they are enough.
func Pack(ctx context.Context, registry *components.Registry, name, out string, options PackOptions) (Packed, error) {
	if err := checkTarget(out); err != nil {
		return Packed{}, err
	}
	run, err := openFolder(name)
	if err != nil {
		return Packed{}, err
	}
	scratch, err := os.MkdirTemp("", "claimgrid-bundle-")
	if err != nil {
		return Packed{}, err
	}
	defer os.RemoveAll(scratch)

	places := folders.ReadPlaces(name)
	p := &packing{
		run: run, cache: cmp.Or(options.Cache, places.Cache, options.DefaultCache),
		keys: map[string]bool{}, data: map[string]string{},
	}
	var files []foundFile
	experiment, err := run.load(registry, scratch, func(file results.File) (string, error) {
		path, err := places.Find(file, options.Data)
		if err == nil {
			files = append(files, foundFile{file, path})
		}
		return path, err
	})
	if err != nil {
		return Packed{}, err
	}
	if err := experiment.Grid.CheckAddresses(); err != nil {
		return Packed{}, fault.Inputf("%w.\nThese results hold it, so they cannot be bundled. Make that change in your own config, "+
			"run it again with the same cache and the variable set, and bundle the new run", err)
	}
	if err := p.repeat(ctx, experiment, scratch); err != nil {
		return Packed{}, err
	}
	own, runFiles := experiment.Grid.OwnFiles()
	if err := p.chooseFiles(files, own, options); err != nil {
		return Packed{}, err
	}
	if err := p.checkOutside(runFiles, options); err != nil {
		return Packed{}, err
	}
	err = p.save(scratch, out)
	return p.Packed, err
}

// save writes the bundle to scratch, and copies it to out only if a replay would open it.
func (p *packing) save(scratch, out string) error {
	const draft = "draft.zip"
	if err := atomicfile.Write(filepath.Join(scratch, draft), p.write); err != nil {
		return err
	}
	archive, err := open(filepath.Join(scratch, draft))
	if err != nil {
		return fault.Inputf("a replay would refuse the bundle of %s: %w", p.run.name, err)
	}
	_ = archive.Close() // it was only read
	return atomicfile.Write(out, func(w io.Writer) error { return copyEntry(w, os.DirFS(scratch), draft) })
}

// repeat runs the experiment from the cache, notes the replies that it uses, and
// refuses if it does not give the stored run.
func (p *packing) repeat(ctx context.Context, experiment *experiments.Experiment, scratch string) (err error) {
	p.repeated, err = repeat(ctx, experiment, experiments.RunOptions{
		Out:    filepath.Join(scratch, "results"),
		Cache:  p.cache,
		Stages: filepath.Join(scratch, "stages"), // a stored stage would hide the replies that it was built from
		Called: func(call trace.Call) {
			if call.Answered() {
				p.keys[call.Key] = true
			}
		},
	})
	if err != nil {
		return err
	}
	differences, err := compare(p.run, p.repeated, slices.Concat(volatile, patterns("summary/warnings")))
	if err != nil || len(differences) == 0 {
		return err
	}
	const most = 10
	return fault.Inputf("%s would not replay from the cache in %s. "+
		"Name the run's cache with --cache, or run the config again. What differs:\n%s",
		p.run.name, p.cache, strings.Join(differences[:min(len(differences), most)], "\n"))
}

// chooseFiles settles which files to pack, and refuses if a replay would not find the others.
func (p *packing) chooseFiles(files []foundFile, own map[string]bool, options PackOptions) error {
	var names []string
	var left []foundFile
	for _, file := range files {
		names = append(names, file.Name)
		isSideFile := own[file.SHA256] && !isPublished(file.SHA256)
		if isSideFile || options.WithData || slices.Contains(options.With, file.Name) {
			p.data[file.SHA256] = file.path
			p.Files = append(p.Files, file.Name)
		} else {
			left = append(left, file)
		}
	}
	slices.Sort(p.Files)
	for _, name := range options.With {
		if !slices.Contains(names, name) {
			return fault.Inputf("--with: %w", suggest.Unknown("data file", name, names))
		}
	}
	return checkFindable(left)
}

// checkTarget lets a bundle replace an older bundle, and nothing else.
func checkTarget(out string) error {
	info, err := os.Stat(out)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	archive, err := open(out)
	if errors.Is(err, fault.ErrNewer) {
		return fault.Inputf("%w, or choose another name with --out", err)
	}
	if err != nil {
		return fault.Inputf("%s exists and is not a bundle that this claimgrid reads: choose another name with --out", out)
	}
	return archive.Close()
}
