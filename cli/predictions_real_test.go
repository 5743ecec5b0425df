package cli_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/results"
)

func TestRealRunsScoreAlikeAsRowsAndAsFiles(t *testing.T) {
	const sources = "ct25-task4b-source-retrieval/"
	for _, c := range []struct {
		task, format, gold, run, metric string
		want                            float64
	}{
		{"retrieve", "ct25-sources", sources + "subtask4b_query_tweets_dev.tsv", sources + "runs/predictions_BM25_dev_TOP10.tsv", "MRR@5", 0.552274},
		{"verify", "averitec", "averitec/dev.json", "averitec/runs/baseline-dev.json", "AVeriTeC-QA", 0.185473},
		{"verify", "fever", "fever-scorer/actual.jsonl.gz", "fever-scorer/predictions.jsonl.gz", "FEVER", 0.325733},
	} {
		t.Run(c.format, func(t *testing.T) {
			gold, run := realdata.Path(t, c.gold), realdata.Path(t, c.run)
			p := newBareProject(t, fmt.Sprintf(`task = %q
metrics = [%q]
baselines = false
dataset = [{ name = "d", format = %q, dev = %q }]
system  = [{ method = "predictions", path = %q }]
`, c.task, c.metric, c.format, gold, run), nil)
			cells, _ := p.cellsByLabel()
			stdout, _ := p.claimgrid(0, "score", "--format", c.format, "--gold", gold, "--pred", run, "--metrics", c.metric, "--json")
			var scored results.Summary
			if err := json.Unmarshal([]byte(stdout), &scored); err != nil {
				t.Fatal(err)
			}
			got := cells["predictions"].Metrics
			if math.Abs(got[c.metric].Value-c.want) > 1e-6 || !reflect.DeepEqual(got, scored.Cells[0].Metrics) {
				t.Errorf("the row has %+v and the file %+v, want %v", got, scored.Cells[0].Metrics, c.want)
			}
		})
	}
}
