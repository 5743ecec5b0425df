package predictions

import (
	"slices"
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
	rankings, err := readRun(file, options)
	if err != nil {
		return nil, file.Warnings(), err
	}
	run := make(map[string][]answers.Hit, len(rankings))
	for query, ranking := range rankings {
		if run[query], err = ranking.hits(); err != nil {
			return nil, nil, err
		}
	}
	return run, file.Warnings(), nil
}

// A ranking makes a new list of one query's hits, sorted by answers.Compare. The nil ranking has none.
type ranking func() ([]answers.Hit, error)

func rankingOf(hits []answers.Hit) ranking {
	if hits == nil {
		return nil
	}
	return func() ([]answers.Hit, error) { return slices.Clone(hits), nil }
}

func (r ranking) hits() ([]answers.Hit, error) {
	if r == nil {
		return nil, nil
	}
	return r()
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

var trecNames = []string{"query", "Q0", "document", "rank", "score", "tag"}

// runColumns names TREC's six fields, which more may follow, or MS MARCO's. The rank must be a
// number, or a document id with a space in it would make the rank the score.
func runColumns(fields []string) []string {
	if len(fields) < 6 {
		return marcoColumns(fields)
	}
	if !records.IsNumber(fields[3]) || strings.HasPrefix(fields[0], "#") && !records.IsNumber(fields[4]) {
		return nil
	}
	return trecNames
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

func readRun(file *records.Reader, options Options) (map[string]ranking, error) {
	if hasLists(file, options) {
		return readLists(file, options)
	}
	ranksAssumed := hasOneNumber(file) && options.Order == ""
	if ranksAssumed {
		options.Order = byRank
	}
	fields := runFields()
	ordering, err := orderingColumn(file, options)
	if err != nil {
		return nil, err
	}
	fields.Number = ordering
	if options.Order == byRank {
		fields.What = "the rank"
	}
	store := newHitStore(heldBytes)
	if err := gatherHits(file, fields, options.Order == byRank, store); err != nil {
		return nil, err
	}
	if err := checkRun(file, store, options.Order, ranksAssumed); err != nil {
		return nil, err
	}
	run, order := make(map[string]ranking, len(store.queries)), rankOrder{chosen: options.Order}
	for query := range store.queries {
		run[query] = func() (hits []answers.Hit, err error) {
			err = store.read(query, func(l listing) { hits = order.sorted(l.hits, l.ranks) })
			return hits, err
		}
	}
	return run, nil
}
