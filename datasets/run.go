package datasets

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/records"
)

// ReadRun reads a TREC run, a table of query, document and score, or a JSON
// object of the same. It returns each query's ranking, sorted by
// answers.Compare, and warnings. The rank column is ignored, as trec_eval
// ignores it. Ids are as written: see UnescapeID.
func ReadRun(path string) (map[string][]answers.Hit, []string, error) {
	file, err := records.Open(path, path, runLayout())
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	run, err := readRun(file, runFields())
	return run, file.Warnings(), err
}

func runFields() tripleFields { return newTripleFields("the score", "score", "similarity", "sim") }

func runLayout() records.Layout {
	return records.Layout{
		Header: runFields().isHeader,
		Wanted: `"qid", "docno" and "score", nor TREC's lines of query, Q0, document, rank, score and tag`,
		Spaced: runColumns,
		Pairs:  true,
		Headerless: func(first, _ []string) ([]string, bool) {
			return runColumns(first), false
		},
	}
}

// runColumns names TREC's six fields. More may follow them. The rank must be a
// number, or a document id with a space in it would make the rank the score.
func runColumns(fields []string) []string {
	if len(fields) < 6 || !isNumber(fields[3]) || strings.HasPrefix(fields[0], "#") && !isNumber(fields[4]) {
		return nil
	}
	return []string{"query", "Q0", "document", "rank", "score", "tag"}
}

func readRun(file *records.Reader, fields tripleFields) (map[string][]answers.Hit, error) {
	run, lines := map[string][]answers.Hit{}, map[string][]int{}
	for row := range file.Rows() {
		for _, t := range fields.read(file, row) {
			run[t.query] = append(run[t.query], answers.Hit{ID: t.document, Score: t.number})
			lines[t.query] = append(lines[t.query], row.Line)
		}
	}
	// The earliest repeat is reported, whatever the order of the map.
	var repeat struct {
		line, first int
		query, id   string
	}
	seen := map[string]int{}
	for query, hits := range run {
		clear(seen)
		for i, hit := range hits {
			line := lines[query][i]
			if first, ok := seen[hit.ID]; ok && (repeat.line == 0 || line < repeat.line || line == repeat.line && query < repeat.query) {
				repeat.line, repeat.first, repeat.query, repeat.id = line, first, query, hit.ID
			}
			seen[hit.ID] = line
		}
		slices.SortFunc(hits, answers.Compare)
	}
	if repeat.line > 0 {
		file.Failf(repeat.line, "document %s is ranked for query %s on %s %d too: keep one", records.Quote(repeat.id), records.Quote(repeat.query), file.Unit, repeat.first)
	}
	if err := endOfRows(file, len(run)); err != nil {
		return nil, err
	}
	return run, nil
}
