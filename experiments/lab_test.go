package experiments_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/results"
)

// A lab is a folder with a config and its data.
type lab struct {
	*testing.T
	dir      string
	registry *components.Registry
}

func newLab(t *testing.T, config string, files map[string]string) *lab {
	t.Helper()
	l := &lab{T: t, dir: t.TempDir(), registry: components.Builtins()}
	l.write("grid.toml", config)
	for name, text := range files {
		l.write(name, text)
	}
	return l
}

func (l *lab) write(name, text string) {
	l.Helper()
	if err := os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o666); err != nil {
		l.Fatal(err)
	}
}

func (l *lab) load(options experiments.Options) (*experiments.Experiment, error) {
	if options.Data == "" {
		options.Data = l.dir
	}
	return experiments.Load(filepath.Join(l.dir, "grid.toml"), l.registry, options)
}

func (l *lab) tryRun(options experiments.Options) (*results.Summary, error) {
	e, err := l.load(options)
	if err != nil {
		return nil, err
	}
	return e.Run(l.Context(), experiments.RunOptions{Out: l.out(), Cache: filepath.Join(l.dir, "cache")})
}

func (l *lab) run(options experiments.Options) *results.Summary {
	l.Helper()
	summary, err := l.tryRun(options)
	if err != nil {
		l.Fatal(err)
	}
	return summary
}

func (l *lab) fullPlan(options experiments.Options) *experiments.Plan {
	l.Helper()
	e, err := l.load(options)
	if err != nil {
		l.Fatal(err)
	}
	plan, err := e.Plan(l.Context(), filepath.Join(l.dir, "cache"))
	if err != nil {
		l.Fatal(err)
	}
	return plan
}

// cells returns the grid's cells without running them.
func (l *lab) cells(options experiments.Options) []experiments.PlannedCell {
	l.Helper()
	return l.fullPlan(options).Cells
}

func (l *lab) out() string { return filepath.Join(l.dir, "out") }

func (l *lab) items(cell results.Cell) []results.Item {
	l.Helper()
	var items []results.Item
	for item, err := range results.Items[results.Item](l.out(), cell.ID) {
		if err != nil {
			l.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

// posts are a train and a dev split for the task normalize.
func posts() map[string]string {
	return map[string]string{
		"train.csv": `post,normalized claim
the old bridge is closed for good,The bridge is closed
bridge tolls double in spring,Tolls will double
the school sells its <field> & gym,"The school sells its ""field"" & gym"
ferry rides are free on sundays,The ferry is free
`,
		"dev.csv": `post,normalized claim
wow the old bridge is closed for good,The old bridge has closed
ferry rides are free on sundays,The ferry is free
zzz,Nothing
`,
	}
}

const postsConfig = `
task = "normalize"
[[dataset]]
name     = "posts"
format   = "ct25-claimnorm"
language = "eng"
train    = "train.csv"
dev      = "dev.csv"
`

// chatModel is a [models.m] table. Tests that call it set its base_url.
const chatModel = `
[models.m]
provider = "openai"
base_url = "http://127.0.0.1:1/v1"
model    = "m"
`

func set(assignments ...string) experiments.Options { return experiments.Options{Set: assignments} }
