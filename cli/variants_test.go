package cli_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

const variants = `
task = "normalize"

[[dataset]]
name      = "claims"
format    = "ct25-claimnorm"
languages = ["deu", "fra", "nld"]
dev       = { path = "dev-{language}.csv", except = ["nld"] }
test      = "test-{language}.csv"

[[dataset]]
name    = "clean"
from    = "claims"
prepare = ["tidy"]

[[system]]
name   = "echo"
method = "copy"
`

// newVariants has posts that end in a stray "None", so that copying scores higher on the tidied ones.
func newVariants(t *testing.T, config string) *project {
	p := &project{T: t, dir: t.TempDir()}
	p.write("grid.toml", config)
	for _, language := range []string{"deu", "fra", "nld"} {
		dev := "post,normalized claim\n"
		for i := range 8 {
			dev += fmt.Sprintf("bridge %s %d is shut None,bridge %[1]s %[2]d is shut\n", language, i)
		}
		p.write("dev-"+language+".csv", dev)
		p.write("test-"+language+".csv", "post\nthe ferry is free None\n")
	}
	p.claimgrid(0, p.runArgs("out")...)
	return p
}

// submitted returns the claims of a language's file in a folder.
func (p *project) submitted(folder, language string) string {
	p.Helper()
	archive, err := zip.OpenReader(p.path(folder + "/submission/task2_" + language + ".zip"))
	if err != nil {
		p.Fatal(err)
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, "task2_"+language+".csv")
	if err != nil {
		p.Fatal(err)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(data), "normalized claim"))
}

func TestVariantsOfTheSameItemsAreAlternatives(t *testing.T) {
	p := newVariants(t, variants)
	choice := p.selection(p.path("out"))
	lost := map[string]string{"claims/deu": "clean/deu", "claims/fra": "clean/fra"}
	if choice.N != 16 || choice.Candidates[0].Name != "echo on clean" || !maps.Equal(choice.Variants, lost) {
		t.Errorf("got %+v", choice)
	}
	for _, flags := range [][]string{nil, {"--per-language"}} {
		p.claimgrid(0, append([]string{"select", p.path("out")}, flags...)...)
		p.claimgrid(0, "submit", p.path("out"), "--cache", p.path("cache"))
		for _, language := range []string{"deu", "fra", "nld"} {
			if got := p.submitted("out-test", language); got != "the ferry is free" {
				t.Errorf("with %v, %s is submitted as %q", flags, language, got)
			}
		}
		if err := os.RemoveAll(p.path("out-test")); err != nil {
			t.Fatal(err)
		}
	}

	stdout, _ := p.claimgrid(0, "compare", p.path("out"), "--format", "csv")
	contains(t, stdout, "clean/deu,dev,METEOR,echo on clean,echo on claims,", "clean (mean of 2),dev,METEOR,echo on clean,echo on claims,",
		",better,8,0,0,dataset: claims -> clean,")
}

func TestAVariantWithFewerItemsIsLeftOut(t *testing.T) {
	p := newVariants(t, strings.Replace(variants, `prepare = ["tidy"]`,
		`prepare = ["tidy"]`+"\n"+`dev = { path = "dev-{language}.csv", except = ["nld"], rows = [1, 6] }`, 1))
	choice := p.selection(p.path("out"))
	if choice.N != 16 || !slices.Equal(choice.Datasets, []string{"claims/deu", "claims/fra"}) {
		t.Errorf("got %+v", choice)
	}
	choice = p.selection(p.path("out"), "--only", "dataset=clean")
	if choice.N != 12 {
		t.Errorf("on the variant alone: %+v", choice)
	}
}

func TestOtherTextsWithTheSameIdsAndGoldAreAveraged(t *testing.T) {
	p := &project{T: t, dir: t.TempDir()}
	config := "task = 'normalize'\n[[system]]\nmethod = 'copy'\n"
	for _, name := range []string{"news", "chats"} {
		p.write(name+".csv", fmt.Sprintf("post,normalized claim\n%s of a bridge,a bridge\n%[1]s of a ferry,a ferry\n", name))
		config += fmt.Sprintf("[[dataset]]\nname = %q\nformat = 'ct25-claimnorm'\ndev = '%[1]s.csv'\n", name)
	}
	config += "prepare = ['tidy']\n"
	p.write("grid.toml", config)
	p.claimgrid(0, p.runArgs("out")...)
	if choice := p.selection(p.path("out")); choice.N != 4 || choice.Variants != nil {
		t.Errorf("got %+v", choice)
	}
}

func TestSelectAmongRunsAndFolders(t *testing.T) {
	p := newVariants(t, strings.Replace(variants, `name    = "clean"`, `name = "clean"`+"\nevaluate = false", 1))
	p.write("grid.toml", strings.Replace(variants, `name      = "claims"`, `name = "claims"`+"\nevaluate = false", 1))
	p.claimgrid(0, p.runArgs("tidied")...)
	out, tidied := p.path("out"), p.path("tidied")

	_, stderr := p.claimgrid(0, "select", out, tidied)
	contains(t, stderr, "claimgrid submit "+tidied)
	_, stderr = p.claimgrid(2, "submit", out, "--cache", p.path("cache"))
	contains(t, stderr, "run `claimgrid submit "+tidied+"`")

	// The better run is no longer the folder's newest.
	p.write("grid.toml", strings.Replace(variants, `name    = "clean"`, `name = "clean"`+"\nevaluate = false", 1))
	p.claimgrid(0, p.runArgs("tidied")...)
	if best := p.selection(tidied, tidied+"@1").Candidates[0]; best.Folder != tidied+"@1" {
		t.Errorf("got %+v", best)
	}
	p.claimgrid(0, "submit", tidied+"@1", "--cache", p.path("cache"))
	if got := p.submitted("tidied-test", "deu"); got != "the ferry is free" {
		t.Errorf("submitted %q", got)
	}
	stdout, _ := p.claimgrid(0, "compare", tidied+"@1", tidied, "--by-name", "--format", "csv")
	contains(t, stdout, ",worse,0,0,8,")
	_, stderr = p.claimgrid(2, "select", tidied, tidied+"@2")
	contains(t, stderr, "is named twice")
}
