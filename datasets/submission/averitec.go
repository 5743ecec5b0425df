package submission

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
)

func averitecLayout() layout {
	return layout{
		format: "averitec", tasks: []datasets.Task{datasets.Verify}, extension: ".json", write: writeAveritec, check: checkAveritec,
		readsBack: func(read, written answers.Prediction) bool { return slices.Equal(read.Questions, written.Questions) },
	}
}

func writeAveritec(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	type pair struct { // the scorer wants the keys even if they are empty
		Question string `json:"question"`
		Answer   string `json:"answer"`
		URL      string `json:"url"`
	}
	type record struct {
		ID       any    `json:"claim_id"`
		Claim    string `json:"claim"`
		Label    string `json:"pred_label"`
		Evidence []pair `json:"evidence"`
	}
	all := make([]record, len(predictions))
	for i, p := range predictions {
		in := t.Split.Items[i].Input
		all[i] = record{jsonID(in.ID), in.Text, p.Label, []pair{}}
		for _, q := range p.Questions {
			all[i].Evidence = append(all[i].Evidence, pair(q))
		}
	}
	encoder := newEncoder(out)
	encoder.SetIndent("", " ")
	return encoder.Encode(all)
}

func checkAveritec(r *Report, t *Test, content []byte) {
	objects, ok := objectArray(content)
	if !ok {
		r.problem("it must be one JSON array, with an object for each claim")
		return
	}
	r.Rows = len(objects)
	r.checkOrder(t, objects, "claim_id")
	var labels []string
	for _, o := range objects {
		var label, text string
		var evidence []map[string]json.RawMessage
		if !o.get("pred_label", &label) || !o.get("evidence", &evidence) && !o.get("string_evidence", new([]string)) {
			r.problem(`line %d: the record must have "pred_label" as a text, and "evidence" as a list of objects`, o.line)
			continue
		}
		labels = append(labels, label)
		r.checkLabel(t, o.line, label)
		for _, fields := range evidence {
			pair := object{o.line, fields}
			if !pair.get("question", &text) || !pair.get("answer", &text) {
				r.problem(`line %d: each piece of the record's evidence must have "question" and "answer" as texts`, o.line)
			}
		}
		switch {
		case len(evidence) > metrics.MostQuestions:
			r.warning("line %d: the record has %d questions, and only the first %d count", o.line, len(evidence), metrics.MostQuestions)
		case len(evidence) == 0 && o.fields["string_evidence"] == nil:
			r.warning("line %d: the verdict has no evidence, so the AVeriTeC score counts it as wrong", o.line)
		}
	}
	r.warnOfOneLabel(labels)
}

// objectArray reads a JSON array of objects, and finds the line on which each starts.
func objectArray(content []byte) (objects []object, ok bool) {
	var elements []json.RawMessage
	if json.Unmarshal(content, &elements) != nil {
		return nil, false
	}
	line := 1
	for _, element := range elements {
		start := bytes.Index(content, element)
		o := object{line: line + bytes.Count(content[:start], []byte("\n"))}
		if json.Unmarshal(element, &o.fields) != nil {
			return nil, false
		}
		objects, line, content = append(objects, o), o.line+bytes.Count(element, []byte("\n")), content[start+len(element):]
	}
	return objects, true
}
