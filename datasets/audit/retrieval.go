package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/stages"
)

func judged(item datasets.Item) bool { return len(item.Gold.Relevance) > 0 }

func relevantIDs(item datasets.Item) []string {
	ids := slices.Sorted(maps.Keys(item.Gold.Relevance))
	return slices.DeleteFunc(ids, func(id string) bool { return item.Gold.Relevance[id] < 1 })
}

// pools returns the distinct corpora that the items are searched in, in order.
func pools(items []datasets.Item) []*datasets.Corpus {
	var corpora []*datasets.Corpus
	seen := map[stages.Key]bool{}
	for _, item := range items {
		if corpus := item.Input.Corpus; corpus != nil && !seen[corpus.Key] {
			seen[corpus.Key], corpora = true, append(corpora, corpus)
		}
	}
	return corpora
}

// scan passes each document of a corpus to visit.
func scan(ctx context.Context, corpus *datasets.Corpus, visit func(datasets.Document)) error {
	for document, err := range corpus.Documents {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		visit(document)
	}
	return nil
}

// A place is a document of one pool.
type place struct {
	pool stages.Key
	id   string
}

func (r *Report) addRetrieval(ctx context.Context, items []datasets.Item, cutoffs []int) error {
	present := map[place]bool{}           // of the relevant documents alone
	namesakes := map[place]*fingerprint{} // of the documents that have a query's id
	for _, item := range items {
		if pool := item.Input.Corpus; pool != nil {
			namesakes[place{pool.Key, item.Input.ID}] = nil
			for _, id := range relevantIDs(item) {
				present[place{pool.Key, id}] = false
			}
		}
	}
	empty, repeated := Finding{Check: EmptyDocument}, Finding{Check: RepeatedDocument}
	duplicates := Finding{Check: DuplicateDocument}
	for _, pool := range pools(items) {
		texts, originals := newTextSet(), datasets.Originals{}
		err := scan(ctx, pool, func(d datasets.Document) {
			if _, wanted := present[place{pool.Key, d.ID}]; wanted {
				present[place{pool.Key, d.ID}] = true
			}
			nothing, text := saysNothing(d.Text), fingerprintOf(d.Text)
			if _, wanted := namesakes[place{pool.Key, d.ID}]; wanted {
				namesakes[place{pool.Key, d.ID}] = new(text)
			}
			exact, loose := texts.add(text)
			empty.note(d.ID, d.Text, nothing)
			repeated.consider(d.ID, d.Text, exact && !nothing, loose && !nothing)
			_, isCopy := originals.Add(d)
			duplicates.note(d.ID, d.Text, isCopy)
		})
		if err != nil {
			return err
		}
	}
	r.Findings = append(r.Findings, applied(empty, repeated, queriesInCorpus(items, namesakes))...)
	if duplicates.Count > 0 {
		r.Findings = append(r.Findings, duplicates)
	}
	if slices.ContainsFunc(items, judged) {
		r.addJudgments(items, present, cutoffs)
	}
	return nil
}

func queriesInCorpus(items []datasets.Item, namesakes map[place]*fingerprint) Finding {
	found := Finding{Check: QueryInCorpus}
	for _, item := range items {
		if pool := item.Input.Corpus; pool != nil {
			query, document := fingerprintOf(item.Input.Text), namesakes[place{pool.Key, item.Input.ID}]
			exact, loose := document != nil && document.exact == query.exact, document != nil && document.loose == query.loose
			found.consider(item.Input.ID, item.Input.Text, exact, loose)
		}
	}
	return found
}

// addJudgments adds the findings on judgments, and the ceilings on recall. At best, the first k ranks hold
// only relevant documents that are in the query's pool. Without a pool, every document can be reached.
func (r *Report) addJudgments(items []datasets.Item, present map[place]bool, cutoffs []int) {
	unjudged, unreachable := Finding{Check: UnjudgedQuery}, Finding{Check: UnreachableRelevant}
	sums := make([]float64, len(cutoffs))
	for _, item := range items {
		unjudged.note(item.Input.ID, item.Input.Text, !judged(item))
		ids := relevantIDs(item)
		reachable := len(ids)
		for _, id := range ids {
			if pool := item.Input.Corpus; pool != nil {
				found := present[place{pool.Key, id}]
				unreachable.note(id, "", !found)
				if !found {
					reachable--
				}
			}
		}
		for i, k := range cutoffs {
			sums[i] += float64(min(k, reachable)) / float64(max(1, len(ids)))
		}
	}
	r.Findings = append(r.Findings, applied(unjudged, unreachable)...)
	n := unjudged.Of - unjudged.Count
	for i, k := range cutoffs {
		r.Ceilings = append(r.Ceilings, Ceiling{K: k, Value: sums[i] / float64(n), N: n})
	}
}
