package soup

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/training/internal/safetensors"
)

// Write fills the folder out with a model whose floating-point tensors are the
// weighted mean of those in dirs. Its shards, config and tokenizer are those of
// the first. The weights are used as they are, so they should sum to 1.
func Write(ctx context.Context, out string, dirs []string, weights []float64) error {
	var members []*safetensors.Folder
	var rest []string
	for i, dir := range dirs {
		member, err := safetensors.OpenFolder(dir)
		if err != nil {
			return fault.Input(err)
		}
		defer member.Close()
		members = append(members, member)
		if err := checkAlike(members[0], member); err != nil {
			return fault.Inputf("%w: a soup's members must be tuned from one base, for one task", err)
		}
		names, err := listRest(dir, ".")
		if err != nil {
			return err
		}
		if i == 0 {
			rest = names
		}
	}
	m := newMixer(members, weights)
	for _, file := range members[0].Files {
		if err := atomicfile.Write(filepath.Join(out, file.Name()), func(w io.Writer) error { return m.writeFile(ctx, w, file) }); err != nil {
			return err
		}
	}
	return copyFiles(out, dirs[0], rest)
}

// checkAlike names the first tensor that two models do not have in one form.
func checkAlike(a, b *safetensors.Folder) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.Tensors)), maps.Keys(b.Tensors))
	slices.Sort(names)
	for _, name := range names {
		x, inA := a.Tensors[name]
		y, inB := b.Tensors[name]
		switch {
		case !inB:
			return fmt.Errorf("tensor %q is in %s but not in %s", name, a.Dir, b.Dir)
		case !inA:
			return fmt.Errorf("tensor %q is in %s but not in %s", name, b.Dir, a.Dir)
		case x.Type != y.Type || !slices.Equal(x.Shape, y.Shape) || x.Size() != y.Size():
			return fmt.Errorf("tensor %q is %s %v in %s but %s %v in %s", name, x.Type, x.Shape, a.Dir, y.Type, y.Shape, b.Dir)
		}
	}
	// Heads of one shape may still hold their classes in different orders.
	if x, y := labelsOf(a.Dir), labelsOf(b.Dir); !maps.Equal(x, y) {
		return fmt.Errorf("the labels in config.json are %v in %s but %v in %s", x, a.Dir, y, b.Dir)
	}
	return nil
}

func labelsOf(dir string) map[string]string {
	var config struct {
		Labels map[string]string `json:"id2label"`
	}
	if data, err := os.ReadFile(filepath.Join(dir, "config.json")); err == nil {
		_ = json.Unmarshal(data, &config) // transformers is the judge of a config
	}
	return config.Labels
}

// listRest returns the files under the subfolder sub of a model that hold no
// weights, less hidden folders. Weights in another format would load as the
// member and pass for the soup. Those in a subfolder may be a part of the model
// that is not averaged, so they are refused.
func listRest(dir, sub string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, sub))
	if err != nil {
		return nil, err
	}
	weights := []string{".safetensors", ".bin", ".pt", ".pth", ".h5", ".msgpack", ".onnx", ".ot", ".gguf"}
	for _, entry := range entries {
		name := filepath.Join(sub, entry.Name())
		path := filepath.Join(dir, name)
		switch info, err := os.Stat(path); {
		case err != nil, info.IsDir() && strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			inner, err := listRest(dir, name)
			if err != nil {
				return nil, err
			}
			names = append(names, inner...)
		case info.IsDir():
			return nil, fault.Inputf("%s is a link to a folder: put a copy in its place", path)
		case !info.Mode().IsRegular():
		case !slices.Contains(weights, filepath.Ext(name)):
			names = append(names, name)
		case sub != ".":
			return nil, fault.Inputf("%s holds weights, and only those at the top of a model's folder are averaged: "+
				"if the model loads without that subfolder, move it away", path)
		}
	}
	return names, nil
}

func copyFiles(out, dir string, names []string) error {
	for _, name := range names {
		err := atomicfile.Write(filepath.Join(out, name), func(w io.Writer) error {
			source, err := os.Open(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			defer source.Close()
			_, err = io.Copy(w, source)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
