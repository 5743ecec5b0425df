package datasets

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

func qrelsKey() settings.Key {
	return settings.Key{Name: "qrels", Kind: settings.File, Help: "the split's relevance judgments, in TREC's or BEIR's layout"}
}

// A triple is a line of qrels or of a run: a query, a document and a number.
type triple struct {
	query, document string
	number          float64
}

// tripleFields are the columns of a table of triples.
type tripleFields struct {
	query, document, number records.Field
	what                    string // the number, for messages
}

// newTripleFields puts docno first: beside it, as in PyTerrier's frames, docid is an index's own number.
func newTripleFields(what string, numbers ...string) tripleFields {
	return tripleFields{
		query:    records.Named("query-id", "qid", "topic", "topic_id", "rumor_id", "query"),
		document: records.Named("docno", "doc-id", "corpus-id", "document_id", "pid", "tweet_id", "document", "doc"),
		number:   records.Named(numbers...),
		what:     what,
	}
}

func (f tripleFields) isHeader(names []string) bool {
	return f.query.In(names) && f.document.In(names) && !slices.ContainsFunc(names, isNumber)
}

// read returns the triple of a row, or those of a query's {document: number} object.
func (f tripleFields) read(file *records.Reader, row *records.Row) []triple {
	if !file.Pairs {
		return []triple{{row.ID(row.Need(f.query), "the query id"), row.ID(row.Need(f.document), "the document id"), row.Float(row.Need(f.number), f.what)}}
	}
	query, documents := row.ID(row.Values[0], "the query id"), row.Within(row.Values[1], "the value of a query")
	triples := make([]triple, len(documents.Values))
	for i, v := range documents.Values {
		triples[i] = triple{query, row.ID(records.Value{Text: documents.Names[i]}, "the document id"), row.Float(v, f.what)}
	}
	return triples
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil
}

// qrelsColumns names TREC's four fields or BEIR's three.
func qrelsColumns(fields []string) []string {
	switch {
	case len(fields) == 0 || strings.HasPrefix(fields[0], "#") && !isNumber(fields[len(fields)-1]):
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
}

// readQrels follows trec_eval, but accepts blank lines and a repeat that agrees.
func readQrels(spec *settings.Spec, key string) (*qrels, error) {
	fields := newTripleFields("the judgment", "relevance", "rel", "label", "grade", "score") // beside the others, a score is a system's
	file, err := openSource(spec, key, records.Layout{
		Header: fields.isHeader,
		Wanted: `"query-id", "corpus-id" and "score", nor TREC's lines of query, 0, document and relevance`,
		Spaced: qrelsColumns,
		Pairs:  true,
		Headerless: func(first, _ []string) ([]string, bool) {
			return qrelsColumns(first), false
		},
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	q := &qrels{name: file.Name, grades: map[string]map[string]int{}}
	var repeats, fractions, hashes tally
	gradeless := file.Headerless && len(file.Header) == 3 // TREC's lines without their last field would pass for BEIR's
	for row := range file.Rows() {
		for _, t := range fields.read(file, row) {
			if math.Abs(t.number) > math.MaxInt32 {
				row.Failf("the judgment %g is too large to be a grade: are the columns in order?", t.number)
			}
			gradeless = gradeless && (t.document == "0" || t.document == "Q0")
			fractions.addIf(t.number != math.Trunc(t.number), row.Line)
			hashes.addIf(file.Headerless && t.query != "" && t.query[0] == '#', row.Line)
			repeats.addIf(q.add(row, t), row.Line)
		}
	}
	if gradeless && len(q.queries) > 0 {
		return nil, fault.Inputf("%s has lines of query, 0 and document: add the relevance as a fourth field", file.Name)
	}
	repeats.warn(file, "judgments that are repeated, and count once")
	fractions.warn(file, "fractional judgments, which are cut to whole numbers as trec_eval cuts them")
	hashes.warn(file, `lines read as judgments of a query whose id starts with # (a comment starts with "# ")`)
	err = endOfRows(file, len(q.queries))
	q.warnings = file.Warnings()
	return q, err
}

// add records a judgment and reports whether it was there already.
func (q *qrels) add(row *records.Row, t triple) bool {
	if q.grades[t.query] == nil {
		q.queries, q.grades[t.query] = append(q.queries, t.query), map[string]int{}
	}
	grade, repeated := q.grades[t.query][t.document]
	if repeated && grade != int(t.number) {
		row.Failf("document %s is judged %d for query %s, but an earlier line has %d: keep one", records.Quote(t.document), int(t.number), records.Quote(t.query), grade)
	}
	q.grades[t.query][t.document] = int(t.number)
	return repeated
}

// follow writes whole numbers among the document ids as the corpus does.
func (q *qrels) follow(corpus numbering) {
	var own numbering
	for _, grades := range q.grades {
		for id := range grades {
			own.add(id)
		}
	}
	respell := own.into(corpus)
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

// judge gives each item its judgments from the key "qrels", if it is set.
func judge(split *Split, task Task, spec *settings.Spec) error {
	if !spec.Has("qrels") {
		return nil
	}
	q, err := readQrels(spec, "qrels")
	if err != nil {
		return err
	}
	split.Warnings = append(split.Warnings, q.warnings...)
	if corpus := split.Items[0].Input.Corpus; corpus != nil {
		q.follow(corpus.numbering)
	}
	places, unused, judged := placesOf(split.ids()), maps.Clone(q.grades), map[int]bool{}
	for _, query := range q.queries {
		if i, ok := places.find(query); ok {
			if judged[i] {
				return fault.Inputf("%s spells the query %s in two ways: keep one", q.name, records.Quote(split.Items[i].Input.ID))
			}
			judged[i] = true
			split.Items[i].Gold.Relevance = q.grades[query]
			delete(unused, query)
		}
	}
	queries := spec.Source("path").Name
	if len(unused) == len(q.queries) {
		return fault.Inputf("%s judges none of the queries of %s: its first is %s and theirs is %s", q.name, queries, records.Quote(q.queries[0]), records.Quote(split.Items[0].Input.ID))
	}
	if len(unused) > 0 {
		split.warnf("%s: judged queries that %s lacks, and that are left out: %d (%s)", q.name, queries, len(unused), records.Listed(slices.Sorted(maps.Keys(unused))))
	}
	if unjudged := len(split.Items) - (len(q.queries) - len(unused)); unjudged > 0 {
		split.warnf("%s: queries of %s that have no judgment, and take no part in retrieval means: %d", q.name, queries, unjudged)
	}
	split.HasGold = split.HasGold || task == Retrieve
	return nil
}
