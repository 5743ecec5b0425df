package cli_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

type zipEntry struct{ name, content string }

func readZip(t testing.TB, path string) []zipEntry {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var entries []zipEntry
	for _, file := range archive.File {
		r, err := file.Open()
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, zipEntry{file.Name, string(content)})
	}
	return entries
}

// alter writes altered.zip: run.zip with a pattern replaced in the entries whose
// names end as given, and with more entries.
func (p *project) alter(suffix, pattern, replacement string, more ...zipEntry) string {
	p.Helper()
	var out bytes.Buffer
	archive, changed := zip.NewWriter(&out), len(more) > 0
	for _, entry := range append(readZip(p, p.path("run.zip")), more...) {
		content := entry.content
		if suffix != "" && strings.HasSuffix(entry.name, suffix) {
			content = regexp.MustCompile(pattern).ReplaceAllString(content, replacement)
		}
		changed = changed || content != entry.content
		w, _ := archive.Create(entry.name)
		_, _ = io.WriteString(w, content)
	}
	if err := archive.Close(); err != nil || !changed {
		p.Fatalf("altering %s by %s: changed %v, %v", suffix, pattern, changed, err)
	}
	p.write("altered.zip", out.String())
	return p.path("altered.zip")
}

// bundled returns a project that has run and been packed into run.zip.
func bundled(t *testing.T, flags ...string) *project {
	p := newProject(t, 6, shorten)
	p.write("mine.tmpl", "Shorten this.{{range .Examples}}{{user}}{{.Post}}{{assistant}}{{.Answer}}{{end}}{{user}}Post: {{.Post}}")
	p.claimgrid(0, p.runArgs("out", "--limit", "5", "--set", "system.fixed.prompt=mine.tmpl")...)
	p.write("mine.tmpl", "edited since the run")
	p.claimgrid(0, append([]string{"bundle", p.path("out"), "--out", p.path("run.zip")}, flags...)...)
	return p
}

func TestReplayNeedsNothingButTheBundle(t *testing.T) {
	p := bundled(t, "--with-data")
	requests := len(p.server.Requests())
	for _, name := range []string{"cache", "grid.toml", "train.csv", "dev.csv", "mine.tmpl"} {
		if err := os.RemoveAll(p.path(name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("CLAIMGRID_CACHE", p.path("cache"))

	stdout, _ := p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
	contains(t, stdout, "Every figure of the 5 cells equals the bundle's")
	p.sameResults("out", "replayed")
	if _, err := os.Stat(p.path("cache")); err == nil || len(p.server.Requests()) != requests {
		t.Error("the replay wrote to the user's cache or called the endpoint")
	}
	for _, entry := range readZip(t, p.path("run.zip")) {
		if strings.Contains(entry.content, p.dir) {
			t.Errorf("%s holds a path of this machine", entry.name)
		}
	}
}

func TestReplayChecksTheData(t *testing.T) {
	t.Parallel()
	p := bundled(t)
	replay := []string{"replay", p.path("run.zip"), "--out", p.path("replayed"), "--data"}
	p.claimgrid(0, append(replay, p.dir)...)

	_, stderr := p.claimgrid(2, append(replay, t.TempDir())...)
	contains(t, stderr, "the data file dev.csv is not at hand: name its folder with --data")

	p.write("train.csv", posts("anders", 12))
	_, stderr = p.claimgrid(2, append(replay, p.dir)...)
	contains(t, stderr, "train.csv is not the file that the run used")
}

func TestReplayFindsEveryKindOfDifference(t *testing.T) {
	t.Parallel()
	p := bundled(t, "--with-data")
	requests := len(p.server.Requests())
	for _, c := range []struct{ suffix, pattern, replacement, want string }{
		{"summary.json", `("value": 0\.\d{7})\d*`, "${1}99", "METEOR was 0."},
		{"summary.json", `("ci95": \[\s*)0\.`, "${1}0.0", "METEOR interval, low end was"},
		{"summary.json", `"system": "copy"`, `"system": "invented"`, "invented: the config does not make this cell"},
		{"items.jsonl", `"METEOR":0\.`, `"METEOR":0.0`, "item 0: METEOR was"},
		{"items.jsonl", `"prediction":\{"text":"`, `"prediction":{"text":"!`, "item 0: text was"},
		{"items.jsonl", `"reply":"`, `"reply":"!`, "item 0: reply was"},
		{"summary.json", `"chat-1"`, `"a better model"`, "setting models.chat.model was"},
		{"summary.json", `"signature": "`, `"signature": "!`, "METEOR signature was"},
		{"summary.json", `"value": 2`, `"value": 1`, "makes it once only"},
		{"replies.jsonl", `Die Fähre`, "Ein Boot", "zero-shot: METEOR was"},
		{"config.toml", `max_tokens = 50`, "max_tokens = 51", "were not run"},
	} {
		stdout, _ := p.claimgrid(1, "replay", p.alter(c.suffix, c.pattern, c.replacement), "--out", p.path("replayed"))
		contains(t, stdout, c.want)
	}
	if len(p.server.Requests()) != requests {
		t.Error("a replay called the endpoint for a reply that the bundle lacks")
	}
}

func TestReplayComparesWholeRankings(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	p.claimgrid(0, "init", p.dir)
	p.claimgrid(0, "run", p.path("retrieval.toml"), "--data", p.dir, "--cache", p.path("cache"), "--out", p.path("out"), "--limit", "3")
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"), "--with-data")
	p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
	stdout, _ := p.claimgrid(1, "replay", p.alter("run.trec", ` 2 \S+ `, " 2 NaN "), "--out", p.path("replayed"))
	contains(t, stdout, "rank 2 of query", "score was NaN")
}

func TestReplayRefusesWhatNoRealBundleHolds(t *testing.T) {
	t.Parallel()
	p := bundled(t, "--with-data")
	refuses := func(file, want string) {
		t.Helper()
		_, stderr := p.claimgrid(2, "replay", file, "--out", p.path("replayed"))
		contains(t, stderr, want)
	}
	refuses(p.alter("", "", "", zipEntry{"../escaped", "x"}), "points outside the bundle")
	refuses(p.alter("", "", "", zipEntry{"bundle.json", "{}"}), "stands twice")
	refuses(p.alter("bundle.json", `"format":\d+`, `"format":99`), "upgrade claimgrid")
	refuses(p.alter("summary.json", `"sha256": "`, `"sha256": "../`), "is not a SHA-256")
	refuses(p.alter("config.toml", `mine.tmpl`, p.path("grid.toml")), "is not among the files of the stored run")
	refuses(p.alter("replies.jsonl", `\}\n$`, "\n"), "replies.jsonl")
	refuses(p.path("grid.toml"), "is not a bundle")

	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "replies.jsonl", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	_ = archive.Close()
	p.write("bomb.zip", bomb.String())
	refuses(p.path("bomb.zip"), "would unpack to more than")

	if _, err := os.Stat(p.path("replayed")); err == nil {
		t.Error("a refused bundle left results")
	}
}

func TestBundleRefusesToLoseAnything(t *testing.T) {
	t.Parallel()
	p := bundled(t)
	_, stderr := p.claimgrid(2, "bundle", p.path("out"), "--out", p.path("dev.csv"))
	contains(t, stderr, "exists and is not a bundle")
	_, stderr = p.claimgrid(2, "bundle", p.path("out"), "--out", p.path("other.zip"), "--cache", p.path("empty"))
	contains(t, stderr, "would not replay", "--cache")
}
