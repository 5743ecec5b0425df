// Package catalog lists the public data sets that claimgrid knows, and fetches
// them. None may be shipped with claimgrid, so each user downloads their own.
//
// A file is known by its checksum, not by where it came from. Nothing is kept
// that differs from the catalog's file by a byte, and no file of the user's is
// ever replaced.
package catalog

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // it is how git names a file
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// A Set is one data set. Its files go in a folder of its name.
type Set struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Format  string `json:"format"` // the format that reads it
	Credit  string `json:"credit"`
	Licence string `json:"licence"`
	Home    string `json:"home"`
	Files   []File `json:"files" toml:"-"`
}

// A File is one file of a set. If its path ends in .gz, its size and checksum are those of what it unpacks to.
type File struct {
	Path  string `json:"path"`            // under the set's folder, with slashes
	Bytes int64  `json:"bytes,omitempty"` // zero if unknown

	// GitBlob, git's SHA-1 name for the content, is for a file whose SHA-256 is unknown.
	SHA256  string `json:"sha256,omitempty"`
	GitBlob string `json:"git_blob,omitempty" toml:"git_blob"`

	// Sources are URLs in the order to try them: the official home, then a copy
	// pinned to a commit. One that ends in .zip is an archive that has the file.
	Sources []string `json:"sources" toml:"-"`
}

//go:embed catalog.toml
var catalog []byte

// A part is the files of a set that share a folder and sources. catalog.toml explains its keys.
type part struct {
	Folder  string
	Sources []string
	Files   []struct {
		File
		Names []string
	}
}

// Sets returns the known data sets.
func Sets() []Set { return slices.Clone(parsedSets()) }

var parsedSets = sync.OnceValue(parseSets)

func parseSets() []Set {
	var list struct {
		Set []struct {
			Set
			Part []part
		}
	}
	if err := toml.Unmarshal(catalog, &list); err != nil {
		panic(err) // the catalog is compiled in
	}
	sets := make([]Set, len(list.Set))
	for i, entry := range list.Set {
		sets[i] = entry.Set
		for _, p := range entry.Part {
			sets[i].Files = append(sets[i].Files, p.files()...)
		}
	}
	return sets
}

func (p part) files() []File {
	files := make([]File, len(p.Files))
	for i, entry := range p.Files {
		files[i] = entry.File
		files[i].Path = path.Join(p.Folder, entry.Path)
		for j, source := range p.Sources {
			name := ""
			if j < len(entry.Names) {
				name = entry.Names[j]
			}
			if !isArchive(source) {
				source += cmp.Or(name, strings.TrimSuffix(entry.Path, gzipped))
			}
			files[i].Sources = append(files[i].Sources, source)
		}
	}
	return files
}

func isArchive(source string) bool { return strings.HasSuffix(source, ".zip") }

// Bytes returns the size of the files whose size is known.
func (s Set) Bytes() int64 {
	var total int64
	for _, file := range s.Files {
		total += file.Bytes
	}
	return total
}

// matches reports whether content is the file's, packed or not.
func (f File) matches(content []byte) bool {
	content = f.unpacked(content)
	if f.GitBlob != "" {
		sum := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)) //nolint:gosec // as above
		return hex.EncodeToString(sum[:]) == f.GitBlob
	}
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:]) == f.SHA256
}
