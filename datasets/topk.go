package datasets

import (
	"cmp"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// A TopK is the documents that a first stage found for one claim.
type TopK struct {
	QueryID, Claim string
	Hits           []answers.Hit // sorted by answers.Compare
	Documents      []Document    // in the order of Hits
}

// ReadTopK reads a file like the BM25 top 100 of CheckThat! 2025 task 3: JSON
// records of query_id, claim, and the parallel lists doc_id, scores and docs.
// A place in the lists is a rank. It returns warnings too.
func ReadTopK(path string, options ...PredictionOption) ([]TopK, []string, error) {
	chosen := gatherOptions(options)
	file, err := chosen.open(path, records.Layout{Header: records.Named("docs").In, Wanted: `a column "docs", and is not JSON`})
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var all []TopK
	lines, order := map[string]int{}, &rankOrder{chosen: chosen.order}
	for row := range file.Rows() {
		top := readTopK(row, order)
		if line, repeated := lines[top.QueryID]; repeated {
			row.Repeats(top.QueryID, line)
		}
		all, lines[top.QueryID] = append(all, top), row.Line
	}
	if err := cmp.Or(file.End(len(all)), order.check(file.Name)); err != nil {
		return nil, nil, err
	}
	return all, file.Warnings(), nil
}

func readTopK(row *records.Row, order *rankOrder) TopK {
	top := TopK{
		QueryID: row.ID(row.Need(records.Named("query_id")), "the query_id"),
		Claim:   row.Text(row.Need(records.Named("claim")), "the claim"),
	}
	ids := row.List(row.Need(records.Named("doc_id", "doc_ids")), "doc_id")
	scores := row.List(row.Need(records.Named("scores")), "scores")
	docs := row.List(row.Need(records.Named("docs")), "docs")
	if len(scores) != len(ids) || len(docs) != len(ids) {
		row.Failf("doc_id, scores and docs must be equally long, but have %d, %d and %d elements", len(ids), len(scores), len(docs))
		return top
	}
	texts := map[string]string{}
	for i := range ids {
		id := row.ID(ids[i], "a doc_id")
		if _, repeated := texts[id]; repeated {
			row.Failf("document %s is listed twice: keep one", records.Quote(id))
		}
		texts[id] = row.Text(docs[i], "an element of docs")
		top.Hits = append(top.Hits, answers.Hit{ID: id, Score: row.Float(scores[i], "a score")})
	}
	top.Hits = order.listed(top.Hits)
	for _, hit := range top.Hits {
		top.Documents = append(top.Documents, Document{ID: hit.ID, Text: texts[hit.ID]})
	}
	return top
}
