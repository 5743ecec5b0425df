package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// format1Bundles has bundles that commit 8dafcd5 wrote from invented data and a
// scripted model. They are never made again. Each is named for a default that has
// changed since, or begins with "fix-" if it holds a figure that was wrong.
const format1Bundles = "testdata/bundles1"

func TestFormat1BundlesReplayUnderTheirDefaults(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(format1Bundles + "/*.zip")
	if len(files) == 0 {
		t.Fatal("there are no bundles")
	}
	for _, file := range files {
		if strings.HasPrefix(filepath.Base(file), "fix-") {
			continue
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			p := &project{T: t, dir: t.TempDir()}
			stdout, _ := p.claimgrid(0, "replay", file, "--out", p.path("replayed"))
			contains(t, stdout, "equals the bundle's")
		})
	}
}

// The replay's own results say which defaults they have, so they can be passed on.
func TestReplayedFormat1RunCanBeBundledAgain(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	for _, entry := range readZip(t, format1Bundles+"/signed-idf.zip") {
		for prefix, name := range map[string]string{"id\ttext\nd0": "corpus.tsv", "id\ttext\nq1": "q.tsv", "q1 0 ": "qrels.txt"} {
			if strings.HasPrefix(entry.content, prefix) {
				p.write(name, entry.content)
			}
		}
	}
	p.claimgrid(0, "replay", format1Bundles+"/signed-idf.zip", "--out", p.path("out"))
	if idf := p.summary().Cells[0].Params["idf"]; idf != "terrier" {
		t.Errorf("the replayed cell has idf %v", idf)
	}
	p.claimgrid(0, "bundle", p.path("out"), "--data", p.dir, "--out", p.path("run.zip"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("again"))
	p.sameResults("out", "again")
}

func TestReplayNamesTheFixThatChangesAFigure(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct{ figure, fix string }{
		"fix-cut-prompt":   {"METEOR", "a prompt that the server cut"},
		"fix-failed-label": {"F1:Yes", "counts as a wrong label"},
		"fix-gold-seen":    {"gold-unseen METEOR n", "all that the system could learn from"},
		"fix-own-hit":      {"MRR", "no longer finds itself"},
		"fix-partial":      {"MAP", "only the part of the answer that failed"},
		"fix-quoting":      {"chrF", "where quoting is mixed"},
		"fix-reader":       {"accuracy", "one plain meaning"},
		"fix-strict":       {"strict-macro-F1", "official limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &project{T: t, dir: t.TempDir()}
			stdout, _ := p.claimgrid(1, "replay", filepath.Join(format1Bundles, name+".zip"), "--out", p.path("replayed"))
			if !regexp.MustCompile(": " + want.figure + ` was [\d.]+, and is now [\d.]+\n`).MatchString(stdout) {
				t.Errorf("both values of %s are not in:\n%s", want.figure, stdout)
			}
			contains(t, stdout, want.fix)
			if n := strings.Count(stdout, "a fix since format 1"); n != 1 {
				t.Errorf("%d fixes are named:\n%s", n, stdout)
			}
		})
	}
}

func TestForgedFormat1BundleIsFoundAndNoFixExcusesIt(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	bundle, err := os.ReadFile(filepath.Join(fixtures, "1", "bundle.zip"))
	if err != nil {
		t.Fatal(err)
	}
	p.write("run.zip", string(bundle))
	for _, c := range []struct{ pattern, replacement, want string }{
		{`("gold-unseen": \{\s*"METEOR": \{\s*"value": )[\d.]+`, "${1}0.9", "gold-unseen METEOR was 0.9, and is now 0."},
		{`,\s*"caution": "[^"]*"`, "", "METEOR caution was absent"},
	} {
		stdout, _ := p.claimgrid(1, "replay", p.alter("summary.json", c.pattern, c.replacement), "--out", p.path("replayed"))
		contains(t, stdout, c.want)
		if strings.Contains(stdout, "a fix since") {
			t.Errorf("a fix is named for a forgery:\n%s", stdout)
		}
	}
	p.claimgrid(0, "replay", p.alter("summary.json", `"cells": \[\s*\{`, `"warnings": ["worded as it once was"], $0`), "--out", p.path("replayed"))
}
