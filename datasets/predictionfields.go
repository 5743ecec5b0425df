package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/internal/records"
)

// predictionFields finds the columns of a prediction file.
type predictionFields struct {
	task   Task
	gold   *Split
	chosen string // the column that the user named

	// The names under which things may stand. Those of a prediction come in
	// tiers: beside a column "prediction", a column "label" is a copy of the gold.
	id, index, input, reference, evidence, noise records.Field
	labels, texts                                []records.Field

	// What settle found in the first row.
	key, label, text *records.Field
	byIndex          bool // key counts rows from 0, whatever the gold's ids
	oneColumn        bool
}

func newPredictionFields(task Task, gold *Split, options []PredictionOption) *predictionFields {
	predicted := records.Named("prediction", "predictions", "predicted", "pred", "output", "answer", records.ValueName)
	f := &predictionFields{
		task: task, gold: gold,
		id:        records.Named("json_file_id", "Sentence_id", "ClasSentence_id", "id", "item_id", "claim_id", "rumor_id", "query_id", "qid", "tweet_id"),
		index:     records.Named("index", "idx"),
		input:     records.Named("claim", "text", "rumor", "Headline", "statement", "sentence", "post", "query", "input"),
		reference: records.Named("ground_truth_claim", "ground_truth", "reference", "gold", "gold_label", "true_label"),
		evidence:  records.Named("predicted_evidence"),
		noise:     records.Named("", "run_id", "Unnamed: 0", "Body ID", "score", "confidence", "probability"),
	}
	labels := []records.Field{
		records.Named("predicted_label", "pred_label", "predicted_verdict", "y_pred"),
		records.Named("label", "verdict", "class_label", "Stance", "class"),
	}
	texts := records.Named("generated_claim", "predicted_claim", "generated", "generated_text", "hypothesis", "predicted_justification").Or(predicted)
	switch task {
	case Normalize:
		f.input = records.Named("post", "input")
		f.texts = []records.Field{texts, records.Named("normalized claim", "normalised claim"), records.Named("claim", "text", "target")}
	case Justify:
		f.labels, f.texts = labels, []records.Field{texts, records.Named("justification", "summary", "explanation", "target")}
	default:
		f.labels = []records.Field{labels[0].Or(predicted), labels[1]}
	}
	for _, option := range options {
		option(f)
	}
	return f
}

func (f *predictionFields) layout() records.Layout {
	if f.task == Retrieve {
		layout := runLayout()
		layout.Header = func(names []string) bool { return runFields().isHeader(names) || f.evidence.In(names) }
		return layout
	}
	known := f.known()
	if f.chosen != "" {
		return records.Layout{Header: records.Named(f.chosen).In, Wanted: fmt.Sprintf("the column %q", f.chosen), Pairs: true}
	}
	// A line of prose may have a word like "claim" between its commas, but its other cells are long.
	isHeader := func(names []string) bool {
		return known.In(names) && !slices.ContainsFunc(names, func(name string) bool { return len(name) > 40 })
	}
	return records.Layout{Header: isHeader, Headerless: f.nameColumns, Lines: true, Pairs: true}
}

// nameColumns recognises rows of id, prediction and perhaps run id, without a header.
func (f *predictionFields) nameColumns(first, second []string) (names []string, header bool) {
	places := placesOf(f.gold)
	fits := func(row []string) bool {
		if len(row) != len(first) {
			return false
		}
		_, isID := places.find(strings.TrimSpace(row[0]))
		_, isLabel := f.gold.Label(row[1])
		return isID || records.IsDigits(row[0]) || isLabel && f.texts == nil
	}
	if len(first) > 3 || len(first) == 3 && f.texts != nil || !fits(first) || f.texts != nil && second != nil && !fits(second) {
		return nil, false
	}
	return []string{"id", "prediction", "run_id"}[:len(first)], false
}

