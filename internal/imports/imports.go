// Package imports finds the user's own source files that a script loads, so that an edit to one is noticed.
//
// It reads the text and runs nothing: a word in an import statement counts if a file or a folder of that name lies
// beside the script. So it may find a file too many, and it misses one whose name the script works out as it runs.
package imports

import (
	"bufio"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
)

var scriptExtensions = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".R", ".r", ".rb", ".pl", ".pm", ".jl", ".lua", ".php"}

// A syntax finds the parts of a script whose words may name modules, and those whose words may name whole files.
type syntax struct{ modules, files *regexp.Regexp }

var (
	python = syntax{
		modules: regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+\S+[ \t]+import\b|import\b(?:\\\r?\n|[^#;\n])*)` +
			`|(?:import_module|__import__)\(["'][^"'\n]+`),
		files: regexp.MustCompile(`["'][^"'\s]+["']`),
	}
	others = syntax{
		modules: regexp.MustCompile(`(?m)^[ \t]*(?:import|use|using)\b.*|\b(?:from|import|require|require_relative)[ \t(]*["'][^"'\n]+`),
		files:   regexp.MustCompile(`.+`), // a shell script names what it runs without quotes
	}
	searchPath = regexp.MustCompile(`(?m)(?:sys\.path\b|PYTHONPATH).*|\bcd[ \t]+\S+`)
	runModule  = regexp.MustCompile(`(?:^|[\s"'])-m[\s"',]*[\pL\pN_.]+`) // as in python -m mine
	word       = regexp.MustCompile(`[\pL\pN_./-]+`)
)

// IsScript reports whether a file is written in a scripting language.
func IsScript(path string) bool { return languageOf(path) != "" }

// languageOf returns the extension of a script's language, or "". A file without one may name its interpreter.
func languageOf(path string) string {
	extension := filepath.Ext(path)
	if slices.Contains(scriptExtensions, extension) {
		return extension
	}
	if extension != "" || !paths.IsFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	switch first, _ := bufio.NewReader(file).ReadSlice('\n'); {
	case !strings.HasPrefix(string(first), "#!"):
		return ""
	case strings.Contains(string(first), "python"):
		return ".py"
	}
	return ".sh"
}

// Follow returns some files, and all that a command's arguments and the scripts among the files load, directly or not.
func Follow(folder string, arguments, files []string) ([]string, error) {
	s := &search{folder: folder, starts: []string{folder, filepath.Join(folder, "src")}, found: map[string]bool{}}
	s.add(files...)
	inline := []byte(strings.Join(arguments, "\n")) // an argument may be a script itself, as after sh -c
	for _, language := range []string{".sh", ".py", ".js"} {
		s.read(inline, language, folder)
	}
	for len(s.unread) > 0 {
		file := s.unread[0]
		s.unread = s.unread[1:]
		language := languageOf(file)
		if language == "" {
			continue
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		s.read(text, language, filepath.Dir(file))
	}
	return slices.Sorted(maps.Keys(s.found)), nil
}

// A search gathers the files of one program.
type search struct {
	folder string   // that the program runs in
	starts []string // where names may start from: the folders of the scripts that are run, and those on Python's path
	found  map[string]bool
	unread []string
}

// add notes files that are run, so that what lies beside a script can be imported.
func (s *search) add(files ...string) {
	for _, file := range files {
		if IsScript(file) {
			s.starts = lists.AppendNew(s.starts, filepath.Dir(file), filepath.Dir(paths.Real(file)))
		}
	}
	s.addImported(files)
}

func (s *search) addImported(files []string) {
	for _, file := range files {
		if !s.found[file] {
			s.found[file], s.unread = true, append(s.unread, file)
		}
	}
}

// read adds the files that a script in the folder here imports, or that it names in full as a wrapper does.
func (s *search) read(text []byte, language, here string) {
	for _, name := range wordsIn(searchPath, text) {
		s.starts = lists.AppendNew(s.starts, slices.Concat(pathsFrom(s.folder, name), pathsFrom(here, name))...)
	}
	if above := filepath.Dir(here); bytes.Contains(text, []byte("sys.path")) && above != filepath.Dir(above) {
		s.starts = lists.AppendNew(s.starts, above) // the usual value of a variable such as ROOT
	}
	rules := others
	if language == ".py" {
		rules = python
	}
	modules, runModules, named := wordsIn(rules.modules, text), wordsIn(runModule, text), wordsIn(rules.files, text)
	for _, start := range lists.AppendNew(slices.Clip(s.starts), here) {
		for _, name := range modules {
			s.addImported(module(start, name, language))
		}
		for _, name := range runModules {
			s.addImported(module(start, strings.TrimPrefix(name, "-m"), ".py"))
		}
		for _, name := range named {
			for _, path := range pathsFrom(start, name) {
				if slices.Contains(scriptExtensions, filepath.Ext(name)) && paths.IsFile(path) {
					s.add(path)
				}
			}
		}
	}
}

// pathsFrom returns where a word may lead from a folder. One that begins with a slash
// may be a whole path, or else the end of one, as in $(dirname "$0")/mine.py.
func pathsFrom(folder, name string) []string {
	if filepath.IsAbs(name) && strings.Trim(name, "./") != "" {
		return []string{filepath.Clean(name), filepath.Join(folder, name)}
	}
	return []string{filepath.Join(folder, name)}
}

// wordsIn returns the distinct words of all that a pattern matches.
func wordsIn(pattern *regexp.Regexp, text []byte) (words []string) {
	for _, part := range pattern.FindAll(text, -1) {
		words = append(words, word.FindAllString(string(part), -1)...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// installed names the folders that hold other people's packages.
var installed = []string{"site-packages", "node_modules"}

// module returns the files under start that a module's name stands for. A name such as pkg.module stands for the whole of pkg.
func module(start, name, extension string) (files []string) {
	if !strings.Contains(name, "/") {
		name, _, _ = strings.Cut(strings.TrimLeft(name, "."), ".")
	}
	if strings.Trim(name, "./") == "" {
		return nil
	}
	path := filepath.Join(start, name)
	if paths.IsFile(path + extension) {
		files = append(files, path+extension)
	}
	// The separator makes the walk follow a link to a package. Most names are those of installed packages, and find nothing.
	_ = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(installed, entry.Name())):
			return fs.SkipDir
		case filepath.Ext(file) == extension && paths.IsFile(file):
			files = append(files, file)
		}
		return nil
	})
	return files
}
