package settings

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/imports"
	"github.com/claimgrid/claimgrid/internal/paths"
)

// mostProgramFiles bounds the files of one program, since each is read whenever a config is loaded.
const mostProgramFiles = 50_000

// A Program is a user's command, with the further files that its answers depend on.
type Program struct {
	Command []string
	Files   []string
}

// CommandLine returns the command as one line, which differs for any two commands.
func (p Program) CommandLine() string { return joinWords(p.Command) }

// Name tells the program from others among the files of a run.
func (p Program) Name() string {
	if len(p.Files) == 0 {
		return p.CommandLine()
	}
	return p.CommandLine() + " (with " + joinWords(p.Files) + ")"
}

func joinWords(words []string) string {
	needsQuotes := func(r rune) bool { return r == ' ' || r == '"' || r == '(' || !unicode.IsPrint(r) }
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Source returns the program as it is in a folder. Its one checksum covers the files that the command
// names, Files, and the scripts that any of those load. Where the folder lies has no part in it.
func (p Program) Source(folder string) (Source, error) {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return Source{}, errors.New(`key "command" is empty: give the program and its arguments, as in ["python3", "mine.py"]`)
	}
	folder = paths.Real(folder)
	files, err := p.filesIn(folder)
	if err != nil {
		return Source{}, err
	}
	source, sums := Source{Name: p.Name(), Path: folder, Program: &p}, map[string]string{}
	for _, path := range files {
		name, err := filepath.Rel(folder, path)
		if err != nil || !filepath.IsLocal(name) { // the way there depends on where the folder lies
			name = filepath.Base(path)
		}
		sum, edited, err := checksum(path)
		if err != nil {
			return Source{}, err
		}
		sums[filepath.ToSlash(name)] += sum
		if edited.After(source.Edited) {
			source.Edited = edited
		}
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		fmt.Fprintf(hash, "%q %s\n", name, sums[name])
	}
	source.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
	return source, nil
}

func pathFrom(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

// HasNoFiles reports whether a program's checksum covers nothing, so that no edit can change it.
func HasNoFiles(program Source) bool { return program.SHA256 == fmt.Sprintf("%x", sha256.Sum256(nil)) }

// filesIn returns the files of the program in a folder. An interpreter from outside
// the folder is left out, so that another machine's copy of it finds the same answers.
func (p Program) filesIn(folder string) (files []string, err error) {
	for _, argument := range p.Command[1:] {
		_, value, _ := strings.Cut(argument, "=") // as in --weights=best.json
		for _, name := range []string{argument, value} {
			if paths.IsFile(pathFrom(folder, name)) {
				files = append(files, pathFrom(folder, name))
			}
		}
	}
	for _, name := range p.Files {
		path := pathFrom(folder, name)
		if holds(path, folder) {
			return nil, fmt.Errorf(`key "files": %q holds the config, and so may hold its results: name the files or folders within`, name)
		}
		if err := addFiles(&files, path); err != nil {
			return nil, fmt.Errorf(`key "files": %w (its paths start from the config's folder)`, err)
		}
	}
	executable := pathFrom(folder, p.Command[0])
	isOwn := paths.IsFile(executable) && (holds(folder, paths.Real(executable)) || imports.IsScript(executable))
	if isOwn {
		files = append(files, executable)
	}
	files, err = imports.Follow(folder, p.Command[1:], files)
	if !isOwn && paths.IsFile(executable) && !slices.ContainsFunc(files, imports.IsScript) { // it has nothing to interpret
		files = append(files, executable)
	}
	return files, err
}

// holds reports whether a path is a folder or lies in it.
func holds(folder, path string) bool {
	within, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(within)
}

// addFiles adds a file, or those in a folder at any depth. It passes over hidden ones and Python's compiled copies.
func addFiles(files *[]string, path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case len(*files) >= mostProgramFiles:
		return fmt.Errorf("a program may have at most %d files", mostProgramFiles)
	case !info.IsDir():
		*files = append(*files, path)
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "__pycache__" {
			err = addFiles(files, filepath.Join(path, entry.Name()))
		}
	}
	return err
}

// largeChecksums spares reading a model's weights again for each start of a program.
var largeChecksums sync.Map // by path, size and time of change

func checksum(path string) (sum string, edited time.Time, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", edited, err
	}
	if !info.Mode().IsRegular() { // opening a named pipe would wait for a writer
		return "", edited, fmt.Errorf("%s is not a regular file", path)
	}
	version := fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
	if stored, known := largeChecksums.Load(version); known {
		return stored.(string), info.ModTime(), nil
	}
	source, err := FileSource(path)
	if err == nil && info.Size() > 1<<20 {
		largeChecksums.Store(version, source.SHA256)
	}
	return source.SHA256, info.ModTime(), err
}
