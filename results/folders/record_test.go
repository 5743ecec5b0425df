package folders

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

func TestRecordIsWhatTheLibrariesWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"", "a b", `"`, `\`, "<&>", "é", "\u2028", "\x7f", "\xff", "\t", "!"}
	decoy := `{"ranking":[{"id":"","score":0}]}`
	for range 2000 {
		item := results.Item{
			ID: "q" + odd[random.IntN(len(odd))], Input: decoy, Steps: []trace.Call{{Schema: json.RawMessage(decoy)}},
			Prediction: answers.Prediction{Text: decoy}, Gold: answers.Gold{Text: decoy},
		}
		item.Steps = item.Steps[:random.IntN(2)]
		var wantRun, wantItem strings.Builder
		for rank := range random.IntN(15) {
			hit := answers.Hit{ID: strconv.Itoa(random.IntN(1e5)), Score: random.NormFloat64() * 10}
			switch random.IntN(30) {
			case 0:
				hit.ID += odd[random.IntN(len(odd))]
			case 1:
				hit.Score = math.Round(hit.Score) * math.Pow10(random.IntN(60)-30)
			}
			item.Prediction.Ranking = append(item.Prediction.Ranking, hit)
			fmt.Fprintln(&wantRun, runField(item.ID), "Q0", runField(hit.ID), rank+1, strconv.FormatFloat(hit.Score, 'g', -1, 64), "my%20tag")
		}
		encoder := json.NewEncoder(&wantItem)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(Abridged(item)); err != nil {
			t.Fatal(err)
		}
		record, err := Encode(item, "my tag")
		if err != nil {
			t.Fatal(err)
		}
		if string(record.item) != wantItem.String() || string(record.run) != wantRun.String() {
			t.Fatalf("got\n%s%s\nwant\n%s%s", record.item, record.run, &wantItem, &wantRun)
		}
		record.release()
	}
}
