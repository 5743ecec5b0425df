package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(.*[-_.])?(licen[cs]e|copying|notice|patents|unlicense)([-_.].*)?$`)

// furtherNotices names, by module, the terms that lie in none of its packages' folders.
var furtherNotices = map[string]string{
	"golang.org/x/image":         "font/gofont/ttfs/README",
	"github.com/golang/freetype": "licenses/ftl.txt",
}

// preamble has the credits that the licences of FreeType and SVGo ask for.
const preamble = `claimgrid holds code and data from the works below, under their own terms.
Portions of this software are copyright © The FreeType Project (www.freetype.org). All rights reserved.
SVGo is by Anthony Starks.
`

// A module is a source of code in the program.
type module struct {
	Path, Version, Dir string
	Main               bool
}

// notices returns the licences and notices of all that the target's program is
// built from: those of each package's folder, and of the folders above it.
func (t target) notices() ([]byte, error) {
	listing, err := t.tool("list", "-deps", "-json=Dir,Module", program)
	if err != nil {
		return nil, err
	}
	toolchain, err := t.tool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	paths := map[string]string{} // by heading
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var pkg struct {
			Dir    string
			Module *module
		}
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		if pkg.Module == nil {
			pkg.Module = &module{Path: "Go", Dir: strings.TrimSpace(string(toolchain))}
		}
		if err := pkg.Module.findNotices(pkg.Dir, paths); err != nil {
			return nil, err
		}
	}

	text := []byte(preamble)
	rule := strings.Repeat("=", 78)
	for _, heading := range slices.Sorted(maps.Keys(paths)) {
		notice, err := os.ReadFile(paths[heading])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s\n%s\n%s\n\n%s\n", rule, heading, rule, bytes.TrimSpace(notice))
	}
	return text, nil
}

// findNotices adds to paths the notices from dir up to the module's root. Code
// without any can't be given to others.
func (m *module) findNotices(dir string, paths map[string]string) error {
	if name, ok := furtherNotices[m.Path]; ok {
		paths[m.Path+"/"+name+" "+m.Version] = filepath.Join(m.Dir, name)
	}
	found := m.Main
	for ; len(dir) > len(m.Dir) || dir == m.Dir && !m.Main; dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && noticeName.MatchString(name) && filepath.Ext(name) != ".go" {
				path := filepath.Join(dir, name)
				within := filepath.ToSlash(strings.TrimPrefix(path, m.Dir))
				paths[strings.TrimSpace(m.Path+within+" "+m.Version)], found = path, true
			}
		}
	}
	if !found {
		return fmt.Errorf("module %s has no licence file", m.Path)
	}
	return nil
}
