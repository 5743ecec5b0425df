package predictions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/metrics"
)

// columnOption is how messages name Options.Column.
const columnOption = `--column (in a config, the key "column")`

// predictionFields finds the columns that hold a file's predictions.
type predictionFields struct {
	shape   datasets.Shape
	options Options
	order   rankOrder // of the evidence

	// pairs says that evidence in two parts is a page and a line. Where other documents are judged, it may be an id and a score.
	pairs bool

	probabilities *probabilityColumns

	gold        *datasets.Split
	goldColumns *goldColumns
	goldIDs     records.Field    // the names of the gold file's columns of ids
	goldPlaces  []records.Places // their values

	// The usual names of the columns that are not the prediction.
	id, index, input, reference, goldLabel, evidence records.Field
	// ownOutput names what else a system writes, even if the gold has a column of that name.
	ownOutput records.Field
	// The usual names of a prediction come in tiers, of which the first that a file has wins.
	// Beside a column "prediction", for example, a column "label" is a copy of the gold.
	labels, texts []records.Field

	// These are set by choose.
	label, text *records.Field
	oneColumn   bool
	byLikeliest bool // no column has the labels, so they follow from the probabilities
}

// frameIndex is the column in which a data frame saves its index.
func frameIndex() records.Field { return records.Named("", "Unnamed: 0") }

// eitherSide has the names that stand for predictions in some files and for gold in others.
func eitherSide() records.Field { return records.Named("output", "answer") }

// exportedLabel is the column of labels in the tables of claimgrid's own export, where "output" names a method's output.
func exportedLabel() records.Field { return records.Named("prediction.label") }

func newPredictionFields(shape datasets.Shape, gold *datasets.Split, options Options) (*predictionFields, error) {
	predicted := records.Named("prediction", "predictions", "predicted", "pred", "predict", "model_output", records.ValueName).
		Or(eitherSide())
	truth := records.Named("ground_truth", "reference", "gold")
	f := &predictionFields{
		shape: shape, gold: gold, options: options, order: rankOrder{chosen: options.Order}, probabilities: newProbabilityColumns(gold),
		id: records.Named("json_file_id", "Sentence_id", "ClasSentence_id", "id",
			"item_id", "claim_id", "rumor_id", "query_id", "qid", "tweet_id"),
		index:     records.Named("index", "idx"),
		input:     records.Named("claim", "text", "rumor", "Headline", "statement", "sentence", "post", "query", "input"),
		reference: truth.Or(records.Named("ground_truth_claim")),
		goldLabel: truth.Or(records.Named("gold_label", "true_label")),
		evidence:  records.Named("predicted_evidence"),
		ownOutput: records.Named("run_id", "score", "confidence", "probability", "rank"),
	}
	isJudged := func(item datasets.Item) bool { return len(item.Gold.Relevance) > 0 }
	f.pairs = gold.EvidenceForm == datasets.Sentences || !slices.ContainsFunc(gold.Items, isJudged)
	labels := []records.Field{
		records.Named("predicted_label", "pred_label", "predicted_verdict", "predicted_class", "predicted_stance", "y_pred"),
		records.Named("label", "verdict", "class_label", "Stance", "class"),
	}
	texts := records.Named("generated_claim", "predicted_claim", "generated", "generated_text",
		"hypothesis", "predicted_justification").Or(predicted)
	if shape.PredictedColumns.Input != nil {
		f.input = records.Named(shape.PredictedColumns.Input...)
	}
	if shape.Text {
		f.texts = []records.Field{texts}
		for _, names := range shape.PredictedColumns.Text {
			f.texts = append(f.texts, records.Named(names...))
		}
	}
	switch {
	case !shape.Text: // a column "prediction" holds the label
		f.labels = []records.Field{labels[0].Or(predicted).Or(exportedLabel()), labels[1]}
	case shape.Label:
		f.labels = labels
	}
	columns, err := goldColumnsOf(gold, f)
	if err != nil {
		return nil, err
	}
	f.goldColumns = columns
	f.goldIDs, f.goldPlaces = f.goldColumns.idColumns()
	return f, nil
}

