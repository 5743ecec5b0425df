package experiments

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// files finds and checksums the files that a config names, each once.
//
// A file that cannot be read is no error until a chosen cell needs it, so one
// config can name data of which only a part is at hand.
type files struct {
	configDir string
	dataDirs  []string // in the order searched
	repeat    *Repeat

	sources map[fileName]settings.Source
	faults  map[fileName]error
}

type fileName struct {
	kind settings.Kind
	name string
}

func newFiles(configDir string, options Options) *files {
	f := &files{
		configDir: configDir, dataDirs: []string{configDir}, repeat: options.Repeat,
		sources: map[fileName]settings.Source{}, faults: map[fileName]error{},
	}
	if options.Data != "" {
		f.dataDirs = []string{options.Data}
	} else if dir := os.Getenv("CLAIMGRID_DATA"); dir != "" {
		f.dataDirs = []string{dir, configDir}
	}
	if f.repeat != nil && f.repeat.Further && f.repeat.Summary.Provenance != nil {
		f.addStoredDirs()
	}
	return f
}

// addStoredDirs has further files sought wherever the stored run's data paths started.
// Its run files may lie beside its config, and its datasets under CLAIMGRID_DATA.
func (f *files) addStoredDirs() {
	for _, file := range f.repeat.Summary.Provenance.Files {
		if file.Kind != results.DataFile {
			continue
		}
		place, err := f.repeat.Locate(file)
		dir, within := strings.CutSuffix(place, string(filepath.Separator)+filepath.Clean(file.Name))
		if err == nil && within {
			f.dataDirs = lists.AppendNew(f.dataDirs, dir)
		}
	}
}

// source returns the file that a File or Prompt key names.
func (f *files) source(kind settings.Kind, name string) settings.Source {
	id := fileName{kind, name}
	if _, seen := f.sources[id]; !seen {
		source, err := f.read(id)
		if err != nil {
			// Cells that differ only in a missing file still need different ids.
			source, f.faults[id] = settings.Source{SHA256: "missing " + name}, err
		}
		source.Name = name
		f.sources[id] = source
	}
	return f.sources[id]
}

// builtin returns a built-in prompt. A repeated run gets the text that it had,
// whatever this version's is.
func (f *files) builtin(method string, key settings.Key) settings.Source {
	id := fileName{settings.Prompt, "built-in/" + method + "/" + key.Name}
	if key.When.Key != "" { // the key has a default for each case
		id.name += "/" + strings.Join(key.When.Is, "-")
	}
	prompt := settings.PromptSource(id.name, fmt.Sprint(key.Default))
	if _, stored := f.stored(id); stored {
		prompt = f.source(id.kind, id.name)
	}
	prompt.BuiltIn = true
	return prompt
}

func (f *files) read(id fileName) (settings.Source, error) {
	if stored, ok := f.stored(id); ok && f.repeat.Locate == nil { // the run is only looked at, so its record of the file will do
		return settings.Source{SHA256: stored.SHA256}, nil
	}
	path, err := f.locate(id)
	if err != nil {
		return settings.Source{}, err
	}
	var source settings.Source
	if id.kind == settings.Prompt {
		var text string
		text, err = textfile.Read(path)
		source = settings.PromptSource(id.name, text)
		source.Path = path
	} else {
		source, err = settings.FileSource(path)
	}
	if stored, ok := f.stored(id); ok && err == nil && stored.SHA256 != source.SHA256 {
		err = fmt.Errorf("%s is not the file that the run used: its SHA-256 is %s, not %s", path, source.SHA256, stored.SHA256)
	}
	return source, err
}

func (f *files) locate(id fileName) (string, error) {
	if file, ok := f.stored(id); ok {
		return f.repeat.Locate(file)
	} else if f.repeat != nil && !f.repeat.Further {
		return "", fmt.Errorf("%s is not among the files of the stored run", id.name)
	}

	dirs, cure := f.dataDirs, "data paths start from --data, else from CLAIMGRID_DATA, else from the config's folder"
	if id.kind == settings.Prompt {
		dirs, cure = []string{f.configDir}, "prompt paths start from the config's folder"
	}
	if filepath.IsAbs(id.name) {
		dirs, cure = []string{""}, "check the path"
	}
	var tried []string
	for _, dir := range dirs {
		path := filepath.Join(dir, filepath.FromSlash(id.name))
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, nil
		}
		tried = lists.AppendNew(tried, path)
	}
	err := fmt.Errorf("there is no file %s (%s)", strings.Join(tried, " or "), cure)
	if id.kind == settings.Prompt {
		return "", err
	} else if command := fetchCommand(id.name, dirs[0]); command != "" {
		err = fmt.Errorf("%w; %s downloads it", err, command)
	}
	return "", absentError{err}
}

// An absentError is that of a data file that is not at hand.
type absentError struct{ error }

// fetchCommand returns the command that puts a file of the catalog where a
// config seeks it, or "".
func fetchCommand(name, dir string) string {
	folder, file, _ := strings.Cut(path.Clean(name), "/")
	for _, set := range catalog.Sets() {
		if set.Name == folder && slices.ContainsFunc(set.Files, func(f catalog.File) bool { return f.Path == file }) {
			if strings.ContainsFunc(dir, func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
			}) {
				dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
			}
			return "claimgrid data fetch " + set.Name + " --data " + dir
		}
	}
	return ""
}

// absent returns the data files of a spec that are not at hand.
func (f *files) absent(spec *settings.Spec) []string {
	var names []string
	for key, value := range spec.Walk() {
		if source, ok := value.(settings.Source); ok && errors.As(f.faults[fileName{key.Kind, source.Name}], new(absentError)) {
			names = append(names, source.Name)
		}
	}
	return names
}

// stored returns the repeated run's record of a file.
func (f *files) stored(id fileName) (results.File, bool) {
	if f.repeat == nil || f.repeat.Summary.Provenance == nil {
		return results.File{}, false
	}
	list := f.repeat.Summary.Provenance.Files
	i := slices.IndexFunc(list, func(file results.File) bool { return file.Name == id.name && file.Kind == storedKind(id.kind) })
	if i < 0 {
		return results.File{}, false
	}
	return list[i], true
}

func storedKind(kind settings.Kind) string {
	if kind == settings.Prompt {
		return results.PromptFile
	}
	return results.DataFile
}

// check returns an error for the first file of a spec that could not be read.
func (f *files) check(spec *settings.Spec) error {
	for key, value := range spec.Walk() {
		if source, ok := value.(settings.Source); ok {
			if err := f.faults[fileName{key.Kind, source.Name}]; err != nil {
				return err
			}
		}
	}
	return nil
}
