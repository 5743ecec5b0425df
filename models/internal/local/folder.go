package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// isFolder tells a path from a Hugging Face id by its spelling alone, so that a
// config means the same on every machine.
func isFolder(model string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(model), "/")
	return filepath.IsAbs(model) || strings.HasPrefix(model, "/") || first == "." || first == ".."
}

// locateFolder names a folder by its content. Offline, one that is not there
// goes by the name that it had last, as does every folder in a repeated run.
func locateFolder(ctx context.Context, model string, search endpoint.Search) (endpoint.Weights, error) {
	last := endpoint.Weights{Name: cmp.Or(search.Known, model)}
	if search.Repeated {
		return last, nil
	}
	folder := filepath.FromSlash(model)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(search.Dir, folder)
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return endpoint.Weights{}, err
	}
	if !exists(folder, "config.json") && !exists(folder, "modules.json") && !exists(folder, "adapter_config.json") {
		if search.Offline {
			return last, nil
		}
		return endpoint.Weights{}, fmt.Errorf("there is no %s: name a folder that save_pretrained wrote", filepath.Join(folder, "config.json"))
	}
	sum, err := checksum(ctx, os.DirFS(folder))
	if err != nil {
		return endpoint.Weights{}, fmt.Errorf("reading %s: %w", folder, err)
	}
	return endpoint.Weights{Name: "sha256:" + sum, Location: folder}, nil
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// checksum hashes the names and contents of all files that are not hidden.
func checksum(ctx context.Context, folder fs.FS) (string, error) {
	names, err := listFiles(folder, ".")
	if err != nil {
		return "", err
	}
	lines := make([]string, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			sum, err := hashFile(ctx, folder, name)
			lines[i] = fmt.Sprintf("%x %q\n", sum, name)
			return err
		})
	}
	err = group.Wait()
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "")))), err
}

// listFiles follows links, of which a downloaded snapshot is made.
func listFiles(folder fs.FS, root string) (names []string, err error) {
	err = fs.WalkDir(folder, root, func(name string, entry fs.DirEntry, err error) error {
		hidden := err == nil && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__")
		switch {
		case err != nil || name == root:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		}
		info, err := fs.Stat(folder, name)
		if err == nil && info.IsDir() {
			var linked []string
			linked, err = listFiles(folder, name)
			names = append(names, linked...)
		} else if err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func hashFile(ctx context.Context, folder fs.FS, name string) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}
