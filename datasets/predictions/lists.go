package predictions

import (
	"cmp"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// listField returns the column in which a run may have each query's whole ranking.
func listField(options Options) records.Field {
	if options.Column != "" {
		return records.Named(options.Column)
	}
	return records.Named("preds", "ranking", "doc_ids", "docnos", "retrieved", "top_k", "predictions", "prediction", "pred")
}

// hasLists reports whether a run has one row for each query, with a list of documents.
func hasLists(file *records.Reader, options Options) bool {
	first := file.Peek()
	switch {
	case first == nil:
		return false
	case file.Pairs:
		return first.Values[1].Kind == records.List
	}
	v := first.Get(listField(options))
	mayBeList := v.Kind != records.Missing && (records.IsNoValue(v.Text) || !records.IsNumber(v.Text)) // a number may be a score
	return v.Kind == records.List || mayBeList && !runFields().Document.In(first.Folded)
}

// readLists reads a run for which hasLists holds. A place in a list is a rank.
func readLists(file *records.Reader, options Options) (map[string]ranking, error) {
	queries, lists := records.Named(records.IDName), records.Named(records.ValueName)
	if !file.Pairs {
		lists = listField(options)
		queries = queryColumn(file.Peek(), lists)
	}
	run, lines, order := map[string]ranking{}, map[string]int{}, &rankOrder{chosen: options.Order}
	idField, scoreField := records.Named("id").Or(runFields().Document), runFields().Number
	for row := range file.Rows() {
		query := row.ID(row.Need(queries), "the query id")
		if line, repeated := lines[query]; repeated {
			row.Repeats(query, line)
		}
		var hits []answers.Hit
		seen := map[string]bool{}
		for rank, v := range row.ListInCell(row.Get(lists), "the ranking") {
			hit := answers.Hit{Score: scoreOfPlace(rank)}
			if v.Kind == records.Object {
				document := row.Within(v, "a document")
				v, hit.Score = document.Need(idField), document.Float(document.Need(scoreField), "the score")
			}
			hit.ID = row.ID(v, "a document id")
			if seen[hit.ID] {
				row.Failf("document %s is listed twice: keep one", records.Quote(hit.ID))
			}
			seen[hit.ID], hits = true, append(hits, hit)
		}
		run[query], lines[query] = rankingOf(order.listed(hits)), row.Line
	}
	return run, cmp.Or(file.End(len(run)), order.check(file.Name))
}

// scoreOfPlace gives a document that has only a place in a list, from 0, a score that keeps it there.
func scoreOfPlace(place int) float64 { return 1 / float64(place+1) }

// queryColumn returns the column with a usual name for a query's id, or else the only one beside the lists.
func queryColumn(first *records.Row, lists records.Field) records.Field {
	usual := records.Named("query_id", "qid", "post_id", "claim_id", "id").Or(runFields().Query)
	others := slices.DeleteFunc(slices.Clone(first.Folded), lists.Or(frameIndex()).Has)
	if len(others) == 1 {
		return usual.Or(records.Named(others...))
	}
	return usual
}
