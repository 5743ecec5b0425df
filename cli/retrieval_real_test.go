package cli_test

import (
	"math"
	"testing"

	"github.com/claimgrid/claimgrid/internal/realdata"
)

// checkRealFigures runs a config on the real data, and holds one metric of its cells to the figures wanted, by label.
func checkRealFigures(p *project, config, metric string, tolerance float64, want map[string]float64) {
	p.Helper()
	p.claimgrid(0, "run", config, "--data", realdata.Path(p, "."), "--cache", p.path("cache"), "--out", p.path("out"))
	got := map[string]float64{}
	for _, cell := range p.summary().Cells {
		got[cell.Label()] = cell.Metrics[metric].Value
	}
	for label, value := range want {
		if math.Abs(got[label]-value) > tolerance {
			p.Errorf("%s: %s is %.6f, want %v", label, metric, got[label], value)
		}
	}
}

// The figures are PyTerrier's, but for the last, which is that of Snowball's stop list.
// It shares the cache, so it also shows that the two lists have an index each.
func TestVaswaniGivesPyTerriersFigures(t *testing.T) {
	for _, files := range [][2]string{{"corpus.jsonl.gz", "queries.jsonl"}, {"doc-text.trec.gz", "query-text.trec"}} {
		t.Run(files[0], func(t *testing.T) { checkVaswani(t, files[0], files[1]) })
	}
}

func checkVaswani(t *testing.T, corpus, queries string) {
	p := newBareProject(t, `task = "retrieve"
baselines = false
metrics = ["MAP"]
system = [
  { name = "BM25", method = "bm25", analyzer = "terrier" },
  { name = "TF_IDF", method = "tf-idf", analyzer = "terrier" },
  { name = "PL2", method = "pl2", analyzer = "terrier" },
  { name = "DPH", method = "dph", analyzer = "terrier" },
  { name = "Snowball's list", method = "bm25", analyzer = "terrier", stopwords = "english" },
]
[[dataset]]
name      = "vaswani"
format    = "collection"
language  = "eng"
corpus    = "vaswani/`+corpus+`"
dev       = "vaswani/`+queries+`"
dev_qrels = "vaswani/qrels"
`, nil)
	checkRealFigures(p, p.path("grid.toml"), "MAP", 5e-5, map[string]float64{
		"BM25": 0.2965, "TF_IDF": 0.2909, "PL2": 0.2763, "DPH": 0.2836, "Snowball's list": 0.2909,
	})
}

// The paper has 0.676.
func TestUCOMsDPHIsNearItsPublishedMAP(t *testing.T) {
	checkRealFigures(newBareProject(t, "", nil), "ucom-retrievers-lexical", "MAP", 5e-4, map[string]float64{"DPH": 0.675})
}
