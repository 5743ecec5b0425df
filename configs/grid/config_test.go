package grid

import (
	"reflect"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
)

const sample = `
name = "x" # a comment
[[dataset]]
name = "deu"
splits.mid = { path = "a.csv", rows = [1, 5] }
[models."llama3.1"]
provider = "openai"
temperature = 0.0
[[system]]
name = "FICL"
grid.z = [1]
grid.retriever = [{ method = "bm25", k1 = 0.9 }, "pl2"]
grid.models."llama3.1".temperature = [0, 1]
grid.k = [1, 3]
[[system]]
method = "copy"
grid = { y = [1], b = [2] }
`

func parse(t *testing.T, text string, assignments ...string) *Config {
	t.Helper()
	c, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, assignment := range assignments {
		if err := c.Set(assignment); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func axes(s *System) string {
	var keys []string
	for _, axis := range s.Axes {
		keys = append(keys, axis.Key)
	}
	return strings.Join(keys, " ")
}

func TestAxesKeepTheFilesOrder(t *testing.T) {
	c := parse(t, sample)
	if got, want := axes(c.Systems[0])+" | "+axes(c.Systems[1]), "z retriever models.llama3.1.temperature k | y b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextParsesToTheSameConfig(t *testing.T) {
	c := parse(t, sample, "name=it's \"odd\"\\", "system.copy.grid.a=[3]")
	if again := parse(t, c.Text()); !reflect.DeepEqual(c, again) {
		t.Errorf("first:\n%s\nthen:\n%s", c.Text(), again.Text())
	}
}

func TestSet(t *testing.T) {
	c := parse(t, sample,
		"seed=7",
		"models.llama3.1.base_url=http://127.0.0.1:1/v1?a=b",
		`models.other={provider = "ollama"}`,
		"models.other.model=2024-08-06",
		"dataset.deu.splits.mid.rows=[2, 3]",
		`dataset.deu.label_map."U.S."=x`,
		"system.FICL.k=5",
		"models.llama3.1.temperature=0.5",
		"system.copy.grid.y=[8, 9]",
	)
	for name, pair := range map[string][2]any{
		"top":      {c.Top["seed"], int64(7)},
		"word":     {c.Models["llama3.1"]["base_url"], "http://127.0.0.1:1/v1?a=b"},
		"table":    {c.Models["other"], Table{"provider": "ollama", "model": "2024-08-06"}},
		"nested":   {c.Datasets[0]["splits"], Table{"mid": Table{"path": "a.csv", "rows": []any{int64(2), int64(3)}}}},
		"quoted":   {c.Datasets[0]["label_map"], Table{"U.S.": "x"}},
		"pinned":   {axes(c.Systems[0]), "z retriever"},
		"pin":      {c.Systems[0].Fixed["k"], int64(5)},
		"new axis": {c.Systems[1].Axes[0], Axis{"y", []any{int64(8), int64(9)}}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: got %#v, want %#v", name, pair[0], pair[1])
		}
	}
}

func TestAFormatsKeyMayHoldDots(t *testing.T) {
	got, err := FormatTable(datasets.Format{}, []string{`label_map."U.S."=x`, "label_map.U.K.=y"}, nil)
	if want := (Table{"label_map": Table{"U.S.": "x", "U.K.": "y"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSetErrors(t *testing.T) {
	for assignment, want := range map[string]string{
		"seed":                    "want PATH=VALUE",
		"system.FILC.k=1":         `unknown system "FILC" (did you mean "FICL"?)`,
		"models.llama3.1=gpt":     "this is a whole table",
		"metrics=[METEOR]":        "needs quotes",
		"system.FICL.grid.k=[]":   "one value or more",
		"retrievers.words.k1=0.9": `unknown retriever "words"`,
	} {
		if err := parse(t, sample).Set(assignment); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", assignment, err, want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"[[system]]\ngrid.a = [1]\ngrid.a.b = [2]": "system.grid.a is given twice",
		"[[system]]\nname = 's'\ngrid.k = 3":       `system "s": grid.k must be a list`,
		"[system]\nname = 's'":                     "double brackets",
		"[models]\nprovider = 'openai'":            "[models.NAME]",
		"name = “x”":                               "use straight quotes",
		`dev = "data\dev.csv"`:                     "single quotes",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, "system.FICL.grid.k=[1]")
	f.Fuzz(func(t *testing.T, text, assignment string) {
		c, err := Parse(text)
		if err != nil {
			return
		}
		if _, err := Parse(c.Text()); err != nil {
			t.Fatalf("%v in\n%s", err, c.Text())
		}
		_ = c.Set(assignment)
	})
}
