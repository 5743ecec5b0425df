package datasets_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

func TestWhichDocumentsAreCopies(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`A "toll" is due`, `a  ‘toll’ is due `}: true,
		{"«Péage»", "Pe\u0301age"}:               true,
		{"It costs 1.5", "It costs 15"}:          false,
		{"It rose -5%", "It rose 5%"}:            false,
		{"It is shut", "It is shut?"}:            false,
		{"", ""}:                                 false,
		{"...", "..."}:                           false,
	} {
		originals := datasets.Originals{}
		originals.Add(datasets.Document{ID: "first", Text: pair[0]})
		original, isCopy := originals.Add(datasets.Document{ID: "second", Text: pair[1]})
		if isCopy != want || isCopy != (original == "first") {
			t.Errorf("%q: a copy: %v, of %q", pair, isCopy, original)
		}
	}
}

func TestTheOriginalStandsForItsCopies(t *testing.T) {
	table := map[string]any{"merge_duplicates": true}
	for key, text := range map[string]string{
		"path":   "q1\ttoll\n",
		"corpus": "a\tthe toll\nb\tthe ferry\nc\tThe 'toll'\nd\tthe Toll\ne\tthe Ferry\n",
		"qrels":  "q1 0 a 0\nq1 0 c 2\nq1 0 d 1\nq1 0 e 0\n",
	} {
		path := filepath.Join(t.TempDir(), key+".tsv")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		table[key] = path
	}
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == "collection" })]
	spec, err := settings.Decode(format.Name, format.AllKeys(), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	split, err := format.Load(datasets.ShapeOf(datasets.Retrieve), spec)
	if err != nil {
		t.Fatal(err)
	}
	item := split.Items[0]
	if want := map[string]int{"a": 2, "b": 0}; !maps.Equal(item.Gold.Relevance, want) {
		t.Errorf("the judgments are %v, want %v", item.Gold.Relevance, want)
	}
	var ids []string
	for d, err := range item.Input.Corpus.Documents {
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, d.ID)
	}
	if !slices.Equal(ids, []string{"a", "b"}) {
		t.Errorf("the corpus has %v", ids)
	}
	// Under its original's id, d loses the tie with b.
	got := item.Input.Corpus.MergeCopies([]answers.Hit{{ID: "d", Score: 2}, {ID: "b", Score: 2}, {ID: "x", Score: 1}, {ID: "a"}})
	if want := []answers.Hit{{ID: "b", Score: 2}, {ID: "a", Score: 2}, {ID: "x", Score: 1}}; !slices.Equal(got, want) {
		t.Errorf("the ranking is %v, want %v", got, want)
	}
}
