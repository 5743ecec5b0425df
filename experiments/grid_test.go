package experiments_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
)

func names(cells []experiments.PlannedCell) []string {
	var names []string
	for _, cell := range cells {
		names = append(names, cell.Name())
	}
	return names
}

func TestKeysAreDroppedWhereTheyDoNotApplyAndCellsMerge(t *testing.T) {
	l := newLab(t, postsConfig+chatModel+`
[[system]]
name  = "all"
model = "m"
grid.method  = ["copy", "zero-shot", "direct", "fixed-icl", "adaptive-icl"]
grid.k       = [1, 2]
grid.epsilon = [0.5]
grid."models.m.temperature" = [0, 1]

[[system]]
method = "zero-shot"
model  = "m"
`, posts())
	cells := l.cells(experiments.Options{})
	want := []string{
		"posts dev: all method=copy",
		"posts dev: all method=zero-shot models.m.temperature=0",
		"posts dev: all method=zero-shot models.m.temperature=1",
		"posts dev: all method=fixed-icl k=1 models.m.temperature=0",
		"posts dev: all method=fixed-icl k=1 models.m.temperature=1",
		"posts dev: all method=fixed-icl k=2 models.m.temperature=0",
		"posts dev: all method=fixed-icl k=2 models.m.temperature=1",
		"posts dev: all method=adaptive-icl epsilon=0.5 models.m.temperature=0",
		"posts dev: all method=adaptive-icl epsilon=0.5 models.m.temperature=1",
		"posts dev: zero-shot",
	}
	if got := names(cells); !slices.Equal(got, want) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	for key, want := range map[string]any{"method": "direct", "prompting": "fixed-icl", "k": 1, "model": "m", "models.m.temperature": 1.0, "epsilon": nil} {
		if got := cells[4].Params[key]; got != want {
			t.Errorf("params[%q] = %v, want %v", key, got, want)
		}
	}
	if last := cells[9]; last.Params["models.m.temperature"] != 0.0 || last.Calls.ToMake != 0 {
		t.Errorf("another system's axis reached %+v", last)
	}
}

func TestIDsFollowSettingsAlone(t *testing.T) {
	const first, second = "grid.k = [1]\n", "grid.retriever = [\"pl2\"]\n"
	const system = "[[system]]\nmethod = \"fixed-icl\"\nmodel = \"m\"\n"
	id := func(config string, assignments ...string) string {
		files := posts()
		files["moved.csv"] = files["dev.csv"]
		return newLab(t, config, files).cells(set(assignments...))[0].ID
	}
	config := postsConfig + chatModel + system + first + second
	base := id(config)
	if !strings.HasPrefix(base, "posts-dev-fixed-icl-k-1-pl2-") {
		t.Errorf("id %q", base)
	}
	for what, got := range map[string]string{
		"order":       id(postsConfig + system + second + first + chatModel),
		"BOM, CRLF":   id("\ufeff" + strings.ReplaceAll(config, "\n", "\r\n")),
		"path":        id(config, "dataset.posts.dev=moved.csv"),
		"host":        id(config, "models.m.base_url=http://127.0.0.1:2/v1"),
		"concurrency": id(config, "models.m.concurrency=3"),
		"a default":   id(config, "models.m.temperature=0"),
	} {
		if got != base {
			t.Errorf("%s changed the id from %s to %s", what, base, got)
		}
	}
	for _, change := range []string{"models.m.temperature=1", "models.m.model=other", "dataset.posts.language=deu"} {
		if id(config, change) == base {
			t.Errorf("%s left the id as it was", change)
		}
	}
}

func TestLanguagesSplitsAndFilters(t *testing.T) {
	files := posts()
	l := newLab(t, `
task   = "normalize"
splits = ["dev", "tail"]
[[dataset]]
name      = "claims"
format    = "ct25-claimnorm"
languages = ["deu", "fra"]
dev       = "dev-{language}.csv"
splits.tail = { path = "dev-{language}.csv", rows = [2, 3] }
[[system]]
method = "copy"
`, map[string]string{"dev-deu.csv": files["dev.csv"], "dev-fra.csv": files["train.csv"]})

	summary := l.run(experiments.Options{})
	var got []string
	for _, cell := range summary.Cells {
		got = append(got, cell.Name()+" "+cell.Language+" "+l.items(cell)[0].Input[:5])
	}
	want := []string{"claims/deu dev: copy deu wow t", "claims/deu tail: copy deu ferry", "claims/fra dev: copy fra the o", "claims/fra tail: copy fra bridg"}
	if !slices.Equal(got, want) || summary.Cells[3].N != 2 {
		t.Errorf("got %q, and n = %d", got, summary.Cells[3].N)
	}

	cells := l.cells(experiments.Options{Only: []string{"dataset=claims", "language=fra"}, Splits: []string{"dev"}, Limit: 2})
	if len(cells) != 1 || cells[0].Name() != "claims/fra dev: copy" || cells[0].Items != 2 || cells[0].Limit != 2 {
		t.Errorf("filtered: %+v", cells)
	}
}

func TestRetrieveSystemCanNameARetriever(t *testing.T) {
	l := newLab(t, `
task = "retrieve"
[[dataset]]
name = "d"
format = "collection"
corpus = "docs.tsv"
dev = "queries.tsv"
dev_qrels = "qrels"
[retrievers.words]
method = "bm25"
k1 = 0.5
b = 0.1
[[system]]
method = "words"
grid.b = [0.3]
`, map[string]string{"docs.tsv": "id\ttext\nd 1\tferry fares\nd2\tbridge\nd3\tschool\n", "queries.tsv": "id\ttext\nq\tferry\n", "qrels": "q 0 d2 1\n"})
	cell := l.run(experiments.Options{}).Cells[0]
	if p := cell.Params; p["method"] != "bm25" || p["k1"] != 0.5 || p["b"] != 0.3 {
		t.Errorf("params %v", p)
	}
}

func TestHugeGridIsRefusedByItsAxes(t *testing.T) {
	hundred := "[" + strings.Repeat("1, ", 99) + "1]"
	l := newLab(t, postsConfig+"[[system]]\nmethod = \"nearest\"\ngrid.a = "+hundred+"\ngrid.b = "+hundred+"\ngrid.c = "+hundred+"\n", nil)
	if _, err := l.load(experiments.Options{}); err == nil || !strings.Contains(err.Error(), "100 of a × 100 of b × 100 of c make 1000000 cells") {
		t.Errorf("got %v", err)
	}
}

func TestSlipsInAConfigAreExplained(t *testing.T) {
	const system = "[[system]]\nmethod = 'nearest'\n"
	inLanguages := func(key string) string {
		return strings.Replace(postsConfig, `language = "eng"`, key+` = ["eng", "deu"]`, 1)
	}
	for config, want := range map[string]string{
		inLanguages("languages") + system:             "write {language} in its paths",
		inLanguages("language") + system:              `write "languages"`,
		postsConfig + system + "temperature = 0":      "[models] table",
		postsConfig + system + "metrics = ['METEOR']": "at the top of the config",
	} {
		if _, err := newLab(t, config, posts()).tryRun(set()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
