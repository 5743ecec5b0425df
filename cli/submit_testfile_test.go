package cli_test

import (
	"strings"
	"testing"
)

const countingSystem = "[[system]]\nmethod = 'tfidf-logistic'\n"

func TestSubmitNeedsNoSlices(t *testing.T) {
	p := newProbableProject(t, "slices = ['party']\n"+countingSystem)
	p.write("dev.csv", strings.Replace(strings.ReplaceAll(probableRows(0, 6), "\n", ",red\n"), "red", "party", 1))
	p.claimgrid(0, p.runArgs("out")...)
	_, stderr := p.claimgrid(0, "submit", p.path("out"), "--use", "tfidf-logistic", "--cache", p.path("cache"), "--out", p.path("sent"))
	contains(t, stderr, `unknown column "party"`)
	p.claimgrid(0, "bundle", p.path("sent"), "--out", p.path("sent.zip"), "--with-data")
	p.claimgrid(0, "replay", p.path("sent.zip"), "--out", p.path("replayed"))
}

func TestSubmitSeeksTheTestFileWhereRunWould(t *testing.T) {
	p := newProbableProject(t, countingSystem)
	data := &project{T: t, dir: t.TempDir()}
	data.write("train.csv", p.read("train.csv"))
	data.write("dev.csv", p.read("dev.csv"))
	t.Setenv("CLAIMGRID_DATA", data.dir)
	p.claimgrid(0, "run", p.path("grid.toml"), "--cache", p.path("cache"), "--out", p.path("out"))
	p.claimgrid(0, "submit", p.path("out"), "--use", "tfidf-logistic", "--cache", p.path("cache"), "--out", p.path("sent"))
}
