package safetensors

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// The names that transformers gives to a model's weights.
const (
	singleFile = "model.safetensors"
	indexFile  = "model.safetensors.index.json"
)

// A Folder is the weights of a model folder, in one file or in shards.
type Folder struct {
	Dir     string
	Files   []*File
	Tensors map[string]Tensor
}

// OpenFolder opens the files that transformers would load from dir.
func OpenFolder(dir string) (*Folder, error) {
	names, err := weightFiles(dir)
	if err != nil {
		return nil, err
	}
	folder := &Folder{Dir: dir, Tensors: map[string]Tensor{}}
	for _, name := range names {
		if err := folder.add(name); err != nil {
			return nil, errors.Join(err, folder.Close())
		}
	}
	return folder, nil
}

func (f *Folder) add(name string) error {
	file, err := Open(filepath.Join(f.Dir, name))
	if err != nil {
		return err
	}
	f.Files = append(f.Files, file)
	for _, t := range file.Tensors {
		if _, twice := f.Tensors[t.Name]; twice {
			return fmt.Errorf("%s has tensor %q in two files", f.Dir, t.Name)
		}
		f.Tensors[t.Name] = t
	}
	return nil
}

// Close closes the files.
func (f *Folder) Close() error {
	var errs []error
	for _, file := range f.Files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}

func weightFiles(dir string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(dir, singleFile)); err == nil {
		return []string{singleFile}, nil
	}
	path := filepath.Join(dir, indexFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has neither %s nor %s: name a folder that save_pretrained wrote", dir, singleFile, indexFile)
	}
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil || len(index.Files) == 0 {
		return nil, fmt.Errorf(`%s has no "weight_map" of tensors to files`, path)
	}
	names := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	for _, name := range names {
		if name != filepath.Base(name) || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%s names %q, which is not a file of that folder", path, name)
		}
	}
	return names, nil
}
