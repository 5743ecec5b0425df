package retrievers

import (
	"encoding/json"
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
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == formatName })]
	spec, err := settings.Decode(formatName, format.AllKeys(), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	split, err := format.Read(datasets.Retrieve, spec)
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
	var expected struct {
		Retrieval map[string]map[string]map[string]float64
	}
	if err := json.Unmarshal(realdata.Reference(t, "expected.json"), &expected); err != nil {
		t.Fatal(err)
	}
	measures, err := metrics.Parse(metrics.Builtins(), []string{"R@5", "MAP"}, metrics.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const rumors = "ct24-task5-rumors/English_dev.jsonl"
	r := newLexicalRig(t, t.TempDir())
	for name, split := range map[string]*datasets.Split{
		rumors:                           realRetrievalSplit(t, "ct24-rumors", map[string]string{"path": rumors}),
		"ct20-task2-claim-retrieval/dev": checkThat2020Dev(t),
	} {
		if len(expected.Retrieval[name]) != 17 {
			t.Errorf("%s: figures for %d methods", name, len(expected.Retrieval[name]))
		}
		for method, want := range expected.Retrieval[name] {
			keys := []any{"analyzer", "whitespace"}
			if method == "bm25" || method == "dfr-bm25" {
				keys = append(keys, "idf", "terrier")
			}
			sums := map[string]float64{}
			for _, item := range split.Items {
				if len(item.Gold.Relevance) == 0 {
					continue
				}
				hits, _ := r.search(Query{Text: item.Input.Text, Corpus: item.Input.Corpus, Limit: 100}, method, keys...)
				for _, measure := range measures {
					sums[measure.Name] += measure.Score(metrics.Case{Gold: item.Gold, Prediction: answers.Prediction{Ranking: hits}})
				}
			}
			for _, measure := range measures {
				if got := sums[measure.Name] / want["n"]; !(math.Abs(got-want[measure.Name]) <= 1e-6) {
					t.Errorf("%s on %s: %s is %v, want %v", method, name, measure.Name, got, want[measure.Name])
				}
			}
		}
	}
}
