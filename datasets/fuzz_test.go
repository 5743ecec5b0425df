package datasets_test

import (
	"os"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// fuzzFile runs check on files of any content, with a number that picks the reader.
func fuzzFile(f *testing.F, readers int, check func(t *testing.T, reader int, path string) error) {
	for _, seed := range []string{
		rumorLines, liarRow("1", "true", `"A`), "id,text,label\n1,\"a\nb\",Yes\n", "\ttext\n0\ta\n", `{"0":"a","1":{"d":1}}`, `[{"claim":"a","evidences":[{"top_k_doc":["b"]}]}]`,
		"# c\n0 0 d 1\n", "0 Q0 d 1 0.5 t\n", "0\tTrue\n1\tFalse\n", "prediction\n\na\n", `{"id":0,"predicted_label":"True","predicted_evidence":[["a",1,"b",2]]}`,
		`{"query_id":0,"claim":"A","doc_id":[3],"scores":[1],"docs":["a"]}`,
	} {
		for reader := range readers {
			f.Add(uint8(reader), seed)
		}
	}
	path := write(f, "any", "")
	f.Fuzz(func(t *testing.T, reader uint8, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := check(t, int(reader)%readers, path); err != nil && !fault.IsInput(err) {
			t.Errorf("not an input error: %v", err)
		}
	})
}

// A split that loads has distinct ids and labels from its set.
func FuzzFormats(f *testing.F) {
	formats := datasets.Builtins()
	fuzzFile(f, len(formats)+1, func(t *testing.T, reader int, path string) error {
		if reader == len(formats) {
			_, _, err := predictions.ReadTopK(path, predictions.Options{})
			return err
		}
		table := keys{"path": path}
		if formats[reader].Name == "collection" {
			table["corpus"] = path
		}
		split, err := read(t, formats[reader].Name, "", table)
		if err != nil {
			return err
		}
		seen := map[string]bool{"": true}
		for _, item := range split.Items {
			if seen[item.Input.ID] || item.Gold.Label != "" && !slices.Contains(split.Labels, item.Gold.Label) {
				t.Errorf("bad item %+v", item)
			}
			seen[item.Input.ID] = true
		}
		return nil
	})
}

// Predictions that load line up with the gold, with its labels and sorted rankings.
func FuzzPredictions(f *testing.F) {
	gold := loadText(f, "table", "text,target,label\na,x,True\nb,y,False\n")
	tasks := []datasets.Task{datasets.Retrieve, datasets.Normalize, datasets.Verify, datasets.Justify}
	fuzzFile(f, len(tasks), func(t *testing.T, reader int, path string) error {
		got, err := predictions.Read(path, datasets.ShapeOf(tasks[reader]), gold, predictions.Options{})
		if err != nil {
			return err
		}
		equal(t, len(got.Rows), len(gold.Items))
		for _, row := range got.Rows {
			if row.Label != "" && !slices.Contains(gold.Labels, row.Label) || !slices.IsSortedFunc(row.Ranking, answers.Compare) {
				t.Errorf("bad row %+v", row)
			}
		}
		return nil
	})
}
