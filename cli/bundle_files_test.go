package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sideProject has its data in a folder, and a run file and a stop list outside it.
func sideProject(t *testing.T, qrels string) *project {
	p := &project{T: t, dir: t.TempDir()}
	if err := os.Mkdir(p.path("data"), 0o777); err != nil {
		t.Fatal(err)
	}
	p.write("data/corpus.tsv", "id\ttext\nd1\tferry fares rise\nd2\tthe bridge closes\nd3\ta licensed sentence\n")
	p.write("data/dev.tsv", "id\ttext\nq1\tferry fares\n")
	p.write("data/qrels.txt", "q1 0 d1 1\n")
	p.write("judged.txt", "q1 0 d2 1\n")
	p.write("mine.trec", "q1 Q0 d2 1 2 mine\nq1 Q0 d1 2 1 mine\n")
	p.write("stop.txt", "fares\n")
	p.write("grid.toml", fmt.Sprintf(`task = "retrieve"
[[dataset]]
name      = "d"
format    = "collection"
corpus    = "corpus.tsv"
dev       = "dev.tsv"
dev_qrels = %q

[[system]]
method = "run-file"
path   = %q

[[system]]
method         = "bm25"
stopwords_file = "../stop.txt"
`, qrels, filepath.ToSlash(p.path("mine.trec"))))
	p.claimgrid(0, "run", p.path("grid.toml"), "--data", p.path("data"), "--cache", p.path("cache"), "--out", p.path("out"))
	return p
}

func TestBundlePacksSideFilesWithoutTheData(t *testing.T) {
	t.Parallel()
	p := sideProject(t, "qrels.txt")
	for _, flags := range [][]string{{}, {"--data", p.path("data")}} {
		_, stderr := p.claimgrid(0, append([]string{"bundle", p.path("out"), "--out", p.path("run.zip")}, flags...)...)
		contains(t, stderr, "../stop.txt", "mine.trec")
	}
	for _, entry := range readZip(t, p.path("run.zip")) {
		if strings.Contains(entry.content, "a licensed sentence") {
			t.Errorf("%s holds the corpus", entry.name)
		}
	}
	for _, name := range []string{"mine.trec", "stop.txt"} {
		if err := os.Remove(p.path(name)); err != nil {
			t.Fatal(err)
		}
	}
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.path("data"), "--out", p.path("replayed"))
}

func TestBundleRefusesDataThatAReplayCouldNotFind(t *testing.T) {
	t.Parallel()
	p := sideProject(t, "../judged.txt")
	bundle := []string{"bundle", p.path("out"), "--out", p.path("run.zip")}
	_, stderr := p.claimgrid(2, bundle...)
	contains(t, stderr, "../judged.txt lies outside the data folder", "--with ../judged.txt")
	_, stderr = p.claimgrid(2, append(bundle, "--with", "../juged.txt")...)
	contains(t, stderr, `did you mean "../judged.txt"`)
	if _, err := os.Stat(p.path("run.zip")); err == nil {
		t.Error("a refused bundle was written")
	}
	p.claimgrid(0, append(bundle, "--with", "../judged.txt")...)
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.path("data"), "--out", p.path("replayed"))
}

func TestSmallBundleCannotFillTheMemory(t *testing.T) {
	t.Parallel()
	p := bundled(t, "--with-data")
	for _, c := range []struct{ suffix, pattern, replacement, want string }{
		{"summary.json", `"cells": \[`, "$0" + strings.Repeat("{},", 20_000_000), "would unpack to more than the limit of 8 MB"},
		{"summary.json", `"cells": \[`, "$0" + strings.Repeat("{},", 1_000_000), "more values than the limit"},
		{".tmpl", `^`, strings.Repeat("#\n", 10_000_000), "would unpack to more than the limit of 8 MB"},
		{"items.jsonl", `^\{`, `{"steps":[` + strings.Repeat("{},", 500_000) + "{}],", "more values than the limit"},
		{"replies.jsonl", `^`, strings.Repeat(" ", 20_000_000), "a line is longer than the limit"},
	} {
		_, stderr := p.claimgrid(2, "replay", p.alter(c.suffix, c.pattern, c.replacement), "--out", p.path("replayed"))
		contains(t, stderr, c.want)
	}
}

func TestBundleFindsASideFileThatDidNotMoveWithTheData(t *testing.T) {
	p := sideProject(t, "qrels.txt")
	p.write("grid.toml", strings.Replace(p.read("grid.toml"), "../stop.txt", "stop.txt", 1))
	t.Setenv("CLAIMGRID_DATA", p.path("data"))
	p.claimgrid(0, "run", p.path("grid.toml"), "--cache", p.path("cache"), "--out", p.path("out"))
	_, stderr := p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"), "--data", p.path("data"))
	contains(t, stderr, "stop.txt")
}

func TestBundleHandsOnAnOutsidePromptOnlyWithConsent(t *testing.T) {
	bundle := []string{"bundle", "out", "--out", "run.zip"}
	for _, name := range []string{"../private/credentials", "link.txt"} {
		t.Run(name, func(t *testing.T) {
			r := newReview(t, callsNear+"\nguidelines = '"+name+"'")
			r.link("theirs/link.txt", "private/credentials")
			r.run(3, "--offline")
			contains(t, r.do(2, bundle...), r.path("private/credentials"), "--trust")
			if _, err := os.Stat("run.zip"); err == nil {
				t.Error("a refused bundle was written")
			}
			contains(t, r.do(0, append(bundle, "--trust")...), "from outside", name)

			r.run(0, "--trust")
			contains(t, r.do(0, bundle...), "from outside", name)
		})
	}
	t.Run("typed", func(t *testing.T) {
		r := newReview(t, callsNear)
		r.run(0, "--set", "system.s.guidelines=../private/credentials")
		contains(t, r.do(0, bundle...), "from outside", "../private/credentials")
	})
	t.Run("inside, by its whole path", func(t *testing.T) {
		r := newReview(t, callsNear)
		r.write("theirs/rules.txt", "Be brief.")
		r.write("theirs/grid.toml", r.read("theirs/grid.toml")+fmt.Sprintf("guidelines = %q\n", r.path("theirs/rules.txt")))
		r.run(0)
		if said := r.do(0, bundle...); strings.Contains(said, "outside") {
			t.Error(said)
		}
	})
}

func TestBundleRefusesAHiddenStopListButNoRunFile(t *testing.T) {
	r := newReview(t, "method = 'nearest'\nretriever = {method = 'bm25', stopwords_file = '../private/credentials'}")
	bundle := []string{"bundle", "out", "--out", "run.zip"}
	r.run(0)
	contains(t, r.do(0, bundle...), "from outside", r.path("private/credentials"))

	if err := os.Rename(r.path("private"), r.path(".private")); err != nil {
		t.Fatal(err)
	}
	r.replace("theirs/grid.toml", "../private", "../.private")
	r.run(0)
	contains(t, r.do(2, bundle...), r.path(".private/credentials"))
	r.do(0, append(bundle, "--trust")...)

	p := sideProject(t, "qrels.txt")
	p.write(".mine.trec", p.read("mine.trec"))
	p.write("grid.toml", strings.Replace(p.read("grid.toml"), "mine.trec", ".mine.trec", 1))
	p.claimgrid(0, "run", p.path("grid.toml"), "--data", p.path("data"), "--cache", p.path("cache"), "--out", p.path("out"))
	_, stderr := p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"))
	contains(t, stderr, "from outside", ".mine.trec")
}
