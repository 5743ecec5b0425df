package experiments

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

// rowOrigins says where the rows that a method was given come from, so that a run
// file is not asked for the ranking of a row of another split. Splits may number
// their rows alike, so a row is known by its id and its text together.
type rowOrigins map[knownRow]retrievers.Origin

type knownRow struct{ id, text string }

// add notes the rows that were lent to a pass. It comes before any search.
func (o rowOrigins) add(p *pass) {
	own := p.dataset.taughtSplit(p.split)
	for _, rows := range p.lent {
		origin := retrievers.OtherRow
		if rows.split.sameIDs(p.split) {
			origin = retrievers.EvaluatedRow
		} else if own != nil && rows.split.sameIDs(own) {
			origin = retrievers.TrainingRow
		}
		for _, item := range rows.items {
			o[knownRow{item.Input.ID, item.Input.Text}] = origin
			o[knownRow{rows.split.dataset.name + ":" + item.Input.ID, item.Input.Text}] = retrievers.OtherRow // its id in a pool
		}
	}
	for _, item := range p.items {
		delete(o, knownRow{item.Input.ID, item.Input.Text})
	}
}

type retrieverBuilder = func(*settings.Spec) (retrievers.Retriever, error)

// marking returns a builder whose retrievers are told the origin of each query.
func (o rowOrigins) marking(build retrieverBuilder) retrieverBuilder {
	return func(spec *settings.Spec) (retrievers.Retriever, error) {
		retriever, err := build(spec)
		return originMarker{retriever, o}, err
	}
}

type originMarker struct {
	retriever retrievers.Retriever
	origins   rowOrigins
}

func (m originMarker) Search(ctx context.Context, query retrievers.Query) ([]answers.Hit, error) {
	query.Origin = m.origins[knownRow{query.ID, query.Text}]
	return m.retriever.Search(ctx, query)
}
