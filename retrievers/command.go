package retrievers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/settings"
)

func commandDefinition() Definition {
	return Definition{
		Name: "command",
		Help: "a program of your own, which is sent each query and replies with a ranking",
		Keys: append(program.Keys(), program.TrainKey()),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			train, err := program.TrainingRows(spec, env.UnscoredTrain)
			if err != nil {
				return nil, err
			}
			opened, err := env.Programs.Open(spec, "retriever", nil)
			return command{env, opened, train}, err
		},
	}
}

// command has a user's program rank documents. A corpus that queries share is given to it once, as a
// file. A query that has documents of its own brings them along, so that one process serves all pools.
type command struct {
	env     Env
	program *program.Program
	train   *program.Rows
}

type commandQuery struct {
	Text      string              `json:"text"`
	Limit     int                 `json:"limit"`
	Fields    datasets.Fields     `json:"fields,omitempty"`
	Documents []datasets.Document `json:"documents,omitempty"` // if there are any, only these may be ranked
}

func (c command) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	if query.Corpus == nil {
		return nil, noCorpusError()
	}
	shared, body := query.Corpus, commandQuery{Text: query.Text, Limit: query.Limit, Fields: query.Fields}
	if query.Corpus.IsPool() {
		shared = query.Corpus.Whole
	}
	if query.Among != nil || query.Corpus.IsPool() {
		var err error
		body.Documents, err = ownDocuments(ctx, c.env, query)
		if err != nil || len(body.Documents) == 0 {
			return nil, err
		}
	}
	request := program.Request{ID: query.ID, Body: body, Language: query.Language, Corpus: shared, Train: c.train}
	hits, err := program.Ask(ctx, c.program, request, func(line []byte) ([]answers.Hit, error) {
		var reply struct {
			Ranking json.RawMessage `json:"ranking"`
		}
		if err := program.Decode(line, &reply); err != nil {
			return nil, err
		}
		if reply.Ranking == nil {
			return nil, errors.New(`it has neither "ranking" nor "error"`)
		}
		hits, err := program.Ranking(reply.Ranking)
		if err != nil {
			return nil, err
		}
		hits = query.Corpus.MergeCopies(hits)
		return hits, c.checkIDs(ctx, hits, query.Corpus, body.Documents)
	})
	return hits[:min(query.Limit, len(hits))], err
}

// ownDocuments returns a query's candidates, or else all of its pool.
func ownDocuments(ctx context.Context, env Env, query Query) ([]datasets.Document, error) {
	if query.Among != nil {
		return documentsAmong(ctx, env, query)
	}
	var pool []datasets.Document
	for document, err := range query.Corpus.Documents {
		if err != nil {
			return nil, err
		}
		pool = append(pool, document)
	}
	return pool, nil
}

// checkIDs refuses a hit that was not to be ranked. It is not just left out, since it may have pushed another past the limit.
func (c command) checkIDs(ctx context.Context, hits []answers.Hit, corpus *datasets.Corpus, own []datasets.Document) error {
	if own != nil {
		allowed := textMap{}
		allowed.add(own)
		if others := allowed.lacking(idsOf(hits)); len(others) > 0 {
			return fmt.Errorf(`it ranks %q, which is not among the request's "documents": rank only those`, others[0])
		}
		return nil
	}
	_, absent, err := lookUp(ctx, c.env, corpus, idsOf(hits))
	if len(absent) > 0 {
		return fmt.Errorf("it ranks %q, which is no id of %s", absent[0], corpus.Name)
	}
	return err
}
