// Package manifest keeps what a later run has to know in order to leave a job's cells as they are.
//
// A results folder has one manifest, which lies in the cache and not in the folder. So results that came from
// someone else are never taken on trust. Nothing rests on a manifest: if it is absent or damaged, or cannot be
// written, the cells are computed again. Only the executable that wrote an entry uses it, so it has no format number.
package manifest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/results"
)

const manifestFile = "manifest.json"

// A Manifest describes the newest run of a results folder. Whoever writes it holds that folder's lock.
type Manifest struct {
	Executable stamp.Executable  // that wrote it
	Splits     string            // the folder's SplitStamp
	Entries    map[string]*Entry // by the id of the job's first cell

	dir string
}

// An Entry says what a job's cells rest on, and what the job added to its run's summary.
type Entry struct {
	Settled     bool              // all its calls have final replies; if not, only Weights is set
	Impure      bool              // it used a component that may read more than its settings
	Executable  string            // the checksum of the one that ran it
	Fingerprint string            // of its settings and data
	Weights     map[string]string // of the models that it used
	Files       string            // the folder's CellStamp
	Cache       string            // the cache's stamp when it last had all the replies
	Offline     bool              // it took replies from the cache that a run with calls may pass over

	Items  Work
	Shared []Work // the steps and stages that it used

	Metrics      []string
	Warnings     []results.Warning
	StepWarnings []string
	CellWarnings [][]results.Warning // by cell
	Derived      []results.DerivedModel
	Prepared     []string // the files that say what the steps did
}

// Work is what some items or stages asked of models and programs.
type Work struct {
	Replies  string // names their list, and follows from its content; empty if there are none
	Uses     []results.ModelUse
	Warnings []string
}

// AllWork returns the work of the entry's items, and then the shared work.
func (e *Entry) AllWork() []Work { return append([]Work{e.Items}, e.Shared...) }

// Read returns the manifest of the results folder out, from the folder of all manifests. It is empty if there is none.
func Read(manifests, out string) *Manifest {
	dir := filepath.Join(manifests, digest.Of(paths.Absolute(out)))
	m := &Manifest{dir: dir}
	data, _ := os.ReadFile(filepath.Join(dir, manifestFile))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a recipe's seed stays a whole number
	if decoder.Decode(m) != nil || m.Entries == nil {
		return &Manifest{dir: dir, Entries: map[string]*Entry{}}
	}
	return m
}

// Write stores the manifest, and deletes the lists of replies that it no longer names.
func (m *Manifest) Write() error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := m.writeFile(manifestFile, data); err != nil {
		return err
	}
	named := map[string]bool{manifestFile: true}
	for _, entry := range m.Entries {
		for _, work := range entry.AllWork() {
			named[work.Replies] = true
		}
	}
	files, err := os.ReadDir(m.dir)
	for _, file := range slices.DeleteFunc(files, func(file os.DirEntry) bool { return named[file.Name()] }) {
		_ = os.Remove(filepath.Join(m.dir, file.Name()))
	}
	return err
}

// writeFile need not be atomic, since the readers refuse a part of a file.
func (m *Manifest) writeFile(name string, data []byte) error {
	if err := os.MkdirAll(m.dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(m.dir, name), data, 0o666)
}
