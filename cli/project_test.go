package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// A project is a user's folder: a normalization config with its data and a
// model served by a script.
type project struct {
	*testing.T
	dir    string
	server *scripted.Server
}

const grid = `
name = "claims"
task = "normalize"
resamples = 200

[[dataset]]
name     = "deu"
format   = "ct25-claimnorm"
language = "deu"
train    = "train.csv"
dev      = "dev.csv"

[models.chat]
provider     = "openai"
base_url     = %[1]q
model        = "chat-1"
concurrency  = 4
max_tokens   = 50
input_price  = 1000
output_price = 2000

[models.embedder]
provider    = "openai"
base_url    = %[1]q
model       = "embed-1"
input_price = 0

[retrievers.meaning]
method = "dense"
model  = "embedder"

[[system]]
method = "copy"

[[system]]
method = "zero-shot"
model  = "chat"

[[system]]
name   = "fixed"
method = "fixed-icl"
model  = "chat"
grid.k = [1, 2]

[[system]]
name      = "adaptive"
method    = "adaptive-icl"
model     = "chat"
retriever = "meaning"
epsilon   = 0.7
max_examples = 3
`

// chatCells is how many of the grid's cells call the chat model.
const chatCells = 4

func newProject(t *testing.T, items int, chat func(scripted.Request) scripted.Reply) *project {
	p := &project{T: t, dir: t.TempDir(), server: scripted.New(t, chat)}
	p.write("grid.toml", fmt.Sprintf(grid, p.server.URL))
	p.write("train.csv", posts("alt", 12))
	p.write("dev.csv", posts("neu", items))
	return p
}

func posts(kind string, n int) string {
	things, states := []string{"Brücke", "Schule", "Fähre", "Klinik"}, []string{"geschlossen", "verkauft", "kostenlos"}
	var csv strings.Builder
	csv.WriteString("post,normalized claim\n")
	for i := range n {
		thing, state := things[i%len(things)], states[i%len(states)]
		fmt.Fprintf(&csv, "Die %s %s%d ist wohl %s teilt das,Die %[1]s ist %[4]s seit %[2]s%[3]d\n", thing, kind, i, state)
	}
	return csv.String()
}

// shorten answers with the first words of the post, more of them the more
// examples there are, so that cells differ in score.
func shorten(request scripted.Request) scripted.Reply {
	words := strings.Fields(request.Last())[1:]
	answer, _ := json.Marshal(map[string]string{"normalized_claim": strings.Join(words[:min(len(words), 1+len(request.Messages))], " ")})
	return scripted.Reply{Text: string(answer)}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) {
	p.Helper()
	if err := os.WriteFile(p.path(name), []byte(text), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *project) read(name string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	if err != nil {
		p.Fatal(err)
	}
	return string(data)
}

// runArgs returns the arguments of a run into the folder out, with the cache "cache".
func (p *project) runArgs(out string, more ...string) []string {
	return append([]string{"run", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"), "--out", p.path(out)}, more...)
}

// claimgrid runs a command, checks its exit status, and returns what it printed.
func (p *project) claimgrid(want int, args ...string) (stdout, stderr string) {
	p.Helper()
	var out, errOut bytes.Buffer
	if got := cli.Main(p.Context(), args, nil, &out, &errOut); got != want {
		p.Fatalf("%v: exit status %d, want %d\n%s%s", args, got, want, &out, &errOut)
	}
	return out.String(), errOut.String()
}

// summary returns that of the folder "out".
func (p *project) summary() *results.Summary {
	p.Helper()
	summary, err := results.ReadSummary(p.path("out"))
	if err != nil {
		p.Fatal(err)
	}
	return summary
}

// chats returns how many chat requests the server has had.
func (p *project) chats() int {
	n := 0
	for _, request := range p.server.Requests() {
		if request.Messages != nil {
			n++
		}
	}
	return n
}

// files returns the content of every file under a folder, by its path there.
func (p *project) files(folder string) map[string]string {
	p.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = p.read(filepath.Join(folder, name))
		}
		return err
	})
	if err != nil {
		p.Fatal(err)
	}
	return files
}

// sameResults checks that two folders have the same cells, tables and plots, byte for byte.
func (p *project) sameResults(a, b string) {
	p.Helper()
	for _, part := range []string{"/cells", "/tables", "/plots"} {
		first, second := p.files(a+part), p.files(b+part)
		if len(first) != len(second) || len(first) == 0 {
			p.Errorf("%s has %d files and %s has %d", a+part, len(first), b+part, len(second))
		}
		for name, content := range first {
			if second[name] != content {
				p.Errorf("%s/%s differs between %s and %s", part, name, a, b)
			}
		}
	}
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
