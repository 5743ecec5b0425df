package audit_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/audit"
)

func item(id, text string, gold answers.Gold, evidence ...string) datasets.Item {
	it := datasets.Item{Input: datasets.Input{ID: id, Text: text}, Gold: gold}
	for _, text := range evidence {
		it.Input.Evidence = append(it.Input.Evidence, datasets.Document{Text: text})
	}
	return it
}

func split(items ...datasets.Item) audit.Split {
	return audit.Split{Name: "train", Split: &datasets.Split{Items: items, HasGold: true, Labels: []string{"yes", "no", "maybe"}}}
}

// counts maps each check to its count, its loose count and its denominator.
type counts map[audit.Check][3]int

func inspect(t *testing.T, s audit.Split, earlier ...audit.Split) (counts, []audit.Ceiling) {
	t.Helper()
	report, err := audit.Inspect(t.Context(), s, earlier, []int{1, 5})
	if err != nil {
		t.Fatal(err)
	}
	got := counts{}
	for _, f := range report.Findings {
		got[f.Check] = [3]int{f.Count, f.Loose, f.Of}
	}
	return got, report.Ceilings
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTextsAndOverlap(t *testing.T) {
	claim := func(text string) answers.Gold { return answers.Gold{Text: text} }
	train := split(item("0", "Café shut", claim("It shut")), item("1", "Bus", claim("Buses are free")))
	got, ceilings := inspect(t, split(
		item("0", "Bus", claim("It shut")),
		item("1", "Bus", claim("buses  are free")),
		item("2", "CAFE\u0301 shut ", claim("N/A")),
		item("3", " … ", claim("New")),
		item("4", "Wolf seen None", claim("")),
		item("5", "GoneNone", claim("१२")),
	), train)
	equal(t, got, counts{
		audit.RepeatedInput: {1, 1, 6}, audit.EmptyInput: {1, 1, 6}, audit.EmptyGold: {2, 2, 6}, audit.TrailingNone: {1, 1, 6},
		audit.InputOverlap: {2, 3, 6}, audit.GoldOverlap: {1, 2, 5},
	})
	equal(t, ceilings, nil)
}

func TestOtherEvidenceMakesAnotherItem(t *testing.T) {
	yes, no := answers.Gold{Label: "yes"}, answers.Gold{Label: "no"}
	s := split(item("0", "a", yes, "x"), item("1", "a", no, "y"), item("2", "a", no, "x"), item("3", "b c d e", no), item("4", "a", no, "null"))
	got, _ := inspect(t, s)
	equal(t, got, counts{
		audit.RepeatedInput: {3, 3, 5}, audit.RepeatedItem: {1, 1, 5}, audit.ConflictingLabels: {1, 1, 5},
		audit.EmptyInput: {0, 0, 5}, audit.NoEvidence: {2, 2, 5}, audit.TrailingNone: {0, 0, 5},
	})
	stats, _ := audit.Describe(t.Context(), s.Split)
	equal(t, stats.Classes, []audit.Class{{"yes", 1}, {"no", 4}, {"maybe", 0}})
	equal(t, stats.Inputs.Words, audit.Spread{Min: 1, Median: 1, Mean: 1.6, Max: 4})
	equal(t, stats.Evidence.N, 4)
}

func TestCeilingOnRecall(t *testing.T) {
	corpus := datasets.NewCorpus("c", []datasets.Document{{ID: "a", Text: "één"}, {ID: "b", Text: "één"}, {ID: "c"}, {ID: "d"}})
	var items []datasets.Item
	for i, relevance := range []map[string]int{{"a": 1, "b": 2}, {"a": 1, "gone": 1}, {"a": 0}, {"c": 1}, nil} {
		query := item(string(rune('0'+i)), string(rune('p'+i)), answers.Gold{Relevance: relevance})
		query.Input.Corpus = corpus
		items = append(items, query)
	}
	got, ceilings := inspect(t, split(items...), split(items[3]))
	equal(t, ceilings, []audit.Ceiling{{K: 1, Value: (0.5 + 0.5 + 0 + 1) / 4, N: 4}, {K: 5, Value: (1 + 0.5 + 0 + 1) / 4, N: 4}})
	for check, want := range (counts{
		audit.EmptyDocument: {2, 2, 4}, audit.RepeatedDocument: {1, 1, 4}, audit.UnjudgedQuery: {1, 1, 5},
		audit.UnreachableRelevant: {1, 1, 5}, audit.GoldOverlap: {1, 1, 4},
	}) {
		equal(t, got[check], want)
	}
	stats, _ := audit.Describe(t.Context(), split(items...).Split)
	equal(t, []int{stats.Judged, stats.Relevant, stats.Pools.Max, stats.Documents.N}, []int{4, 5, 4, 4})
	equal(t, stats.Documents.Characters, audit.Spread{Min: 0, Median: 1.5, Mean: 1.5, Max: 3})

	damaged := errors.New("damaged")
	corpus.Documents = func(yield func(datasets.Document, error) bool) { yield(datasets.Document{}, damaged) }
	_, err := audit.Inspect(t.Context(), split(items...), nil, nil)
	equal(t, err, damaged)
}

func TestAbsentInputsAreNeitherEmptyNorRepeated(t *testing.T) {
	gold := split(item("0", "", answers.Gold{Label: "yes", Text: "Why"}), item("1", "", answers.Gold{Label: "no", Text: "None"}))
	gold.ScoreOnly = "no column of inputs"
	got, _ := inspect(t, gold, gold)
	equal(t, got, counts{audit.EmptyGold: {1, 1, 2}, audit.GoldOverlap: {2, 2, 2}})
}
