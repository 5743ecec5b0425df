// Package predictions reads files of answers that were made elsewhere, and pairs their rows with the gold's items.
//
// Rows pair by what the two files share, and by position only if nothing contradicts that (pairing*.go).
// A file whose rows may be out of order, or whose predictions may be a copy of the gold, is refused (refuse_*.go).
package predictions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// A File is the answers of a prediction file, one for each item of the gold split and in its order.
type File struct {
	Rows     []Row
	Warnings []string // each names its file
}

// A Row is the answer for one item.
type Row struct {
	answers.Prediction
	Failure string // why the prediction, or a part of it, is missing; empty if it is whole
}

// Read reads a TREC run, an official submission or a plain table,
// and pairs it with gold: by what the two files share, or by position when nothing
// contradicts that. An item that the file lacks or leaves empty, or whose label
// is not in gold's set, is a failure. It keeps its place and its usable parts.
func Read(path string, shape datasets.Shape, gold *datasets.Split, options Options) (*File, error) {
	paired, err := Pair(path, shape, gold, options)
	if err != nil {
		return nil, err
	}
	for i := range paired.Rows {
		if paired.Rows[i].Ranking, err = paired.Ranking(i); err != nil {
			return nil, err
		}
	}
	return &paired.File, nil
}

// Paired is a File whose rows lack their rankings. Those are made on request, so that a large run is never all in memory.
type Paired struct {
	File
	rankings []ranking // by row
}

// Ranking returns the ranking of row i. Calls may be concurrent.
func (p *Paired) Ranking(i int) ([]answers.Hit, error) { return p.rankings[i].hits() }

// HasRanking reports whether row i ranks any document.
func (p *Paired) HasRanking(i int) bool { return p.rankings[i] != nil }

// Pair is Read for a caller that takes one ranking at a time.
func Pair(path string, shape datasets.Shape, gold *datasets.Split, options Options) (*Paired, error) {
	fields, err := newPredictionFields(shape, gold, options)
	if err != nil {
		return nil, err
	}
	file, err := fields.options.open(path, fields.layout())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	read := readAnswers
	if shape.OnlyRanks() {
		read = readRankings
	}
	paired, err := read(file, fields, gold)
	if err != nil {
		return nil, err
	}
	paired.Warnings = file.Warnings()
	return paired, matchDocuments(paired.rankings, gold)
}

// readRankings reads a run, or the evidence of a verification submission.
func readRankings(file *records.Reader, fields *predictionFields, gold *datasets.Split) (*Paired, error) {
	first := file.Peek()
	if first != nil && (fields.evidence.In(first.Folded) || isSubmission(file, first) && !hasLists(file, fields.options)) {
		return readAnswers(file, fields, gold)
	}
	run, err := readRun(file, fields.options)
	if err != nil {
		return nil, err
	}
	rows, rankings, places := make([]Row, len(gold.Items)), make([]ranking, len(gold.Items)), records.PlacesOf(gold.IDs())
	var unknown []string
	for _, query := range slices.Sorted(maps.Keys(run)) {
		i, ok := places.Find(query)
		switch {
		case !ok:
			unknown = append(unknown, query)
		case rankings[i] != nil:
			return nil, fault.Inputf("%s spells the query %s in two ways: keep one", file.Name, records.Quote(gold.Items[i].Input.ID))
		default:
			rankings[i] = run[query]
		}
	}
	var missing []string
	for i, item := range gold.Items {
		if rankings[i] == nil && (len(item.Gold.Relevance) > 0 || !gold.HasGold) {
			rows[i].Failure, missing = "the run has no line for this query", append(missing, item.Input.ID)
		}
	}
	if len(unknown) == len(run) {
		file.Warnf("the run and the gold share no query id, so every score is zero: are they of the same split?")
	}
	warnIDs(file, "queries that the gold lacks, which are ignored", unknown)
	warnIDs(file, "judged queries that the run lacks, which score zero", missing)
	return &Paired{File{Rows: rows}, rankings}, nil
}

// isSubmission recognises a JSON record of an item that has left out its evidence.
func isSubmission(file *records.Reader, row *records.Row) bool {
	return file.Header == nil && !file.Pairs && records.Named("id").In(row.Folded) && !runFields().Document.In(row.Folded)
}

func warnIDs(file *records.Reader, what string, ids []string) {
	if len(ids) > 3 {
		file.Warnf("%s: %d (%s, …)", what, len(ids), records.Listed(ids[:3]))
	} else if len(ids) > 0 {
		file.Warnf("%s: %d (%s)", what, len(ids), records.Listed(ids))
	}
}

// An answer is a row of a prediction file, before it is paired.
type answer struct {
	answers.Prediction
	row, line int
	blanks    int // blank rows just above it
}

func readAnswers(file *records.Reader, fields *predictionFields, gold *datasets.Split) (*Paired, error) {
	all, columns := gatherAnswers(file, fields)
	if err := cmp.Or(file.End(len(all)), fields.order.check(file.Name)); err != nil {
		return nil, err
	}
	p := newPairing(file, fields, all, columns)
	aligned, err := p.aligned()
	if err != nil {
		return nil, err
	}
	if err := p.refuseGoldCopy(aligned); err != nil {
		return nil, err
	}
	rows, err := toRows(file, aligned, fields, gold)
	rankings := make([]ranking, len(rows))
	for i := range rows {
		rankings[i], rows[i].Ranking = rankingOf(rows[i].Ranking), nil
	}
	return &Paired{File{Rows: rows}, rankings}, err
}

// toRows spells labels as the gold does, and marks the answers that are of no use.
func toRows(file *records.Reader, aligned []*answer, fields *predictionFields, gold *datasets.Split) ([]Row, error) {
	paired, spellings := make([]Row, len(aligned)), gold.Spellings()
	var empty, unknown records.Tally
	var firstUnknown string
	for i, a := range aligned {
		if a == nil {
			if !fields.shape.OnlyRanks() || len(gold.Items[i].Gold.Relevance) > 0 {
				paired[i].Failure = "the file has no row for this item"
			}
			continue
		}
		label, known := spellings[datasets.FoldLabel(a.Label)]
		paired[i].Prediction = answers.Prediction{
			Label: label, Probabilities: a.Probabilities, Ranking: a.Ranking, Documents: a.Documents, Questions: a.Questions,
		}
		if !records.IsNoValue(a.Text) {
			paired[i].Text = a.Text
		}
		switch {
		case fields.label != nil && !known && !records.IsNoValue(a.Label) && !fields.shape.OnlyRanks():
			paired[i].Failure = fmt.Sprintf("%s is not one of the labels", records.Quote(a.Label))
			unknown.Add(a.line)
			firstUnknown = cmp.Or(firstUnknown, a.Label)
		case !fields.shape.OnlyRanks() && (fields.label != nil && !known || fields.text != nil && paired[i].Text == ""):
			paired[i].Failure = "the prediction is empty"
			empty.Add(a.line)
		}
	}
	if unknown.N > 0 && !slices.ContainsFunc(paired, func(row Row) bool { return row.Label != "" }) {
		return nil, fault.Inputf("%s: none of its labels, such as %s, is one of %s: is it the right file and column?",
			file.Name, records.Quote(firstUnknown), records.Listed(gold.Labels))
	}
	fields.probabilities.warn(file)
	empty.Warn(file, "empty predictions, which count as failures")
	unknown.Warn(file, fmt.Sprintf("labels such as %s that are not among %s, and count as failures",
		records.Quote(firstUnknown), records.Listed(gold.Labels)))
	return paired, nil
}
