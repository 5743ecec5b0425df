package evidence

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

func decode(t *testing.T, table map[string]any) (runners.Env, *settings.Spec) {
	t.Helper()
	graph := stages.NewGraph(t.Context(), t.TempDir())
	t.Cleanup(func() { graph.Close() })
	if inner, ok := table["evidence"].(map[string]any); ok {
		defs := retrievers.Builtins()
		def := defs[slices.IndexFunc(defs, func(d retrievers.Definition) bool { return d.Name == inner["method"] })]
		delete(inner, "method")
		spec, err := settings.Decode(def.Name, def.AllKeys(), inner, nil)
		if err != nil {
			t.Fatal(err)
		}
		table["evidence"] = spec
	}
	spec, err := settings.Decode("method", Keys(), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	return runners.Env{Env: retrievers.NewEnv(retrievers.Builtins(), graph, nil)}, spec
}

func find(t *testing.T, table map[string]any, in datasets.Input) (Found, *trace.Trace) {
	t.Helper()
	finder, err := New(decode(t, table))
	if err != nil {
		t.Fatal(err)
	}
	ctx, record := trace.Start(t.Context())
	found, err := finder.Find(ctx, in)
	if err != nil {
		t.Fatal(err)
	}
	return found, record
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func ids(found Found) (documents, ranking string) {
	for _, d := range found.Documents {
		documents += d.ID + " "
	}
	for _, hit := range found.Ranking {
		ranking += hit.ID + " "
	}
	return strings.TrimSpace(documents), strings.TrimSpace(ranking)
}

func TestSourcesOfEvidence(t *testing.T) {
	documents := []datasets.Document{
		{ID: "a#1", Text: "Cats sleep a lot. The bridge toll rose. The bridge is old."},
		{ID: "b", Text: "A bridge was painted red."},
		{ID: "c", Text: "Nothing else happened."},
	}
	own := datasets.Input{ID: "q", Text: "bridge toll", Evidence: documents}
	searched := datasets.Input{ID: "q", Text: "bridge toll", Evidence: documents[2:], Corpus: datasets.NewCorpus("corpus", documents)}
	bm25 := func() map[string]any { return map[string]any{"method": "bm25-lucene", "analyzer": "terrier"} }
	itself := datasets.Input{ID: "q", Text: "bridge toll"}
	itself.Corpus = datasets.NewCorpus("corpus", []datasets.Document{{ID: "q", Text: "bridge toll"}, {ID: "b", Text: "a toll"}})
	shallow := bm25()
	shallow["depth"] = 1
	topK := write(t, "top.json", `[{"query_id": "q", "claim": "bridge toll", "doc_id": [1, 2, 3, 4, 5, 6], "scores": [1, 2, 3, 4, 5, 6], "docs": ["u", "v", "w", "x", "y", "z"]}]`)
	for _, c := range []struct {
		name               string
		table              map[string]any
		in                 datasets.Input
		documents, ranking string
	}{
		{"own", map[string]any{}, own, "a#1 b c", ""},
		{"own, cut", map[string]any{"passage_words": 8, "evidence_k": 3}, own, "a#1#1 a#1#2 b#1", ""},
		{"own, searched", map[string]any{"evidence": bm25()}, own, "a#1 b", "a#1 b"},
		{"the ranking goes deeper than k", map[string]any{"evidence": bm25(), "evidence_k": 1}, searched, "a#1", "a#1 b"},
		{"k goes deeper than the ranking", map[string]any{"evidence": shallow, "evidence_k": 2}, searched, "a#1 b", "a#1"},
		{"a claim's own passages are dropped", map[string]any{"evidence": bm25(), "passage_words": 8}, itself, "b#1", "b"},
		{"passages rank their documents", map[string]any{"evidence": bm25(), "evidence_k": 2, "passage_words": 5}, searched, "a#1#2 a#1#3", "a#1 b"},
		{"the user's corpus", map[string]any{"evidence": bm25(), "evidence_corpus": write(t, "c.tsv", "id\ttext\nm1\tthe toll\nm2\tno\n")}, searched, "m1", "m1"},
		{"top-k", map[string]any{"evidence": map[string]any{"method": "run-file", "format": "top-k", "path": topK, "order": "score"}}, own, "6 5 4 3 2", "6 5 4 3 2 1"},
	} {
		found, record := find(t, c.table, c.in)
		if documents, ranking := ids(found); documents != c.documents || ranking != c.ranking {
			t.Errorf("%s: documents %q and ranking %q, want %q and %q", c.name, documents, ranking, c.documents, c.ranking)
		}
		if len(record.Evidence) != len(found.Documents) || record.Evidence[0].Text == "" {
			t.Errorf("%s: the trace has %v", c.name, record.Evidence)
		}
	}
}

func TestContradictoryKeysAreRefused(t *testing.T) {
	file := write(t, "c.tsv", "id\ttext\nm1\tthe toll\n")
	for want, table := range map[string]map[string]any{
		"needs a retriever": {"evidence_corpus": file},
		"which is not set":  {"corpus_columns": map[string]any{"id": "id"}},
		"whole documents":   {"evidence": map[string]any{"method": "run-file", "path": file}, "passage_words": 9},
	} {
		if _, err := New(decode(t, table)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type uncached struct{}

func (uncached) Search(context.Context, retrievers.Query) ([]answers.Hit, error) {
	return nil, models.Failf(models.NotCached, "not cached")
}

func TestAMissingSearchEndsTheItem(t *testing.T) {
	env, spec := decode(t, map[string]any{"evidence_k": 2})
	finder, err := NewWith(env, spec, uncached{}, 10)
	if err != nil {
		t.Fatal(err)
	}
	method := finder.Before(runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
		t.Error("the method ran without its evidence")
		return nil, nil
	}))
	corpus := datasets.NewCorpus("corpus", []datasets.Document{{ID: "a", Text: "x"}})
	outputs, err := method.Predict(t.Context(), datasets.Input{Corpus: corpus})
	if outputs != nil || runners.Kept(err) != nil || models.StatusOf(err) != models.NotCached {
		t.Errorf("outputs %v, error %v", outputs, err)
	}
}

func TestSentences(t *testing.T) {
	for _, want := range []string{
		"Gov. Scott met Dr. J. Smith in the U.S. Senate on Jan. 5.|It cost $3.5 million.",
		`She said "No."|Then she left!|Why?`,
		"The answer was no.|Smith et al. (2020) agree.",
		"यह सच है।|वह झूठ है।",
	} {
		if got := strings.Join(Sentences(strings.ReplaceAll(want, "|", " ")), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := strings.Join(Sentences("A title\n\nA wrapped\r\nline. 是的。不是。\n"), "|"); got != "A title|A wrapped line.|是的。|不是。" {
		t.Error(got)
	}
}

func TestPassagesLoseNothingAndKeepTheLimit(t *testing.T) {
	parts := []string{"word", "Mr.", "End.", "3.5", "\n", "\n\n", "é", "?", "ประเทศไทย", "中文", "\u00a0", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text, limit := "", 1+random.IntN(8)
		for range random.IntN(40) {
			text += parts[random.IntN(len(parts))] + " "
		}
		joined := ""
		for i, passage := range passages(datasets.Document{ID: "d", Text: text}, limit) {
			if n := len(strings.Fields(passage.Text)); n == 0 || n > limit || passage.ID != fmt.Sprint("d#", i+1) {
				t.Fatalf("%q at %d words has the passage %q", text, limit, passage)
			}
			joined += passage.Text
		}
		if strings.Join(strings.Fields(joined), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("%q became %q", text, joined)
		}
	}
}

func TestGrounding(t *testing.T) {
	passages := []datasets.Document{
		{ID: "a", Text: "Prices rose by 3.5% in 2019, the office said. It isn’t over."},
		{ID: "b", Text: "รัฐบาลประกาศวันหยุด"},
	}
	for sentence, want := range map[string]string{
		"prices ROSE by 3.5 % in 2019.": "a", "It isn't over": "a", "Prices rose … the office said": "a", "ประกาศ": "b",
		"5% in 2019": "", "Prices rose by 3.5 in 2019": "", "rices rose": "", "the office said ... prices rose": "", "...": "", "": "",
	} {
		if source, ok := Quoted(sentence, passages); source != want || ok != (want != "") {
			t.Errorf("%q is quoted from %q (%v), want %q", sentence, source, ok, want)
		}
	}
	for statement, want := range map[string]float64{"The office said prices climbed": 0.8, "Prices rose by 35% in 2019": 0, "Cats sleep": 0, "": 0} {
		if source, share := Closest(statement, passages); share != want || (source == "a") != (want > 0) {
			t.Errorf("%q is %v of %q, want %v", statement, share, source, want)
		}
	}
}

func TestLikenessWeighsRareWordsMore(t *testing.T) {
	got := Likeness("the toll", []string{"The toll!", "A toll rose", "The cat rose", "The dog", "Rain", ""})
	if math.Abs(got[0]-1) > 1e-12 || got[1] <= got[2] || got[2] <= 0 || got[4] != 0 || got[5] != 0 {
		t.Errorf("got %v", got)
	}
}