// settle chooses the columns from the file's first row.
func (f *predictionFields) settle(file *records.Reader, row *records.Row) {
	if i := row.Index(f.id.Or(f.index)); i >= 0 {
		f.key, f.byIndex = fieldAt(row, i), f.index.Has(row.Folded[i])
	}
	f.oneColumn = file.Header != nil && len(slices.DeleteFunc(slices.Clone(file.Header), isBlank)) == 1
	if file.Headerless && f.oneColumn && f.texts != nil {
		file.Warnf("no header is recognised, so the first line, %s, is read as a prediction", records.Quote(row.Values[0].Text))
	}
	main, tiers := &f.label, f.labels
	if f.texts != nil {
		main, tiers = &f.text, f.texts
	}
	if f.chosen != "" && f.task != Retrieve {
		chosen := records.Named(f.chosen)
		*main = &chosen
	}
	// Once one column is plainly a prediction, those with the gold's names are the gold's.
	plain := *main != nil || tiers[0].In(row.Folded)
	if *main == nil {
		*main = pick(row, tiers)
	}
	if f.task == Justify && len(f.gold.Labels) > 0 {
		if f.label = pick(row, f.labels[:1]); f.label == nil && !plain {
			f.label = pick(row, f.labels[1:])
		}
	}
	if plain || f.task == Retrieve {
		return
	}
	spare := f.spareColumns(row)
	switch found := cmp.Or(f.text, f.label); {
	case found != nil && len(spare) > 0:
		file.Warnf("the predictions are read from %v: if that is a copy of the gold and they are in %s, name the column with --column", found, records.Listed(spare))
	case found != nil:
	case len(spare) == 1:
		only := records.Named(spare[0])
		*main = &only
		file.Warnf("the predictions are read from %v, the only column that is nothing else", only)
	default:
		row.Failf("it is not clear which of %s holds the predictions: name the column with --column, or call it \"prediction\"", records.Listed(row.Names))
	}
}

// known returns every name that has a meaning in a prediction file.
func (f *predictionFields) known() records.Field {
	known := f.id.Or(f.index).Or(f.input).Or(f.reference).Or(f.evidence)
	for _, tier := range slices.Concat(f.labels, f.texts) {
		known = known.Or(tier)
	}
	return known
}

func fieldAt(row *records.Row, i int) *records.Field {
	field := records.Named(row.Names[i])
	return &field
}

func (f *predictionFields) spareColumns(row *records.Row) (spare []string) {
	known := f.known().Or(f.noise)
	for i, name := range row.Folded {
		if !known.Has(name) {
			spare = append(spare, row.Names[i])
		}
	}
	return spare
}

// pick returns the row's one column of the first tier that it has.
func pick(row *records.Row, tiers []records.Field) *records.Field {
	for _, tier := range tiers {
		i := row.Index(tier)
		if i < 0 {
			continue
		}
		for j, name := range row.Folded {
			if j != i && tier.Has(name) {
				row.Failf("both %q and %q could hold the predictions: name the column with --column", row.Names[i], row.Names[j])
			}
		}
		return fieldAt(row, i)
	}
	return nil
}

func (f *predictionFields) read(row *records.Row) answer {
	a := answer{line: row.Line, input: row.Get(f.input).Text, reference: row.Get(f.reference).Text}
	if f.key != nil {
		a.id = row.ID(row.Need(*f.key), "the id")
	} else if row.Index(f.id) >= 0 {
		row.Failf("some records have an id and some have none: give one to each, or to none")
	}
	if f.label != nil {
		a.Label = row.Text(row.Need(*f.label), "the predicted label")
	}
	if f.text != nil {
		a.Text = row.Text(row.Need(*f.text), "the prediction")
	}
	a.Ranking = readEvidence(row, row.Get(f.evidence))
	return a
}

// readEvidence reads lists of account, id, text and score, or bare ids in rank order.
func readEvidence(row *records.Row, v records.Value) []answers.Hit {
	var hits []answers.Hit
	seen := map[string]bool{}
	for rank, v := range row.List(v, "the predicted_evidence") {
		var hit answers.Hit
		switch {
		case v.Kind != records.List:
			hit = answers.Hit{ID: row.ID(v, "an evidence id"), Score: 1 / float64(rank+1)}
		case len(v.Items) == 4:
			hit = answers.Hit{ID: row.ID(v.Items[1], "an evidence id"), Score: row.Float(v.Items[3], "the score of evidence "+strconv.Itoa(rank+1))}
		default:
			row.Failf("predicted evidence must be a list of account, id, text and score, and this one has %d parts", len(v.Items))
		}
		if seen[hit.ID] {
			row.Failf("the evidence %s is listed twice: keep one", records.Quote(hit.ID))
		}
		seen[hit.ID], hits = true, append(hits, hit)
	}
	slices.SortFunc(hits, answers.Compare)
	return hits
}
