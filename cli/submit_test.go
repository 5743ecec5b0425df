package cli_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// A campaign is a team's folder: German and Polish have a dev split, and Greek has only a test file.
type campaign struct {
	*testing.T
	dir    string
	server *scripted.Server
}

const campaignConfig = `
task = "normalize"

[[dataset]]
name      = "claims"
format    = "ct25-claimnorm"
languages = ["de", "pol"]
dev       = "data/dev-{language}.csv"
test      = "data/test-{language}.csv"

[[dataset]]
name     = "greek"
format   = "ct25-claimnorm"
language = "ell"
test     = "data/test-ell.csv"

[models.first]
provider = "openai"
base_url = %[1]q
model    = "first"

[models.second]
provider = "openai"
base_url = %[1]q
model    = "second"

[[system]]
name       = "asked"
method     = "zero-shot"
grid.model = ["first", "second"]
`

// The first model is right on German and nearly so on Polish, and the second is right only on Polish.
func newCampaign(t *testing.T) *campaign {
	c := &campaign{T: t, dir: t.TempDir()}
	c.server = scripted.New(t, func(request scripted.Request) scripted.Reply {
		post, claim := request.Last(), `=1+1, said "`+request.Model+`"`
		switch {
		case strings.Contains(post, "garbled"):
			return scripted.Reply{Text: "{"}
		case strings.Contains(post, "Gerücht"):
			claim = map[string]string{"first": "the bridge is shut", "second": "no"}[request.Model]
		case strings.Contains(post, "plotka"):
			claim = map[string]string{"first": "the bridge is", "second": "the bridge is shut"}[request.Model]
		}
		return scripted.Reply{Text: fmt.Sprintf(`{"normalized_claim": %q}`, claim)}
	})
	c.write("claims.toml", fmt.Sprintf(campaignConfig, c.server.URL))
	for language, word := range map[string]string{"de": "Gerücht", "pol": "plotka"} {
		dev := "post,normalized claim\n"
		for i := range 8 {
			dev += fmt.Sprintf("%s %d,the bridge is shut\n", word, i)
		}
		c.write("data/dev-"+language+".csv", dev)
	}
	c.write("data/test-de.csv", "post\neins\nzwei\n")
	c.write("data/test-pol.csv", "post\njeden\ngarbled post\n")
	c.write("data/test-ell.csv", "post\nένα\n")
	c.claimgrid(0, "run", c.path("claims.toml"), "--out", c.path("dev"), "--cache", c.path("cache"))
	return c
}

func (c *campaign) path(name string) string { return filepath.Join(c.dir, name) }

func (c *campaign) write(name, text string) {
	if err := os.MkdirAll(filepath.Dir(c.path(name)), 0o777); err != nil {
		c.Fatal(err)
	} else if err := os.WriteFile(c.path(name), []byte(text), 0o666); err != nil {
		c.Fatal(err)
	}
}

func (c *campaign) claimgrid(status int, args ...string) string {
	c.Helper()
	var out bytes.Buffer
	if got := cli.Main(c.Context(), args, nil, &out, &out); got != status {
		c.Fatalf("%v: status %d, want %d\n%s", args, got, status, &out)
	}
	return out.String()
}

func (c *campaign) submit(status int, args ...string) string {
	c.Helper()
	return c.claimgrid(status, append([]string{"submit", c.path("dev"), "--cache", c.path("cache")}, args...)...)
}

// wantFile checks the rows of a language's file, or with "" that there is none.
func (c *campaign) wantFile(language, rows string) {
	c.Helper()
	archive, err := zip.OpenReader(c.path("dev-test/submission/task2_" + language + ".zip"))
	if os.IsNotExist(err) && rows == "" {
		return
	} else if err != nil {
		c.Fatal(err)
	}
	defer archive.Close()
	file, err := archive.Open("task2_" + language + ".csv")
	if err != nil {
		c.Fatal(err)
	}
	if got, _ := io.ReadAll(file); string(got) != "normalized claim\n"+rows {
		c.Errorf("%s has %q, want the rows %q", language, got, rows)
	}
}

func saidBy(model string) string { return `"=1+1, said ""` + model + `"""` + "\n" }

func TestSubmitWritesEachLanguagesChoice(t *testing.T) {
	t.Parallel()
	c := newCampaign(t)
	contains(t, c.submit(2), "nothing has been chosen")
	c.claimgrid(0, "select", c.path("dev"), "--per-language")
	before := len(c.server.Requests())

	contains(t, c.submit(1), "blocked: claims/pol: asked model=second: 1 of 2 items failed, the first being item 1")
	c.wantFile("deu", saidBy("first")+saidBy("first"))
	c.wantFile("ell", saidBy("first"))
	c.wantFile("pol", "")

	contains(t, c.submit(1, "--fallback", "model=first"), "the fallback has no prediction for them either")
	c.submit(3, "--fallback", "copy")
	c.wantFile("pol", saidBy("second")+"garbled post\n")
	c.submit(3, "--fallback-answer", "No claim.")
	c.wantFile("pol", saidBy("second")+"No claim.\n")
	contains(t, c.submit(1), "task2_pol.zip is from an earlier command")
	if made := len(c.server.Requests()) - before; made != 5+1 {
		t.Errorf("%d calls were made, and the chosen cells and the fallback of one item need 6", made)
	}

	c.submit(0, "--only", "language=ell", "--use", "model=second")
	c.wantFile("ell", saidBy("second"))
	contains(t, c.submit(2, "--use", "asked"), "fits 2 systems")
}

func TestSubmitFollowsTheOverallChoiceUntilItIsStale(t *testing.T) {
	t.Parallel()
	c := newCampaign(t)
	c.claimgrid(0, "select", c.path("dev"))
	contains(t, c.submit(1, "--offline", "--fallback", "copy"), "No fallback stands in for items that were not tried")
	c.submit(3, "--fallback", "copy")
	c.wantFile("pol", saidBy("first")+"garbled post\n")

	contains(t, c.submit(1, "--only", "language=de", "--set", `dataset.claims.test={path="data/test-de.csv",rows=[1,1]}`), "the run has 1 of the test file's 2 items")
	contains(t, c.submit(2, "--out", c.path("dev")), "would replace the results")
	c.claimgrid(0, "run", c.path("claims.toml"), "--out", c.path("dev"), "--cache", c.path("cache"), "--set", "models.first.temperature=0.5")
	contains(t, c.submit(2), "run `claimgrid select` again")
}
