//go:build unix

package cli_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/results"
)

// fixtures has a folder for each stored format, as the claimgrid of its time
// wrote it from invented data. One that a release has written is never made
// again. This makes that of the current format, if it is absent:
//
//	go test ./cli -run StoredFormats -update
const fixtures = "testdata/formats"

func currentFixture() string { return filepath.Join(fixtures, fmt.Sprint(results.Format)) }

func makeFixture(t *testing.T) {
	p := newClusterProject(t, 2, shorten)
	p.write("train.csv", posts("alt", 2))
	config, _, _ := strings.Cut(p.read("grid.toml"), "[[system]]")
	p.write("grid.toml", config+`[[system]]
method    = "fixed-icl"
model     = "chat"
retriever = "meaning"
k         = 1
`+strings.Replace(extras, `[{ system = "zero-shot" }, { system = "fixed", k = 2 }]`, `[{ system = "fixed-icl" }, { outside = "Another" }]`, 1))
	p.claimgrid(0, p.runArgs("results")...)
	p.claimgrid(0, "bundle", p.path("results"), "--with-data", "--out", p.path("bundle.zip"))
	p.claimgrid(0, "cache", "export", p.path("replies.jsonl"), "--cache", p.path("cache"))

	// The shared cache gets a snapshot from the trial, and a journal from the shard.
	p.claimgrid(0, "cache", "share", "--cache", p.path("shared-cache"))
	p.claimgrid(0, p.runArgs("trial", "--cache", p.path("shared-cache"), "--limit", "1")...)
	p.shard(0, 1, 1, "--cache", p.path("shared-cache"))

	for name, content := range p.files(".") {
		top, _, _ := strings.Cut(name, "/")
		drawn := strings.Contains(name, "/plots/") || strings.Contains(name, "/tables/") || strings.Contains(name, "report")
		if drawn || top == "trial" || top == "grid.toml" || strings.HasSuffix(name, ".claims") || strings.HasSuffix(name, "places.json") || strings.HasSuffix(name, ".gitattributes") {
			continue
		}
		path := filepath.Join(currentFixture(), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func copyFixture(t *testing.T, dir string) *project {
	p := &project{T: t, dir: t.TempDir()}
	if err := os.CopyFS(p.dir, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return p
}

// decodeAll counts the values in a file, and fails on a field that T has lost.
func decodeAll[T any](p *project, name string) (n int) {
	p.Helper()
	decoder := json.NewDecoder(strings.NewReader(p.read(name)))
	decoder.DisallowUnknownFields()
	for ; decoder.More(); n++ {
		if err := decoder.Decode(new(T)); err != nil {
			p.Fatalf("%s: %v", name, err)
		}
	}
	return n
}

func TestStoredFormatsStillOpen(t *testing.T) {
	if _, err := os.Stat(currentFixture()); err != nil && *update {
		makeFixture(t)
	}
	for format := 1; format <= results.Format; format++ {
		p := copyFixture(t, filepath.Join(fixtures, fmt.Sprint(format)))
		summary, err := results.ReadSummary(p.path("results"))
		if err != nil || len(summary.Cells) == 0 {
			t.Fatal(err)
		}
		decodeAll[results.Summary](p, "results/summary.json")
		decodeAll[results.Summary](p, "shard1/summary.json")
		for _, cell := range summary.Cells {
			if n := decodeAll[results.Item](p, "results/cells/"+cell.ID+"/items.jsonl"); n != cell.Items {
				t.Errorf("%s has %d of %d items", cell.Name(), n, cell.Items)
			}
		}
		p.claimgrid(0, "report", p.path("results"))
		p.mergeShards(0, p.path("shard1"))
		p.sameResults("results", "out")

		p.claimgrid(0, "cache", "import", p.path("replies.jsonl"), "--cache", p.path("imported"))
		_, want, _ := strings.Cut(p.read("replies.jsonl"), "\n")
		for _, cache := range []string{"cache", "shared-cache", "imported"} {
			export, _ := p.claimgrid(0, "cache", "export", "--cache", p.path(cache))
			if _, got, _ := strings.Cut(export, "\n"); got != want || want == "" {
				t.Errorf("format %d: %s holds\n%s\nwant\n%s", format, cache, got, want)
			}
			// Packing repeats the run from the cache, so the keys are still made as they were.
			p.claimgrid(0, "bundle", p.path("results"), "--cache", p.path(cache), "--data", p.dir, "--out", p.path("again.zip"))
		}
		p.claimgrid(0, "replay", p.path("bundle.zip"), "--out", p.path("replayed"))
	}
}

// A fixture's folder has one number, so a format raised alone would get none.
func TestFormatsAreRaisedTogether(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, currentFixture())
	p.claimgrid(0, "cache", "share", "--cache", p.path("new"))
	p.claimgrid(0, "bundle", p.path("results"), "--cache", p.path("cache"), "--data", p.dir, "--out", p.path("new.zip"))
	archive, err := zip.OpenReader(p.path("new.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	manifest, _ := fs.ReadFile(archive, "bundle.json")
	contains(t, string(manifest), fmt.Sprintf(`"format":%d,`, results.Format))
	if got := p.read("new/shared/format"); got != fmt.Sprintln(results.Format) {
		t.Errorf("the cache has format %q, and results have %d", got, results.Format)
	}
}

func TestNewerFormatsAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, currentFixture())
	p.write("grid.toml", p.read("results/config.toml"))
	if err := os.CopyFS(p.path("good"), os.DirFS(p.path("results"))); err != nil {
		t.Fatal(err)
	}
	raise := func(text, field string) string {
		return strings.Replace(text, fmt.Sprint(field, results.Format), fmt.Sprint(field, 99), 1)
	}
	p.write("results/summary.json", raise(p.read("results/summary.json"), `"format": `))
	score := []string{"score", "--format", "ct25-claimnorm", "--gold", p.path("dev.csv"), "--pred", p.path("dev.csv"), "--out", p.path("scored")}
	p.claimgrid(0, score...)
	p.write("scored/summary.json", raise(p.read("scored/summary.json"), `"format": `))
	p.write("replies.jsonl", raise(p.read("replies.jsonl"), `"version":`))
	p.write("shared-cache/shared/format", "99\n")
	database := []byte(p.read("cache/replies.db"))
	database[63] = 99 // the last byte of SQLite's user_version
	p.write("cache/replies.db", string(database))
	var newer bytes.Buffer
	archive := zip.NewWriter(&newer)
	if entry, err := archive.Create("bundle.json"); err == nil {
		_, _ = io.WriteString(entry, `{"format": 99}`)
	}
	_ = archive.Close()
	p.write("bundle.zip", newer.String())

	elsewhere := func(name string) string { return filepath.Join(t.TempDir(), name) }
	config := func(command string, more ...string) []string {
		return append([]string{command, p.path("grid.toml"), "--data", p.dir, "--cache", elsewhere("cache")}, more...)
	}
	dir, good := p.path("results"), p.path("good")
	commands := [][]string{
		{"report", dir}, {"compare", dir}, {"compare", good, dir}, {"select", dir}, {"submit", dir}, {"graphs", dir},
		{"bundle", dir, "--out", elsewhere("b.zip")}, {"bundle", good, "--data", p.dir, "--out", p.path("bundle.zip")},
		score, // not into dir, since it refuses a run's folder of any format
		{"merge", dir, "--out", elsewhere("out")}, {"merge", p.path("shard1"), "--out", dir},
		config("run", "--offline", "--out", dir), config("run", "--offline", "--shard", "1/2", "--out", dir),
		{"replay", filepath.Join(currentFixture(), "bundle.zip"), "--out", dir},
		{"replay", p.path("bundle.zip"), "--out", elsewhere("out")},
		{"cache", "import", p.path("replies.jsonl"), "--cache", elsewhere("cache")},
	}
	for _, cache := range []string{"cache", "shared-cache"} {
		for _, command := range [][]string{
			config("run", "--out", elsewhere("out")), config("run", "--only", "copy", "--out", elsewhere("out")), config("plan"),
			{"bundle", good, "--data", p.dir, "--out", elsewhere("b.zip")},
			{"cache", "stats"}, {"cache", "export"}, {"cache", "share"}, {"cache", "prune", "--stages"}, {"cache", "prune", "--replies"},
			{"cache", "import", filepath.Join(currentFixture(), "replies.jsonl")},
		} {
			commands = append(commands, append(command, "--cache", p.path(cache)))
		}
	}
	before := p.files(".")
	for _, command := range commands {
		if _, stderr := p.claimgrid(2, command...); !strings.Contains(stderr, "format 99") || !strings.Contains(stderr, "upgrade claimgrid") {
			t.Errorf("%v: %s", command, stderr)
		}
		if !maps.Equal(before, p.files(".")) {
			t.Fatalf("%v changed a file", command)
		}
	}
}
