package retrievers

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// terrierExpansion returns a search by one of Terrier's models with expansion, which gives its hits and its expanded query.
func (r lexicalRig) terrierExpansion(model string, keys map[string]any) func(Query) ([]answers.Hit, string) {
	r.Helper()
	method, table := terrierMethods[model], map[string]any{"analyzer": "terrier"}
	if strings.HasSuffix(method, "bm25") {
		table["idf"] = "terrier"
	}
	keys["first"] = method
	spec, err := settings.Decode("expand", expandDefinition().AllKeys(), keys, func(settings.Kind, any) (any, error) {
		return settings.Decode(method, r.env.RetrieverDefinition(&settings.Spec{Type: method}).AllKeys(), table, nil)
	})
	if err != nil {
		r.Fatal(err)
	}
	retriever, err := r.env.Retriever(spec)
	if err != nil {
		r.Fatal(err)
	}
	return func(query Query) ([]answers.Hit, string) {
		ctx, record := trace.Start(r.Context())
		hits, err := retriever.Search(ctx, query)
		if err != nil {
			r.Fatal(err)
		}
		return hits, record.Notes[0].Text
	}
}

// sameTerms compares queries in any order, to the single precision of Terrier's RM3. A repeated term has the sum of its weights.
func sameTerms(a, b string) bool {
	weights := func(query string) map[string]float64 {
		sums := map[string]float64{}
		for word := range strings.FieldsSeq(query) {
			term, number, _ := strings.Cut(word, "^")
			weight, _ := strconv.ParseFloat(number, 64)
			sums[term] += weight
		}
		return sums
	}
	return maps.EqualFunc(weights(a), weights(b), func(x, y float64) bool { return math.Abs(x-y) <= 2e-7 })
}

// PyTerrier has expanded these queries on invented texts; see expansions.py beside them.
func TestExpansionsAreTerriers(t *testing.T) {
	var terrier struct {
		Documents []string
		Cases     []struct {
			Model, Query, Expanded string
			Keys                   map[string]any
			Hits                   int
			Best                   map[string]float64
		}
	}
	data, err := os.ReadFile("testdata/terrier/expansions.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &terrier); err != nil || len(terrier.Cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	r, corpus := newLexicalRig(t, t.TempDir()), numberedCorpus(terrier.Documents...)
	for _, c := range terrier.Cases {
		hits, expanded := r.terrierExpansion(c.Model, c.Keys)(Query{ID: "q", Text: c.Query, Corpus: corpus})
		if !sameTerms(expanded, c.Expanded) || len(hits) != c.Hits {
			t.Errorf("%s %v for %q:\n got %s, %d hits\nwant %s, %d hits", c.Model, c.Keys, c.Query, expanded, len(hits), c.Expanded, c.Hits)
		}
		for id, score := range c.Best {
			if !slices.ContainsFunc(hits, func(hit answers.Hit) bool { return hit.ID == id && math.Abs(hit.Score-score) <= 1e-5 }) {
				t.Errorf("%s %v for %q: want %v for document %s in %v", c.Model, c.Keys, c.Query, score, id, hits)
			}
		}
	}
}

func vaswani(t *testing.T) *datasets.Split {
	return realRetrievalSplit(t, "collection", map[string]string{
		"corpus": "vaswani/doc-text.trec.gz", "path": "vaswani/query-text.trec", "qrels": "vaswani/qrels",
	})
}

// vaswaniMAP is what PyTerrier 1.1.2 with Terrier 5.11 gives with Bo1, KL and RM3.
var vaswaniMAP = map[string][3]float64{
	"BM25":        {0.304647, 0.302492, 0.298411},
	"DirichletLM": {0.151451, 0.151897, 0.156150},
	"TF_IDF":      {0.299500, 0.297494, 0.290816},
	"LemurTF_IDF": {0.260317, 0.260241, 0.262106},
	"PL2":         {0.281039, 0.280386, 0.278983},
	"DPH":         {0.295955, 0.297084, 0.294326},
	"DLH":         {0.296330, 0.295658, 0.293624},
	"DLH13":       {0.304236, 0.302863, 0.299168},
	"Hiemstra_LM": {0.250502, 0.249648, 0.245436},
	"DFIZ":        {0.301389, 0.301482, 0.300351},
	"DFIC":        {0.295803, 0.295382, 0.290250},
	"DFR_BM25":    {0.305335, 0.303347, 0.298688},
	"InL2":        {0.304472, 0.303511, 0.297205},
}

func TestExpansionGivesTerriersMAPOnVaswani(t *testing.T) {
	r, items := newLexicalRig(t, t.TempDir()), vaswani(t).Items
	measures, err := metrics.Parse(metrics.Builtins(), []string{"MAP"}, metrics.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for model := range terrierMethods {
		for i, rule := range []string{expandBo1, expandKL, expandRM3} {
			search, got := r.terrierExpansion(model, map[string]any{"rule": rule}), 0.0
			for _, item := range items {
				hits, _ := search(Query{Text: item.Input.Text, Corpus: item.Input.Corpus})
				got += measures[0].Score(metrics.Case{Gold: item.Gold, Prediction: answers.Prediction{Ranking: hits}}) / float64(len(items))
			}
			if want := vaswaniMAP[model][i]; !(math.Abs(got-want) <= 1e-4) {
				t.Errorf("%s with %s: MAP is %.6f, want %v", model, rule, got, want)
			}
		}
	}
}

func TestExpansionGivesTerriersQueriesOnVaswani(t *testing.T) {
	data, err := os.ReadFile(realdata.Path(t, "vaswani/expected-terrier.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("needs PyTerrier's expanded queries, which are not part of the collection")
	}
	var terrier struct {
		Queries map[string]map[string]string `json:"expanded_queries"`
	}
	if err := errors.Join(err, json.Unmarshal(data, &terrier)); err != nil {
		t.Fatal(err)
	}
	r, items := newLexicalRig(t, t.TempDir()), vaswani(t).Items
	for _, rule := range []string{"Bo1", "KL", "RM3"} {
		search := r.terrierExpansion("BM25", map[string]any{"rule": strings.ToLower(rule)})
		for _, item := range items {
			_, got := search(Query{Text: item.Input.Text, Corpus: item.Input.Corpus})
			if want := terrier.Queries["BM25+"+rule][item.Input.ID]; !sameTerms(got, want) {
				t.Errorf("%s, query %s:\n got %s\nwant %s", rule, item.Input.ID, got, want)
			}
		}
	}
}
