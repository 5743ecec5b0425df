package catalog

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/realdata"
)

func TestEveryEntryIsWhole(t *testing.T) {
	checksum := regexp.MustCompile(`^([0-9a-f]{64}/|/[0-9a-f]{40})$`)
	pinned := regexp.MustCompile(`^https://raw\.githubusercontent\.com/[^/]+/[^/]+/[0-9a-f]{40}/.+[^/]$`)
	places := map[string]bool{}
	for _, set := range Sets() {
		known := slices.ContainsFunc(datasets.Builtins(), func(f datasets.Format) bool { return f.Name == set.Format })
		if !known || len(set.Files) == 0 || slices.Contains([]string{set.Title, set.Credit, set.Licence, set.Home}, "") {
			t.Errorf("%s lacks a fact, files or a known format", set.Name)
		}
		for _, file := range set.Files {
			place := set.Place("", file)
			if places[place] || !filepath.IsLocal(file.Path) || !checksum.MatchString(file.SHA256+"/"+file.GitBlob) || !pinned.MatchString(file.Sources[len(file.Sources)-1]) {
				t.Errorf("%s is repeated, or lacks a checksum or a pinned source: %+v", place, file)
			}
			places[place] = true
		}
	}
}

func TestASourceCanHaveItsOwnNameForAFile(t *testing.T) {
	files := Sets()[0].Files
	sources := files[slices.IndexFunc(files, func(f File) bool { return f.Path == "English_dev_qrels.txt" })].Sources
	if !strings.HasSuffix(sources[0], "/task5/data/dev_qrels.txt") || !strings.HasSuffix(sources[1], "/data/English_dev_qrels.txt") {
		t.Errorf("got %v", sources)
	}
}

// The data folder, served on loopback as a mirror, must come out the same.
func TestRealFilesAreFetchedIntoTheSameLayout(t *testing.T) {
	data := realdata.Path(t, "")
	mirror := httptest.NewServer(http.FileServer(http.Dir(data)))
	defer mirror.Close()
	f, dir, fetched := newFetcher(t, mirror.URL), t.TempDir(), 0
	for _, set := range Sets() {
		for _, file := range set.Files {
			original, err := os.ReadFile(set.Place(data, file))
			if err != nil {
				continue
			}
			size := int64(len(file.unpacked(original)))
			if _, err := f.Fetch(t.Context(), dir, set, file); err != nil {
				t.Error(err)
			} else if state, _ := set.State(dir, file); state != Present || file.Bytes > 0 && file.Bytes != size {
				t.Errorf("%s is %s, with %d bytes and not %d", file.Path, state, size, file.Bytes)
			}
			fetched++
		}
	}
	if fetched == 0 {
		t.Error("the data folder has none of the catalog's files")
	}
	t.Log(fetched, "files")
}
