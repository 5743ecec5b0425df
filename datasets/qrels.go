package datasets

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/internal/trec"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

func qrelsKey() settings.Key {
	return settings.Key{Name: "qrels", Kind: settings.File, Help: "the split's relevance judgments, in TREC's or BEIR's layout"}
}

// qrelsColumns names TREC's four fields or BEIR's three.
func qrelsColumns(fields []string) []string {
	switch {
	case len(fields) == 0 || strings.HasPrefix(fields[0], "#") && !records.IsNumber(fields[len(fields)-1]):
		return nil
	case len(fields) == 4:
		return []string{"query", "iteration", "document", "relevance"}
	case len(fields) == 3:
		return []string{"query", "document", "relevance"}
	}
	return nil
}

// qrels are the judgments of one file.
type qrels struct {
	name     string
	queries  []string // in order of first appearance
	grades   map[string]map[string]int
	warnings []string

	dropUnjudged bool // attach leaves out the items that have no judgment
}

// readQrels follows trec_eval, but accepts blank lines and a repeat that agrees.
func readQrels(spec *settings.Spec, key string) (*qrels, error) {
	// The name "score" comes last. Beside one of the others, it holds a system's scores.
	fields := trec.NewFields("the judgment", "relevance", "rel", "label", "grade", "score")
	const wanted = `"query-id", "corpus-id" and "score", nor TREC's lines of query, 0, document and relevance`
	file, err := openSource(spec, key, fields.Layout(wanted, qrelsColumns))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	q := &qrels{name: file.Name, grades: map[string]map[string]int{}}
	var repeats, fractions, hashes records.Tally
	gradeless := file.Headerless && len(file.Header) == 3 // TREC's lines without their last field would pass for BEIR's
	triples := fields.NewReader(file)
	for row := range file.Rows() {
		for _, t := range triples.Read(row) {
			if math.Abs(t.Number) > math.MaxInt32 {
				row.Failf("the judgment %g is too large to be a grade: are the columns in order?", t.Number)
			}
			gradeless = gradeless && (t.Document == "0" || t.Document == "Q0")
			fractions.AddIf(t.Number != math.Trunc(t.Number), row.Line)
			hashes.AddIf(file.Headerless && t.Query != "" && t.Query[0] == '#', row.Line)
			repeats.AddIf(q.add(row, t), row.Line)
		}
	}
	if gradeless && len(q.queries) > 0 {
		return nil, fault.Inputf("%s has lines of query, 0 and document: add the relevance as a fourth field", file.Name)
	}
	repeats.Warn(file, "judgments that are repeated, and count once")
	fractions.Warn(file, "fractional judgments, which are cut to whole numbers as trec_eval cuts them")
	hashes.Warn(file, `lines read as judgments of a query whose id starts with # (a comment starts with "# ")`)
	err = file.End(len(q.queries))
	q.warnings = file.Warnings()
	return q, err
}

// add records a judgment and reports whether it was there already.
func (q *qrels) add(row *records.Row, t trec.Triple) bool {
	if q.grades[t.Query] == nil {
		q.queries, q.grades[t.Query] = append(q.queries, t.Query), map[string]int{}
	}
	grade, repeated := q.grades[t.Query][t.Document]
	if repeated && grade != int(t.Number) {
		row.Failf("document %s is judged %d for query %s, but an earlier line has %d: keep one",
			records.Quote(t.Document), int(t.Number), records.Quote(t.Query), grade)
	}
	q.grades[t.Query][t.Document] = int(t.Number)
	return repeated
}

// respell writes whole numbers among the document ids as the corpus does.
func (q *qrels) respell(corpus records.IDStyle) {
	var own records.IDStyle
	for _, grades := range q.grades {
		for id := range grades {
			own.Add(id)
		}
	}
	respell := own.Into(corpus)
	if respell == nil {
		return
	}
	for query, grades := range q.grades {
		q.grades[query] = make(map[string]int, len(grades))
		for id, grade := range grades {
			q.grades[query][respell(id)] = grade
		}
	}
}

// attachQrels gives each item its judgments from the key "qrels", if it is set.
func attachQrels(split *Split, shape Shape, spec *settings.Spec) error {
	if !spec.Has("qrels") {
		return nil
	}
	q, err := readQrels(spec, "qrels")
	if err != nil {
		return err
	}
	q.dropUnjudged = spec.Bool("judged_only")
	return q.attach(split, shape, spec.Source("path").Name)
}

// attach gives each item its judgments. The name of the items' file is for messages.
func (q *qrels) attach(split *Split, shape Shape, queries string) error {
	split.Warnings = append(split.Warnings, q.warnings...)
	if corpus := split.Items[0].Input.Corpus; corpus != nil {
		q.respell(corpus.idStyle)
	}
	places, unused, judged := records.PlacesOf(split.IDs()), maps.Clone(q.grades), map[int]bool{}
	for _, query := range q.queries {
		if i, ok := places.Find(query); ok {
			if judged[i] {
				return fault.Inputf("%s spells the query %s in two ways: keep one", q.name, records.Quote(split.Items[i].Input.ID))
			}
			judged[i] = true
			split.Items[i].Gold.Relevance = q.grades[query]
			delete(unused, query)
		}
	}
	if len(unused) == len(q.queries) {
		return fault.Inputf("%s judges none of the queries of %s: its first is %s and theirs is %s",
			q.name, queries, records.Quote(q.queries[0]), records.Quote(split.Items[0].Input.ID))
	}
	if len(unused) > 0 {
		split.warnf("%s: judged queries that %s lacks, and that are left out: %d (%s)",
			q.name, queries, len(unused), records.Listed(slices.Sorted(maps.Keys(unused))))
	}
	if q.dropUnjudged {
		split.Items = slices.DeleteFunc(split.Items, func(item Item) bool { return item.Gold.Relevance == nil })
	}
	if unjudged := len(split.Items) - (len(q.queries) - len(unused)); unjudged > 0 {
		split.warnf("%s: queries of %s that have no judgment, and take no part in retrieval means: %d", q.name, queries, unjudged)
	}
	split.HasGold = split.HasGold || shape.OnlyRanks()
	return nil
}
