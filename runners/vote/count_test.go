package vote

import (
	"reflect"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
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