func (f *predictionFields) layout() records.Layout {
	if f.shape.OnlyRanks() {
		layout := runLayout(f.options)
		isRun := layout.Header
		layout.Header = func(names []string) bool { return isRun(names) || f.evidence.In(names) }
		return layout
	}
	known := f.known().Or(f.probabilities.names())
	if f.options.Column != "" {
		named := records.Named(f.options.Column)
		return records.Layout{Header: named.In, Wanted: fmt.Sprintf("the column %v", named), Pairs: true}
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
	fits := func(row []string) bool {
		if len(row) != len(first) {
			return false
		}
		isID := slices.ContainsFunc(f.goldPlaces, func(ids records.Places) bool {
			_, found := ids.Find(strings.TrimSpace(row[0]))
			return found
		})
		_, isLabel := f.gold.Label(row[1])
		return isID || records.IsDigits(row[0]) || isLabel && !f.shape.Text
	}
	if len(first) > 3 || !fits(first) {
		return nil, false
	}
	// A line of prose may start with a number and a comma, so texts need more proof.
	if f.shape.Text && (len(first) == 3 || second != nil && !fits(second)) {
		return nil, false
	}
	return []string{"id", "prediction", "run_id"}[:len(first)], false
}

// wantsLabelBesideText reports whether a file of texts may have labels to score as well.
func (f *predictionFields) wantsLabelBesideText() bool {
	return f.shape.Text && f.shape.Label && len(f.gold.Labels) > 0
}

// suffices reports whether a record has the fields that choose looks for first. In a record
// that lacks its prediction, a copy of the gold would be mistaken for it.
func (f *predictionFields) suffices(row *records.Row) bool {
	switch {
	case f.shape.OnlyRanks():
		return f.evidence.In(row.Folded)
	case f.wantsLabelBesideText() && !f.labels[0].In(row.Folded):
		return false
	case f.options.Column != "":
		return records.Named(f.options.Column).In(row.Folded)
	}
	tiers := f.mainTiers()
	return slices.ContainsFunc(row.Folded, func(name string) bool { return tiers[0].Has(name) && !eitherSide().Has(name) })
}

// mainTiers returns the names that the task's main prediction may have.
func (f *predictionFields) mainTiers() []records.Field {
	if f.shape.Text {
		return f.texts
	}
	return f.labels
}

func (f *predictionFields) setMain(field *records.Field) {
	if f.shape.Text {
		f.text = field
	} else {
		f.label = field
	}
}

// choose finds the columns of the predictions in a row that has all of the file's names.
func (f *predictionFields) choose(file *records.Reader, row *records.Row) {
	f.oneColumn = file.Header != nil && len(slices.DeleteFunc(slices.Clone(file.Header), records.IsBlank)) == 1
	if file.Headerless && f.oneColumn && f.shape.Text {
		file.Warnf("no header is recognised, so the first line, %s, is read as a prediction", records.Quote(row.Values[0].Text))
	}
	if f.shape.OnlyRanks() {
		row.Need(f.evidence)
		f.label = pick(row, f.labels)
		return
	}
	named := f.options.Column != ""
	switch {
	case named:
		field := records.Named(f.options.Column)
		row.Need(field)
		f.setMain(&field)
		f.byLikeliest = !f.shape.Text && f.probabilities.holds(f.options.Column)
	case !f.shape.Text && exportedLabel().In(row.Folded):
		f.label = new(exportedLabel())
	default:
		f.setMain(pick(row, f.mainTiers()))
	}
	if f.wantsLabelBesideText() {
		tiers := f.labels
		if named || f.texts[0].In(row.Folded) { // beside a plain prediction, a column "label" is the gold's
			tiers = tiers[:1]
		}
		f.label = pick(row, tiers)
	}
	if f.label == nil && f.gold.EvidenceForm == datasets.DocumentVerdicts && ownEvidence().In(row.Folded) {
		f.label = new(records.Named("predicted_label")) // which no row has, so each gets the label of its documents
	}
	if f.text == nil && f.label == nil {
		f.chooseSpare(file, row)
	}
}

// chooseSpare takes the predictions from the one column that has no usual meaning, or without any from the probabilities.
func (f *predictionFields) chooseSpare(file *records.Reader, row *records.Row) {
	spare := f.spareColumns(row)
	if len(spare) == 0 && !f.shape.Text && slices.ContainsFunc(row.Names, f.probabilities.holds) {
		f.label, f.byLikeliest = new(records.Named("predicted_label")), true
		return
	}
	if len(spare) != 1 {
		row.Failf(`it is not clear which of %s holds the predictions: name the column with %s, or call it "prediction"`,
			records.Listed(row.Names), columnOption)
		return
	}
	only := records.Named(spare[0])
	f.setMain(&only)
	file.Warnf("the predictions are read from %v, the only column that is nothing else", only)
}

// isOwnOutput reports whether a column is something else that a system writes, and so says nothing of which item a row is for.
func (f *predictionFields) isOwnOutput(c *column) bool {
	return f.ownOutput.Has(c.Folded) || f.probabilities.holds(c.Name)
}

// isKey reports whether a column is called an id or an index.
func (f *predictionFields) isKey(c *column) bool { return f.id.Has(c.Folded) || f.index.Has(c.Folded) }

func (f *predictionFields) isPrediction(c *column) bool {
	return f.label != nil && f.label.Has(c.Folded) || f.text != nil && f.text.Has(c.Folded)
}

// mayBeGold reports whether the user did not name the predictions' column, and gold may have its name too.
func (f *predictionFields) mayBeGold(read records.Field) bool {
	name := records.Fold(read.Name())
	if f.shape.OnlyRanks() || f.options.Column != "" && name == records.Fold(f.options.Column) {
		return false
	}
	isPlain := func(tiers []records.Field) bool { return tiers != nil && tiers[0].Has(name) }
	inGoldFile := f.goldColumns.namesake(&column{Column: records.Column{Folded: name}}) != nil
	return inGoldFile || eitherSide().Has(name) || !isPlain(f.labels) && !isPlain(f.texts)
}

// goldNames returns the names of the columns that say which item a row is for, or what its gold or evidence is.
func (f *predictionFields) goldNames() records.Field {
	return f.id.Or(f.index).Or(f.goldIDs).Or(f.input).Or(f.reference).Or(f.goldLabel).Or(f.evidence)
}

// known returns the names that mark a header.
func (f *predictionFields) known() records.Field {
	known := f.goldNames()
	for _, tier := range slices.Concat(f.labels, f.texts) {
		known = known.Or(tier)
	}
	return known
}

// spareColumns returns the names of the columns that have no usual meaning.
func (f *predictionFields) spareColumns(row *records.Row) (spare []string) {
	known := f.known().Or(frameIndex()).Or(f.ownOutput).Or(records.Named("Body ID"))
	for i, name := range row.Folded {
		if !known.Has(name) && !f.probabilities.holds(row.Names[i]) {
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
				row.Failf("both %q and %q could hold the predictions: name the column with %s", row.Names[i], row.Names[j], columnOption)
			}
		}
		return new(records.Named(row.Names[i]))
	}
	return nil
}

// read reads a row. If a JSON record lacks its prediction, the prediction is empty.
func (f *predictionFields) read(row *records.Row, number int) answer {
	a := answer{row: number, line: row.Line}
	if i := row.Index(f.id); i >= 0 {
		row.Text(row.Values[i], "the id") // refuses a frame that was saved by columns
	}
	if f.label != nil {
		a.Probabilities = f.probabilities.read(row)
		if f.byLikeliest {
			a.Label = metrics.Likeliest(a.Probabilities)
		} else {
			a.Label = row.Text(row.Get(*f.label), "the predicted label")
		}
	}
	if f.text != nil {
		a.Text = row.Text(row.Get(*f.text), "the prediction")
	}
	a.Ranking = f.order.listed(f.readRanking(row))
	switch f.gold.EvidenceForm {
	case datasets.DocumentVerdicts:
		f.readDocuments(row, &a.Prediction)
	case datasets.QuestionsAndAnswers:
		a.Questions = f.readQuestions(row)
	}
	return a
}
