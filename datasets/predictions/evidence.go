package predictions

import (
	"cmp"
	"strconv"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// ownEvidence is where SciFact's and AVeriTeC's predictions have their evidence.
func ownEvidence() records.Field { return records.Named("evidence") }

// readRanking reads lists of account, id, text and score, pairs of page and line, or bare
// ids, in the file's order. Those without a score get one that keeps that order.
func (f *predictionFields) readRanking(row *records.Row) []answers.Hit {
	var hits []answers.Hit
	seen := map[string]bool{}
	for rank, v := range row.List(row.Get(f.evidence), "the predicted_evidence") {
		hit := answers.Hit{Score: scoreOfPlace(rank)}
		switch {
		case v.Kind != records.List:
			hit.ID = row.ID(v, "an evidence id")
		case len(v.Items) == 2 && f.pairs:
			hit.ID = datasets.SentenceID(row.ID(v.Items[0], "the page"), row.Ordinal(v.Items[1], "the line of a page"))
		case f.gold.EvidenceForm == datasets.Sentences:
			row.Failf("predicted evidence must be a list of page and line, and this one has %d parts", len(v.Items))
		case len(v.Items) == 3:
			hit.ID = row.ID(v.Items[1], "an evidence id")
		case len(v.Items) == 4:
			hit.ID = row.ID(v.Items[1], "an evidence id")
			hit.Score = row.Float(v.Items[3], "the score of evidence "+strconv.Itoa(rank+1))
		default:
			row.Failf("predicted evidence must be a list of account, id, text and score, and this one has %d parts", len(v.Items))
		}
		if seen[hit.ID] {
			row.Failf("the evidence %s is listed twice: keep one", records.Quote(hit.ID))
		}
		seen[hit.ID], hits = true, append(hits, hit)
	}
	return hits
}

// readDocuments reads an object from each document's id to its label and sentences. Unless the row has a label
// of its own, the claim gets that of its documents. An unknown label is refused, as the official scorer
// refuses it: to fail the row would drop its other documents, which could raise the precision.
func (f *predictionFields) readDocuments(row *records.Row, p *answers.Prediction) {
	evidence := row.Get(ownEvidence())
	if !row.HasNested(evidence) {
		return
	}
	for id, v := range row.Members(evidence, "the evidence") {
		if v.Kind == records.List {
			row.Failf(`the abstract %s has a list of rationales, as in the gold: a prediction gives it one object of "label" and "sentences"`,
				records.Quote(id))
		}
		verdict := row.Within(v, "the verdict on "+records.Quote(id))
		written := row.Text(verdict.Need(records.Named("label")), "an abstract's label")
		label, known := f.gold.Label(written)
		if !known {
			row.Failf("the abstract %s has the label %s, which is not one of %s",
				records.Quote(id), records.Quote(written), records.Listed(f.gold.Labels))
		}
		sentences := row.Ordinals(verdict.Need(records.Named("sentences")), "the sentence")
		if label != datasets.NoSide {
			p.Documents = append(p.Documents, answers.DocumentVerdict{ID: id, Label: label, Sentences: sentences})
		}
	}
	p.Label = cmp.Or(p.Label, datasets.ClaimLabel(p.Documents))
}

// readQuestions reads the list "evidence" and then the texts of "string_evidence". As in the official
// scorer, those texts count as questions only in a record that has no other evidence.
func (f *predictionFields) readQuestions(row *records.Row) (questions []answers.Question) {
	evidence := row.Get(ownEvidence())
	for _, v := range row.List(evidence, "the evidence") {
		pair := row.Within(v, "a piece of evidence")
		questions = append(questions, answers.Question{
			Question: row.Text(pair.Need(records.Named("question")), "a question"),
			Answer:   row.Text(pair.Need(records.Named("answer")), "an answer"),
			URL:      row.Text(pair.Get(records.Named("url")), "the url"),
		})
	}
	// A file may be laid out as the gold is. But beside a column such as pred_label, its questions are a copy of the gold's.
	if evidence.Kind == records.Missing && f.label != nil && f.label.Has("label") {
		for _, question := range datasets.ReadQuestions(row) {
			questions = append(questions, question.Pairs()...)
		}
	}
	for _, v := range row.List(row.Get(records.Named("string_evidence")), "the string_evidence") {
		text := row.Text(v, "a piece of string_evidence")
		if evidence.Kind == records.Missing {
			questions = append(questions, answers.Question{Question: text})
		} else {
			questions = append(questions, answers.Question{Answer: text})
		}
	}
	return questions
}
