package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/records"
)

// predictionFields finds the columns of a prediction file.
type predictionFields struct {
	task    Task
	gold    *Split
	options predictionOptions
	chosen  string // the column that the user named

	// The names under which things may stand. Those of a prediction come in
	// tiers: beside a column "prediction", a column "label" is a copy of the gold.
	id, index, input, reference, evidence, noise records.Field
	labels, texts                                []records.Field

	// What settle found.
	key, label, text *records.Field
	byIndex          bool // key counts rows from 0, whatever the gold's ids
	oneColumn        bool
	unnamedIDs       []records.Field // in a file without a key, the columns that may be one
}

// frameIndex is the column in which a data frame saves its index.
func frameIndex() records.Field { return records.Named("", "Unnamed: 0") }

// eitherSide has the names that stand for predictions in some files and for gold in others.
func eitherSide() records.Field { return records.Named("output", "answer") }

func newPredictionFields(task Task, gold *Split, options []PredictionOption) *predictionFields {
	predicted := records.Named("prediction", "predictions", "predicted", "pred", "predict", "model_output", records.ValueName).Or(eitherSide())
	f := &predictionFields{
		task: task, gold: gold,
		id:        records.Named("json_file_id", "Sentence_id", "ClasSentence_id", "id", "item_id", "claim_id", "rumor_id", "query_id", "qid", "tweet_id"),
		index:     records.Named("index", "idx"),
		input:     records.Named("claim", "text", "rumor", "Headline", "statement", "sentence", "post", "query", "input"),
		reference: records.Named("ground_truth_claim", "ground_truth", "reference", "gold", "gold_label", "true_label"),
		evidence:  records.Named("predicted_evidence"),
		noise:     records.Named("run_id", "Body ID", "score", "confidence", "probability").Or(frameIndex()),
	}
	labels := []records.Field{
		records.Named("predicted_label", "pred_label", "predicted_verdict", "predicted_class", "predicted_stance", "y_pred"),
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
	if own := records.Fold(gold.idColumn); own != "" && (!f.known().Has(own) || f.id.Or(f.index).Has(own)) {
		f.id = records.Named(gold.idColumn).Or(f.id)
	}
	f.options = gatherOptions(options)
	f.chosen = f.options.column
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
	return records.Layout{Header: isHeader, Headerless: f.nameColumns, Lines: records.ValueName, Pairs: true}
}

// nameColumns recognises rows of id, prediction and perhaps run id, without a header.
func (f *predictionFields) nameColumns(first, second []string) (names []string, header bool) {
	if slices.Equal(first, []string{"", "0"}) { // a data frame of one unnamed column
		return []string{"", "prediction"}, true
	}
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

// suffices reports whether a record shows all that settle needs. One that
// lacks its prediction must not make a copy of the gold pass for it.
func (f *predictionFields) suffices(row *records.Row) bool {
	switch {
	case f.task == Retrieve:
		return f.evidence.In(row.Folded)
	case f.task == Justify && len(f.gold.Labels) > 0 && !f.labels[0].In(row.Folded):
		return false
	case f.chosen != "":
		return records.Named(f.chosen).In(row.Folded)
	}
	_, tiers := f.main()
	return slices.ContainsFunc(row.Folded, func(name string) bool { return tiers[0].Has(name) && !eitherSide().Has(name) })
}

// main returns where the task's main prediction is noted, and the names that it may have.
func (f *predictionFields) main() (**records.Field, []records.Field) {
	if f.texts != nil {
		return &f.text, f.texts
	}
	return &f.label, f.labels
}

// settle chooses the columns from a row that has all of the file's names.
func (f *predictionFields) settle(file *records.Reader, row *records.Row) {
	if i := row.Index(f.id.Or(f.index)); i >= 0 {
		f.key, f.byIndex = fieldAt(row, i), !f.id.Has(row.Folded[i])
	}
	f.oneColumn = file.Header != nil && len(slices.DeleteFunc(slices.Clone(file.Header), isBlank)) == 1
	if file.Headerless && f.oneColumn && f.texts != nil {
		file.Warnf("no header is recognised, so the first line, %s, is read as a prediction", records.Quote(row.Values[0].Text))
	}
	if f.task == Retrieve {
		row.Need(f.evidence)
	}
	f.settlePredictions(file, row)
	if f.key == nil {
		f.findUnnamedIDs(row)
	}
}

func (f *predictionFields) settlePredictions(file *records.Reader, row *records.Row) {
	main, tiers := f.main()
	chosen := f.chosen != "" && f.task != Retrieve
	if chosen {
		field := records.Named(f.chosen)
		*main = &field
		row.Need(field)
	} else {
		*main = pick(row, tiers)
	}
	// Once one column is plainly a prediction, those with the gold's names are the gold's.
	plain := chosen || tiers[0].In(row.Folded)
	if f.task == Justify && len(f.gold.Labels) > 0 {
		if f.label = pick(row, f.labels[:1]); f.label == nil && !plain {
			f.label = pick(row, f.labels[1:])
		}
	}
	if chosen || f.task == Retrieve || plain && !eitherSide().In(row.Folded) {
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

// findUnnamedIDs notes the columns without a meaning whose first value is an id or a row number.
func (f *predictionFields) findUnnamedIDs(row *records.Row) {
	known, places := f.known(), placesOf(f.gold)
	for i, name := range row.Folded {
		first := strings.TrimSpace(row.Values[i].Text)
		if main, _ := f.main(); known.Has(name) || *main != nil && (*main).Has(name) || slices.Index(row.Folded, name) < i {
			continue
		}
		if _, isID := places.find(first); isID || records.IsDigits(first) {
			f.unnamedIDs = append(f.unnamedIDs, *fieldAt(row, i))
		}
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

// read takes a JSON record that lacks its prediction for one that has null.
func (f *predictionFields) read(row *records.Row) answer {
	a := answer{line: row.Line, input: row.Get(f.input).Text, reference: row.Get(f.reference).Text}
	var id records.Value
	if f.key != nil {
		id = row.Get(*f.key)
	}
	if id.Kind != records.Missing {
		a.id = row.ID(id, "the id")
	} else if f.key != nil || row.Index(f.id) >= 0 {
		row.Failf("some records have an id and some have none: give one to each, or to none")
	}
	if f.label != nil {
		a.Label = row.Text(row.Get(*f.label), "the predicted label")
	}
	if f.text != nil {
		a.Text = row.Text(row.Get(*f.text), "the prediction")
	}
	for _, column := range f.unnamedIDs {
		id := ""
		if i := slices.IndexFunc(row.Folded, column.Has); i >= 0 {
			id = strings.TrimSpace(row.Values[i].Text)
		}
		a.unnamedIDs = append(a.unnamedIDs, id)
	}
	a.Ranking = readEvidence(row, row.Get(f.evidence))
	return a
}

// readEvidence reads lists of account, id, text and score. Those without a
// score, and bare ids, are in rank order.
func readEvidence(row *records.Row, v records.Value) []answers.Hit {
	var hits []answers.Hit
	seen := map[string]bool{}
	for rank, v := range row.List(v, "the predicted_evidence") {
		var hit answers.Hit
		switch {
		case v.Kind != records.List:
			hit = answers.Hit{ID: row.ID(v, "an evidence id"), Score: 1 / float64(rank+1)}
		case len(v.Items) == 3:
			hit = answers.Hit{ID: row.ID(v.Items[1], "an evidence id"), Score: 1 / float64(rank+1)}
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
