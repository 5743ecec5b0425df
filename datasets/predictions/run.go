package predictions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/internal/trec"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// ReadRun reads a TREC or MS MARCO run, a table of query, document and score, a JSON
// object of the same, or a list of documents for each query. It returns each query's ranking, sorted by
// answers.Compare, and warnings. The scores decide the order, as in trec_eval,
// unless Options.Order says otherwise. Ids are as written: see records.UnescapeID.
func ReadRun(path string, options Options) (map[string][]answers.Hit, []string, error) {
	file, err := options.open(path, runLayout(options))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	run, err := readRun(file, options)
	return run, file.Warnings(), err
}

func runFields() trec.Fields { return trec.NewFields("the score", "score", "similarity", "sim") }

func rankField() records.Field { return records.Named("rank", "position", "pos", "place") }

func runLayout(options Options) records.Layout {
	const wanted = `"qid", "docno" and "score", or with "qid" and "ranking", ` +
		`nor TREC's lines of query, Q0, document, rank, score and tag, nor MS MARCO's of query, document and rank`
	fields, lists := runFields(), listField(options)
	layout := fields.Layout(wanted, runColumns)
	layout.Header = func(names []string) bool {
		return fields.IsHeader(names) || len(names) > 1 && lists.In(names) && !slices.ContainsFunc(names, records.IsNumber)
	}
	return layout
}

// runColumns names TREC's six fields, which more may follow, or MS MARCO's. The rank must be a
// number, or a document id with a space in it would make the rank the score.
func runColumns(fields []string) []string {
	if len(fields) < 6 {
		return marcoColumns(fields)
	}
	if !records.IsNumber(fields[3]) || strings.HasPrefix(fields[0], "#") && !records.IsNumber(fields[4]) {
		return nil
	}
	return []string{"query", "Q0", "document", "rank", "score", "tag"}
}

// orderingColumn returns the column that orders the run's documents.
func orderingColumn(file *records.Reader, options Options) (records.Field, error) {
	scores, ranks := runFields().Number, rankField()
	if options.Column != "" {
		scores = records.Named(options.Column)
	}
	first := file.Peek()
	ranked := first != nil && ranks.In(first.Folded)
	switch {
	case first == nil:
	case hasOneNumber(file): // Options.Order says which it is
		return ranks, nil
	case options.Order == byRank && !ranked:
		return ranks, fault.Inputf("%s has no column %v to order by", file.Name, ranks)
	case options.Order == byRank:
		return ranks, nil
	case ranks.Has(records.Fold(options.Column)):
		return ranks, fault.Inputf("%s: %s names the scores, of which the highest is best, "+
			`so ranks would reverse each ranking: give --order rank (order = "rank")`, file.Name, columnOption)
	case ranked && !scores.In(first.Folded):
		return ranks, fault.Inputf(`%s has no column %v: to order by rank, give --order rank (in a config, order = "rank")`, file.Name, scores)
	case !ranked && options.Order == "" && strings.Contains(records.Fold(options.Column), "distance"):
		return ranks, fault.Inputf("%s: the highest score is best, so distances would reverse each ranking: "+
			"negate them, or add a column %v and give --order rank", file.Name, ranks)
	}
	return scores, nil
}

func readRun(file *records.Reader, options Options) (map[string][]answers.Hit, error) {
	if hasLists(file, options) {
		return readLists(file, options)
	}
	ranksAssumed := hasOneNumber(file) && options.Order == ""
	if ranksAssumed {
		options.Order = byRank
	}
	fields, ranks := runFields(), rankField()
	ordering, err := orderingColumn(file, options)
	if err != nil {
		return nil, err
	}
	fields.Number = ordering
	if options.Order == byRank {
		fields.What = "the rank"
	}
	ranked, lines := map[string][]rankedHit{}, map[string][]int{}
	isQrels := file.Headerless && len(file.Header) == 4 // their lines would pass for MS MARCO's, with 0 for every document
	for row := range file.Rows() {
		for _, t := range fields.Read(file, row) {
			isQrels = isQrels && t.Document == "0"
			hit := rankedHit{answers.Hit{ID: t.Document, Score: t.Number}, t.Number}
			if options.Order != byRank {
				hit.rank, _ = strconv.ParseFloat(strings.TrimSpace(row.Get(ranks).Text), 64) // without ranks, all tie at 0
			}
			ranked[t.Query], lines[t.Query] = append(ranked[t.Query], hit), append(lines[t.Query], row.Line)
		}
	}
	if isQrels && file.Err() == nil {
		return nil, fault.Inputf("%s has lines of query, 0, document and relevance, so it holds qrels and not a run", file.Name)
	}
	refuseRepeatedHits(file, ranked, lines)
	if ranksAssumed {
		refuseFalseRanks(file, ranked, lines)
	}
	if err := file.End(len(ranked)); err != nil {
		return nil, err
	}
	run, order := make(map[string][]answers.Hit, len(ranked)), rankOrder{chosen: options.Order}
	for query, hits := range ranked {
		order.watch(hits)
		run[query] = order.sorted(hits)
		delete(ranked, query) // so that a large run is not held twice
	}
	if err := order.check(file.Name); err != nil {
		return nil, err
	}
	return run, nil
}

// refuseRepeatedHits reports the earliest repeat, whatever the order of the map.
func refuseRepeatedHits(file *records.Reader, run map[string][]rankedHit, lines map[string][]int) {
	var repeat struct {
		line, first int
		query, id   string
	}
	seen := map[string]int{}
	for query, hits := range run {
		clear(seen)
		for i, hit := range hits {
			line := lines[query][i]
			first, repeated := seen[hit.ID]
			if repeated && (repeat.line == 0 || line < repeat.line || line == repeat.line && query < repeat.query) {
				repeat.line, repeat.first, repeat.query, repeat.id = line, first, query, hit.ID
			}
			seen[hit.ID] = line
		}
	}
	if repeat.line > 0 {
		file.Failf(repeat.line, "document %s is ranked for query %s on %s %d too: keep one",
			records.Quote(repeat.id), records.Quote(repeat.query), file.Unit, repeat.first)
	}
}
