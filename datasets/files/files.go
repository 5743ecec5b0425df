// Package files finds the data files and prompts that a config names, and checksums each once.
//
// A file that cannot be read is no error until a cell needs it. One config can
// therefore name data of which only a part is at hand.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// A Finder finds the files of one config.
type Finder struct {
	ConfigDir string // where the paths of prompts start

	// Stages, if set, is the folder in which the checksums of large files are stored. Those of a repeated run never are.
	Stages string

	dataDirs []string // where the paths of data files start, in the order searched
	stored   *StoredRun
	sources  map[fileName]settings.Source
	faults   map[fileName]error
}

// A StoredRun lists the files of a run that is being repeated. They must not have changed.
type StoredRun struct {
	Files []results.File

	// Locate returns the path of one of the files. If it is nil no file is
	// read, and the recorded checksums are used.
	Locate func(results.File) (string, error)

	// Further allows files that the run did not read. They are also sought in Folders.
	Further bool
	Folders []string
}

type fileName struct {
	kind settings.Kind // File, Prompt or ProgramFiles
	name string        // as the config writes it
}

// NewFinder returns a finder that seeks data in dataDir. If that is empty, it seeks data under
// $CLAIMGRID_DATA and then beside the config. stored is nil unless a run is being repeated.
func NewFinder(configDir, dataDir string, stored *StoredRun) *Finder {
	f := &Finder{
		ConfigDir: configDir, dataDirs: []string{configDir}, stored: stored,
		sources: map[fileName]settings.Source{}, faults: map[fileName]error{},
	}
	if dataDir != "" {
		f.dataDirs = []string{dataDir}
	} else if dir := os.Getenv("CLAIMGRID_DATA"); dir != "" {
		f.dataDirs = []string{dir, configDir}
	}
	if stored != nil && stored.Further {
		f.addStoredDirs()
		f.dataDirs = lists.AppendNew(f.dataDirs, stored.Folders...)
	}
	return f
}

// DataFolders returns the absolute paths of the folders in which data files are sought.
func (f *Finder) DataFolders() (dirs []string) {
	for _, dir := range f.dataDirs {
		dirs = append(dirs, paths.Absolute(dir))
	}
	return dirs
}

// addStoredDirs adds every folder that a data path of the stored run started from.
// There can be two, as when run files lie beside the config and datasets under CLAIMGRID_DATA.
func (f *Finder) addStoredDirs() {
	for _, file := range f.stored.Files {
		if file.Kind != results.DataFile {
			continue
		}
		path, err := f.stored.Locate(file)
		dir, within := folders.StartOf(path, file.Name)
		if err == nil && within {
			f.dataDirs = lists.AppendNew(f.dataDirs, dir)
		}
	}
}

// Source returns the file that a key of the kind File or Prompt names.
// Check reports whether it could be read.
func (f *Finder) Source(kind settings.Kind, name string) settings.Source {
	id := fileName{kind, name}
	return f.remember(id, func() (settings.Source, error) { return f.read(id) })
}

// remember reads a file the first time that it is asked for, and keeps the error for Check.
func (f *Finder) remember(id fileName, read func() (settings.Source, error)) settings.Source {
	if source, seen := f.sources[id]; seen {
		return source
	}
	source, err := read()
	if err != nil {
		// Cells that differ only in a missing file still need different ids.
		source, f.faults[id] = settings.Source{SHA256: "missing " + id.name}, err
	}
	source.Name = id.name
	f.sources[id] = source
	return source
}

// First returns the first of some data files that a repeated run has read, or else the first that is at hand.
func (f *Finder) First(names ...string) (name string, found bool) {
	i := slices.IndexFunc(names, func(name string) bool { return f.InStoredRun(settings.File, name) })
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool {
			_, err := f.search(fileName{settings.File, name})
			return err == nil
		})
	}
	return names[max(i, 0)], i >= 0
}

// Sources yields every file that has been asked for.
func (f *Finder) Sources() iter.Seq[settings.Source] { return maps.Values(f.sources) }

