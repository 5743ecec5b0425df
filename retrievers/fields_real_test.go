package retrievers

import (
	"math"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/settings"
)

func TestTwoFieldsOfSciFactAreNearAnserinis(t *testing.T) {
	split := realSplit(t, "beir", datasets.Retrieve, map[string]any{
		"path": realdata.Path(t, "scifact/beir/qrels/test.tsv"), "queries": realdata.Path(t, "scifact/beir/queries.jsonl"),
		"corpus": realdata.Path(t, "scifact/beir/corpus.jsonl.gz"), "language": "eng", "document_fields": []string{"title", "text"},
	})
	rig := newLexicalRig(t, t.TempDir())
	lucene := rig.env.RetrieverDefinition(&settings.Spec{Type: "bm25-lucene"})
	bm25, err := settings.Decode(lucene.Name, lucene.AllKeys(), map[string]any{"k1": 0.9, "b": 0.4, "stopwords": "lucene"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ndcg, err := metrics.Parse(metrics.Builtins(), []string{"nDCG@10"}, metrics.Options{})
	if err != nil {
		t.Fatal(err)
	}
	mean := 0.0
	for _, item := range split.Items {
		query := Query{Text: item.Input.Text, Language: "eng", Corpus: item.Input.Corpus, Limit: 10}
		hits, _ := rig.search(query, "fields", "retriever", bm25, "fields", []string{"title", "text"})
		mean += ndcg[0].Score(metrics.Case{Gold: item.Gold, Prediction: answers.Prediction{Ranking: hits}}) / float64(len(split.Items))
	}
	t.Logf("nDCG@10 is %.4f", mean)
	if math.Abs(mean-0.6647) > 0.005 {
		t.Errorf("nDCG@10 is %.4f, and Anserini publishes 0.6647", mean)
	}
}
