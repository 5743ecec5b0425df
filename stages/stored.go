package stages

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// Folder returns where a cache keeps its Stored stages.
func Folder(cache string) string { return filepath.Join(cache, "stages") }

// Stored is Get for a stage that outlives the run, as a folder in the cache.
// If no earlier run left the folder, build fills a new one, which takes its
// place only when whole. Then open reads it. A folder that open refuses is
// built again, so the key should include the version of its layout.
// A process that finds another building the stage waits for that one.
func Stored[T any](ctx context.Context, g *Graph, key Key,
	build func(ctx context.Context, dir string) error, open func(dir string) (T, error),
) (T, error) {
	dir := filepath.Join(g.dir, string(key))
	find := func() (value T, found bool, err error) {
		if _, err := os.Stat(dir); err != nil {
			return value, false, err
		}
		value, err = open(dir)
		return value, true, err
	}
	return get(ctx, g, key, true, func(ctx context.Context) (none T, _ error) {
		if value, _, err := find(); err == nil {
			return value, nil
		}
		if err := g.locks.Wait(ctx, string(key)); err != nil {
			return none, err
		}
		defer g.locks.Release(string(key))
		_, _ = os.ReadDir(g.dir) // makes a network file system forget that the folder was absent
		value, damaged, err := find()
		if err == nil {
			return value, nil
		}
		if err := fill(ctx, dir, damaged, build); err != nil {
			return none, err
		}
		value, err = open(dir)
		return value, fault.Fatal(err)
	})
}

// Reproducible is Stored for a stage that any run can build again exactly, such as an index.
// If the cache may not be written, the stage lasts only for this run.
func Reproducible[T any](ctx context.Context, g *Graph, key Key,
	build func(ctx context.Context, dir string) error, open func(dir string) (T, error),
) (T, error) {
	value, err := Stored(ctx, g, key, build, open)
	if !errors.Is(err, errReadOnly) {
		return value, err
	}
	folder, err := get(ctx, g, NewKey("temporary", key), true, func(context.Context) (temporaryFolder, error) {
		dir, err := os.MkdirTemp("", "claimgrid-stage-")
		return temporaryFolder(dir), fault.Fatal(err)
	})
	if err != nil {
		return value, err
	}
	return get(ctx, g, NewKey(key.Kind(), key), true, func(ctx context.Context) (none T, _ error) {
		if err := build(ctx, string(folder)); err != nil {
			return none, err
		}
		value, err := open(string(folder))
		return value, fault.Fatal(err)
	})
}

// A temporaryFolder is removed when its graph is closed.
type temporaryFolder string

func (f temporaryFolder) Close() error { return os.RemoveAll(string(f)) }

// fill builds the folder dir, in place of a damaged one if there is one.
func fill(ctx context.Context, dir string, damaged bool, build func(context.Context, string) error) error {
	parent := filepath.Dir(dir)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return cacheError(err)
	}
	scratch, err := os.MkdirTemp(parent, ".partial-")
	if err != nil {
		return cacheError(err)
	}
	defer os.RemoveAll(scratch)

	// MkdirTemp makes a private folder, and a cache may be shared.
	fresh := filepath.Join(scratch, "new")
	if err := os.Mkdir(fresh, 0o777); err != nil {
		return cacheError(err)
	}
	if err := build(ctx, fresh); err != nil {
		return err
	}
	if damaged {
		_ = os.Rename(dir, filepath.Join(scratch, "old")) // another process may have moved it
	}
	if err := os.Rename(fresh, dir); err != nil {
		if _, statErr := os.Stat(dir); statErr != nil {
			return cacheError(err)
		}
		// Another process finished the same stage first.
	}
	return nil
}

var errReadOnly = errors.New("the cache may not be written")

func cacheError(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return fault.Fatal(fmt.Errorf("%w: %w", errReadOnly, err))
	}
	return fault.Fatal(fmt.Errorf("writing to the cache: %w", err))
}
