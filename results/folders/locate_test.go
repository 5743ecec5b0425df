package folders_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

func TestFindADataFileOfAStoredRun(t *testing.T) {
	const content = "the run's"
	for _, tc := range []struct {
		about, name, data, want string   // paths start from the test's folder, as does a name that begins with "/"
		own, other              []string // the files with the run's content, and with another
	}{
		{"where the run found it", "dev.csv", "", "old/dev.csv", []string{"old/dev.csv", "env/dev.csv"}, nil},
		{"under a named folder first", "dev.csv", "new", "new/dev.csv", []string{"old/dev.csv"}, []string{"new/dev.csv"}},
		{"under the variable", "dev.csv", "", "env/dev.csv", []string{"env/dev.csv"}, nil},
		{"a side file that did not move", "dev.csv", "new", "old/dev.csv", []string{"old/dev.csv"}, nil},
		{"a name that leaves the folder", "../dev.csv", "moved/new", "moved/dev.csv", []string{"moved/dev.csv"}, nil},
		{"an absolute name, copied", "/old/dev.csv", "new", "new/dev.csv", []string{"old/dev.csv", "new/dev.csv"}, nil},
		{"an absolute name and a namesake", "/old/dev.csv", "new", "old/dev.csv", []string{"old/dev.csv"}, []string{"new/dev.csv"}},
		{"nowhere", "dev.csv", "new", "", nil, nil},
	} {
		t.Run(tc.about, func(t *testing.T) {
			root := t.TempDir()
			at := func(name string) string {
				if name == "" {
					return ""
				}
				return filepath.Join(root, name)
			}
			t.Setenv("CLAIMGRID_DATA", at("env"))
			for text, names := range map[string][]string{content: tc.own, "another": tc.other} {
				for _, name := range names {
					if err := atomicfile.WriteFile(at(name), []byte(text)); err != nil {
						t.Fatal(err)
					}
				}
			}
			file := results.File{Name: tc.name, Kind: results.DataFile, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
			if strings.HasPrefix(tc.name, "/") {
				file.Name = at(tc.name)
			}
			places := folders.Places{Data: map[string]string{file.Name: at("old/dev.csv")}}
			got, err := places.Find(file, at(tc.data))
			if got != at(tc.want) || (err != nil) != (tc.want == "") {
				t.Errorf("got %q, %v; want %q", got, err, at(tc.want))
			}
		})
	}
}
