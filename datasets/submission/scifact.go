package submission

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

func sciFactLayout() layout {
	return layout{
		format: "scifact", tasks: []datasets.Task{datasets.Verify}, extension: ".jsonl", write: writeSciFact, check: checkSciFact,
		readsBack: func(read, written answers.Prediction) bool {
			return reflect.DeepEqual(abstractsOf(read), abstractsOf(written))
		},
	}
}

type abstractVerdict struct {
	Label     string `json:"label"`
	Sentences []int  `json:"sentences"`
}

// abstractsOf returns a prediction's verdicts as the file has them, by the id of each abstract.
func abstractsOf(p answers.Prediction) map[string]abstractVerdict {
	abstracts := map[string]abstractVerdict{}
	for _, d := range p.Documents {
		abstracts[d.ID] = abstractVerdict{d.Label, append([]int{}, d.Sentences...)}
	}
	return abstracts
}

// writeSciFact adds the claim's label only where it does not follow from the abstracts. The official
// scorer passes over it, but without it the file's accuracy would not be the run's.
func writeSciFact(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	type record struct {
		ID       any                        `json:"id"`
		Evidence map[string]abstractVerdict `json:"evidence"`
		Label    string                     `json:"predicted_label,omitempty"`
	}
	encoder := newEncoder(out)
	for i, p := range predictions {
		r := record{ID: jsonID(t.Split.Items[i].Input.ID), Evidence: abstractsOf(p)}
		if p.Label != datasets.ClaimLabel(p.Documents) {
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
