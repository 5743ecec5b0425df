// Package imports finds the user's own source files that a script loads, so that an edit to one is noticed.
//
// It reads the text and runs nothing. One rule serves all languages: a word in an import statement counts if a
// file or a folder of that name lies beside the script. It may so find a file too many, and it misses one whose
// name the script works out as it runs.
package imports

import (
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

var (
	statement = regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*(?:import|use|using|require|source|from[ \t]+\S+[ \t]+import)\b(?:\\\r?\n|.)*` +
		`|\b(?:from|import|import_module|__import__|require|require_relative|include|source)[ \t(]*["'][^"'\n]+`)
	word = regexp.MustCompile(`[\pL\pN_./-]+`)
)

// IsScript reports whether a file has the extension of a scripting language.
func IsScript(path string) bool { return slices.Contains(scriptExtensions, filepath.Ext(path)) }

// Follow returns some files, and after them all that the scripts among them load, directly or not.
// Names start from the folder of a given script, from that of the file which has them, and from folder.
func Follow(folder string, files []string) ([]string, error) {
	starts, seen := []string{folder}, map[string]bool{}
	var all []string
	add := func(found []string) {
		for _, file := range found {
			if !seen[file] {
				seen[file], all = true, append(all, file)
			}
		}
	}
	add(files)
	for _, file := range files {
		if IsScript(file) {
			starts = lists.AppendNew(starts, filepath.Dir(file), filepath.Dir(paths.Real(file)))
		}
	}
	for i := 0; i < len(all); i++ {
		if !IsScript(all[i]) {
			continue
		}
		text, err := os.ReadFile(all[i])
		if err != nil {
			return nil, err
		}
		for _, start := range lists.AppendNew(slices.Clip(starts), filepath.Dir(all[i])) {
			add(loadedBy(string(text), filepath.Ext(all[i]), start))
		}
	}
	return all, nil
}

// loadedBy returns the files under start that a script imports, or that it names in full as a wrapper does.
func loadedBy(text, extension, start string) (files []string) {
	for _, name := range word.FindAllString(text, -1) {
		if extension != ".py" && IsScript(name) && paths.IsFile(filepath.Join(start, name)) {
			files = append(files, filepath.Join(start, name))
		}
	}
	for _, line := range statement.FindAllString(text, -1) {
		for _, name := range word.FindAllString(line, -1) {
			files = append(files, Module(start, name, extension)...)
		}
	}
	return files
}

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
		return []string{path + extension}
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

// installed names the folders that hold other people's packages.
var installed = []string{"site-packages", "node_modules"}
