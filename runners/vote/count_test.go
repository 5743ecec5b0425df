package vote

import (
	"reflect"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
)

func TestCount(t *testing.T) {
	ranking := func(ids ...string) (hits []answers.Hit) {
		for i, id := range ids {
			hits = append(hits, answers.Hit{ID: id, Score: float64(-i)})
		}
		return hits
	}
	for name, c := range map[string]struct {
		ballots []answers.Prediction
		want    answers.Prediction
	}{
		"a tie goes to the first": {
			[]answers.Prediction{{Label: "b", Threshold: &answers.Threshold{Label: "b"}}, {Label: "a"}, {Label: "a"}, {Label: "b"}},
			answers.Prediction{Label: "b", Probabilities: map[string]float64{"a": 0.5, "b": 0.5}},
		},
		"the odd text loses, without spaces too": {
			[]answers.Prediction{{Text: "ราคาน้ำมัน"}, {Text: "สะพานปิดแล้ว"}, {Text: "สะพานปิด"}}, answers.Prediction{Text: "สะพานปิดแล้ว"},
		},
		"the text goes with the winning label": {
			[]answers.Prediction{{Label: "a", Text: "open"}, {Label: "b", Text: "shut"}, {Label: "b", Text: "open"}},
			answers.Prediction{Label: "b", Text: "shut", Probabilities: map[string]float64{"a": 1.0 / 3, "b": 2.0 / 3}},
		},
		"a ballot without a label does not outvote one with": {
			[]answers.Prediction{{Text: "open"}, {Text: "open"}, {Label: "b", Text: "shut"}},
			answers.Prediction{Label: "b", Text: "shut", Probabilities: map[string]float64{"b": 1}},
		},
		"rankings are fused": {
			[]answers.Prediction{{Ranking: ranking("x", "y")}, {Ranking: ranking("z", "y")}},
			answers.Prediction{Ranking: []answers.Hit{{ID: "y", Score: 2.0 / 62}, {ID: "z", Score: 1.0 / 61}}},
		},
	} {
		if got := count(c.ballots, 0); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEachDocumentIsVotedOn(t *testing.T) {
	type verdicts = []answers.DocumentVerdict
	const pro, con = "SUPPORT", "CONTRADICT"
	on := func(id, label string, sentences ...int) answers.DocumentVerdict {
		return answers.DocumentVerdict{ID: id, Label: label, Sentences: sentences}
	}
	whole := func(documents ...answers.DocumentVerdict) answers.Prediction {
		return answers.Prediction{Label: datasets.ClaimLabel(documents), Documents: documents}
	}
	for name, c := range map[string]struct {
		ballots []answers.Prediction
		want    answers.Prediction
	}{
		"only those who agree give sentences": {
			[]answers.Prediction{whole(on("a", pro, 9), on("b", con, 1, 2)), whole(on("b", pro, 7)), whole(on("b", con, 2, 3))},
			whole(on("b", con, 2, 1, 3)),
		},
		"the label follows from the documents": {[]answers.Prediction{whole(on("a", pro)), whole(on("b", pro)), whole(on("c", pro))}, whole()},
		"a tie goes to the first":              {[]answers.Prediction{whole(on("a", con)), whole(on("b", pro))}, whole(on("a", con))},
		"a failed voter abstains on what it lacks": {
			[]answers.Prediction{{}, {Documents: verdicts{on("b", con)}}, whole(on("a", pro))}, whole(on("b", con), on("a", pro)),
		},
		"failed voters give no label": {
			[]answers.Prediction{{}, {Documents: verdicts{on("b", con)}}}, answers.Prediction{Documents: verdicts{on("b", con)}},
		},
	} {
		if got := countDocuments(c.ballots, 0); got.Label != c.want.Label || !reflect.DeepEqual(got.Documents, c.want.Documents) {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}
