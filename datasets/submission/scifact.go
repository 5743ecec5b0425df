package submission

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

func sciFactLayout() layout {
	return layout{
		format: "scifact", tasks: []datasets.Task{datasets.Verify}, extension: ".jsonl", write: writeSciFact, check: checkSciFact,
		readsBack: func(read, written answers.Prediction) bool {
			return slices.EqualFunc(read.Documents, written.Documents, func(a, b answers.DocumentVerdict) bool {
				return a.ID == b.ID && a.Label == b.Label && slices.Equal(a.Sentences, b.Sentences)
			})
		},
	}
}

// abstractVerdicts are written as one object, from each abstract's id to its label and sentences, in their order.
type abstractVerdicts []answers.DocumentVerdict

func (all abstractVerdicts) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, d := range all {
		one, err := json.Marshal(map[string]any{d.ID: map[string]any{"label": d.Label, "sentences": append([]int{}, d.Sentences...)}})
		if err != nil {
			return nil, err
		}
		members = append(members, one[1:len(one)-1])
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// writeSciFact adds the claim's label only where it does not follow from the abstracts. The official
// scorer passes over it, but without it the file's accuracy would not be the run's.
func writeSciFact(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	type record struct {
		ID       any              `json:"id"`
		Evidence abstractVerdicts `json:"evidence"`
		Label    string           `json:"predicted_label,omitempty"`
	}
	encoder := newEncoder(out)
	for i, p := range predictions {
		r, implied := record{ID: jsonID(t.Split.Items[i].Input.ID), Evidence: p.Documents}, datasets.NoSide
		if len(p.Documents) > 0 {
			implied = p.Documents[0].Label
		}
		if p.Label != implied {
			r.Label = p.Label
		}
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func checkSciFact(r *Report, t *Test, content []byte) {
	objects, named := r.objectLines(content), 0
	r.checkOrder(t, objects, "id")
	for _, o := range objects {
		var evidence map[string]map[string]json.RawMessage
		if !o.get("evidence", &evidence) {
			r.problem(`line %d must have "evidence" as an object from the id of each abstract to an object`, o.line)
			continue
		}
		named += len(evidence)
		for _, id := range slices.Sorted(maps.Keys(evidence)) {
			checkAbstract(r, id, object{o.line, evidence[id]})
		}
	}
	if named == 0 {
		r.warning("no claim has an abstract, so every official score is zero")
	}
}

func checkAbstract(r *Report, id string, verdict object) {
	var label string
	var sentences []uint
	switch {
	case !verdict.get("label", &label) || !verdict.get("sentences", &sentences):
		r.problem(`line %d: the abstract %s must have "label" as a text, and "sentences" as a list of numbers from 0`,
			verdict.line, records.Quote(id))
	case label != "SUPPORT" && label != "CONTRADICT":
		r.problem("line %d: the label %s is not exactly SUPPORT or CONTRADICT: leave out an abstract that takes neither side",
			verdict.line, records.Quote(label))
	case len(slices.Compact(slices.Sorted(slices.Values(sentences)))) < len(sentences):
		r.problem("line %d: the abstract %s has a sentence twice", verdict.line, records.Quote(id))
	case len(sentences) == 0:
		r.warning("line %d: the abstract %s has no sentence, so it can count for its label alone", verdict.line, records.Quote(id))
	}
}
