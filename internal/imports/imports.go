// Package imports finds the user's own source files that a script loads, so that an edit to one is noticed.
//
// It reads the text and runs nothing: a word in an import statement counts if a file or a folder of that name lies
// beside the script. It may so find a file too many, and it misses one whose name the script works out as it runs.
package imports

import (
	"bufio"
	"io/fs"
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
	searchPath = regexp.MustCompile(`(?m)(?:sys\.path\b|PYTHONPATH).*`)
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

// Follow returns some files, and after them all that the scripts among them load, directly or not. Names start
// from folder, from the folders of the given scripts and of the one that has them, and from those added to Python's path.
func Follow(folder string, files []string) ([]string, error) {
	starts, seen := []string{folder}, map[string]bool{}
	var all []string
	add := func(found ...string) {
		for _, file := range found {
			if !seen[file] {
				seen[file], all = true, append(all, file)
			}
		}
	}
	for _, file := range files {
		add(file)
		if IsScript(file) {
			starts = lists.AppendNew(starts, filepath.Dir(file), filepath.Dir(paths.Real(file)))
		}
	}
	for i := 0; i < len(all); i++ {
		language, here := languageOf(all[i]), filepath.Dir(all[i])
		if language == "" {
			continue
		}
		text, err := os.ReadFile(all[i])
		if err != nil {
			return nil, err
		}
		for _, name := range wordsIn(searchPath, text) {
			starts = lists.AppendNew(starts, filepath.Join(folder, name), filepath.Join(here, name))
		}
		add(loadedBy(text, language, lists.AppendNew(slices.Clip(starts), here))...)
	}
	return all, nil
}

// loadedBy returns the files that a script imports, or that it names in full as a wrapper does.
func loadedBy(text []byte, language string, starts []string) (files []string) {
	s := others
	if language == ".py" {
		s = python
	}
	modules, named := wordsIn(s.modules, text), wordsIn(s.files, text)
	for _, start := range starts {
		for _, name := range modules {
			files = append(files, Module(start, name, language)...)
		}
		for _, name := range named {
			if slices.Contains(scriptExtensions, filepath.Ext(name)) && paths.IsFile(filepath.Join(start, name)) {
				files = append(files, filepath.Join(start, name))
			}
		}
	}
	return files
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

// Module returns the files under start that a module's name stands for. A name such as pkg.module stands for the whole of pkg.
func Module(start, name, extension string) (files []string) {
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
