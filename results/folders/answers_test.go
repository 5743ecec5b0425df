package folders

import (
	"path"
	"testing"
	"testing/fstest"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

func TestAnItemWithoutGoldIsSkimmedToo(t *testing.T) {
	var lines []byte
	for _, item := range []results.Item{
		{ID: "a", Status: "ok", Gold: answers.Gold{Label: "Yes"}},
		{ID: "b", Status: "refused", Steps: []trace.Call{{Step: "ask", Status: "ok"}}},
	} {
		record, err := Encode(item, "tag")
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, record.item...)
	}
	all, ok := skimAnswers(fstest.MapFS{path.Join(cellsFolder, "c", itemsFile): {Data: lines}}, "c", false)
	if !ok || len(all) != 2 || all[0].Gold.Label != "Yes" || all[1].ID != "b" || all[1].Status != "refused" {
		t.Errorf("skimmed %+v, %v", all, ok)
	}
}
