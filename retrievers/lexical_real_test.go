package retrievers

import (
	"math"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/settings"
)

// realRetrievalSplit reads the files that some keys of a format name.
func realRetrievalSplit(t *testing.T, formatName string, files map[string]string) *datasets.Split {
	t.Helper()
	table := map[string]any{}
	for key, name := range files {
		table[key] = realdata.Path(t, name)
	}
	return realSplit(t, formatName, datasets.Retrieve, table)
}

func realSplit(t *testing.T, formatName string, task datasets.Task, table map[string]any) *datasets.Split {
	t.Helper()
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == formatName })]
	spec, err := settings.Decode(formatName, format.AllKeys(), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	split, err := format.Read(task, spec)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

func checkThat2020Dev(t *testing.T) *datasets.Split {
	const folder = "ct20-task2-claim-retrieval/"
	return realRetrievalSplit(t, "collection", map[string]string{
		"corpus": folder + "verified_claims.docs.tsv", "path": folder + "dev/tweets.queries.tsv", "qrels": folder + "dev/tweet-vclaim-pairs.qrels",
	})
}

func TestLexicalExpectedFigures(t *testing.T) {
	rumors := realRetrievalSplit(t, "ct24-rumors", map[string]string{"path": "ct24-task5-rumors/English_dev.jsonl"})
	claims := checkThat2020Dev(t)
	measures, err := metrics.Parse(metrics.Builtins(), []string{"R@5", "MAP"}, metrics.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := newLexicalRig(t, t.TempDir())
	check := func(method string, split *datasets.Split, judged float64, want realdata.Figures) {
		keys := []any{"analyzer", "whitespace"}
		if method == "bm25" || method == "dfr-bm25" {
			keys = append(keys, "idf", "terrier")
		}
		var got realdata.Figures
		for _, item := range split.Items {
			if len(item.Gold.Relevance) == 0 {
				continue
			}
			hits, _ := r.search(Query{Text: item.Input.Text, Corpus: item.Input.Corpus, Limit: 100}, method, keys...)
			c := metrics.Case{Gold: item.Gold, Prediction: answers.Prediction{Ranking: hits}}
			got.RecallAt5 += measures[0].Score(c) / judged
			got.MAP += measures[1].Score(c) / judged
		}
		if !(math.Abs(got.RecallAt5-want.RecallAt5) <= 1e-6 && math.Abs(got.MAP-want.MAP) <= 1e-6) {
			t.Errorf("%s on %v queries: got %+v, want %+v", method, judged, got, want)
		}
	}
	for method, want := range realdata.LexicalFigures {
		check(method, rumors, realdata.JudgedRumors, want.Rumors)
		check(method, claims, realdata.JudgedClaims, want.Claims)
	}
}

// Each supported or refuted claim ranks the sentences of its own abstract.
func TestAPositiveIDFHelpsInSmallPools(t *testing.T) {
	split := realSplit(t, "check-covid", datasets.Verify, map[string]any{
		"path":   realdata.Path(t, "check-covid/Check-COVID_all.json"),
		"corpus": realdata.Path(t, "check-covid/corpus.json"),
		"unit":   "sentence",
	})
	items := slices.DeleteFunc(split.Items, func(item datasets.Item) bool { return item.Gold.Label == "NOTENOUGHINFO" })
	r := newLexicalRig(t, t.TempDir())
	for _, c := range []struct {
		method string
		keys   []any
		want   float64
	}{{"bm25", []any{"idf", "terrier"}, 0.473}, {"bm25", nil, 0.507}, {"bm25-lucene", nil, 0.528}} {
		right := 0.0
		for _, item := range items {
			pool := datasets.NewCorpus("the abstract", item.Input.Evidence)
			hits, _ := r.search(Query{Text: item.Input.Text, Language: "eng", Corpus: pool, Limit: 1}, c.method, c.keys...)
			if len(hits) > 0 && item.Gold.Relevance[hits[0].ID] > 0 {
				right++
			}
		}
		if got := right / float64(len(items)); math.Abs(got-c.want) > 5e-4 {
			t.Errorf("%s %v: P@1 is %.4f, want %v", c.method, c.keys, got, c.want)
		}
	}
}