// BuiltInPrompt returns the default prompt of a method's key. A repeated run
// gets the text that it had, even if the default has changed since.
func (f *Finder) BuiltInPrompt(method string, key settings.Key) settings.Source {
	name := "built-in/" + method + "/" + key.Name
	if key.When.Key != "" { // the key has a default for each case
		name += "/" + strings.Join(key.When.Is, "-")
	}
	prompt := settings.PromptSource(name, fmt.Sprint(key.Default))
	if f.InStoredRun(settings.Prompt, name) {
		prompt = f.Source(settings.Prompt, name)
	}
	prompt.BuiltIn = true
	return prompt
}

// Check returns the error of the first of a spec's files that could not be read.
func (f *Finder) Check(spec *settings.Spec) error {
	for key, value := range spec.Walk() {
		if source, ok := value.(settings.Source); ok && !f.WasRead(key.Kind, source.Name) {
			return f.faults[fileName{key.Kind, source.Name}]
		}
	}
	return nil
}

// WasRead reports whether Source could read a file.
func (f *Finder) WasRead(kind settings.Kind, name string) bool {
	return f.faults[fileName{kind, name}] == nil
}

// InStoredRun reports whether the run that is being repeated read a file.
func (f *Finder) InStoredRun(kind settings.Kind, name string) bool {
	_, ok := f.record(fileName{kind, name})
	return ok
}

// StoredKind returns what results call a file that a key of the given kind names.
func StoredKind(kind settings.Kind) string {
	switch kind {
	case settings.Prompt:
		return results.PromptFile
	case settings.ProgramFiles:
		return results.ProgramFiles
	default:
		return results.DataFile
	}
}

// record returns the stored run's record of a file.
func (f *Finder) record(id fileName) (results.File, bool) {
	if f.stored == nil {
		return results.File{}, false
	}
	kind := StoredKind(id.kind)
	i := slices.IndexFunc(f.stored.Files, func(file results.File) bool { return file.Name == id.name && file.Kind == kind })
	if i < 0 {
		return results.File{}, false
	}
	return f.stored.Files[i], true
}

func (f *Finder) read(id fileName) (settings.Source, error) {
	record, recorded := f.record(id)
	if !recorded {
		path, err := f.search(id)
		if err != nil {
			return settings.Source{}, err
		}
		return readAt(id, path, f.Stages)
	}
	if f.stored.Locate == nil {
		return settings.Source{SHA256: record.SHA256}, nil
	}
	path, err := f.stored.Locate(record)
	if err != nil {
		return settings.Source{}, err
	}
	source, err := readAt(id, path, "")
	if err == nil && source.SHA256 != record.SHA256 {
		err = fmt.Errorf("%s is not the file that the run used: its SHA-256 is %s, not %s", path, source.SHA256, record.SHA256)
	}
	return source, err
}

func readAt(id fileName, path, stagesDir string) (settings.Source, error) {
	if id.kind != settings.Prompt {
		return storedSource(path, stagesDir, time.Now())
	}
	text, err := textfile.Read(path)
	source := settings.PromptSource(id.name, text)
	source.Path = path
	return source, err
}

// search returns the path of a file in the first folder that has it.
func (f *Finder) search(id fileName) (string, error) {
	if f.stored != nil && !f.stored.Further {
		return "", fmt.Errorf("%s is not among the files of the stored run", id.name)
	}
	dirs, advice := f.dataDirs, "data paths start from --data, else from CLAIMGRID_DATA, else from the config's folder"
	if id.kind == settings.Prompt {
		dirs, advice = []string{f.ConfigDir}, "prompt paths start from the config's folder"
	}
	if filepath.IsAbs(id.name) {
		dirs, advice = []string{""}, "check the path"
	}
	var tried []string
	for _, dir := range dirs {
		path := filepath.Join(dir, filepath.FromSlash(id.name))
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, nil
		}
		tried = lists.AppendNew(tried, path)
	}
	err := fmt.Errorf("there is no file %s (%s)", strings.Join(tried, " or "), advice)
	if id.kind == settings.Prompt {
		return "", err
	}
	if command := f.FetchCommand(id.name); command != "" {
		err = fmt.Errorf("%w; %s downloads it", err, command)
	}
	return "", absentError{err}
}
