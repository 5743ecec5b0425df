package retrievers

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// queriesAtOnce is how many training queries are searched at a time.
const queriesAtOnce = 64

// A tuner gives a retriever its weights, which it fits once to the training queries.
// E is what the fitting needs to know of one query.
type tuner[E any] struct {
	env    Env
	key    stages.Key
	method string
	judged []Judged

	// example searches for one training query. It reports false if there is nothing to learn from it.
	example func(ctx context.Context, judged Judged) (E, bool, error)

	// fit is given one example or more.
	fit func(ctx context.Context, examples []E) (tuned, error)
}

// tuned is the outcome of a fitting.
type tuned struct {
	weights []float64
	note    string // says them in words
	warning string
}

func newTuner[E any](env Env, spec *settings.Spec) (*tuner[E], error) {
	judged, err := env.JudgedQueries()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.Type, err)
	}
	parts := []any{spec.Digest(), memberNames(spec)}
	for _, w := range env.wrappings {
		parts = append(parts, w.key)
	}
	for _, j := range judged {
		var corpus stages.Key
		if j.Query.Corpus != nil {
			corpus = j.Query.Corpus.Key
		}
		parts = append(parts, j.Query.ID, j.Query.Text, j.Query.Language, j.Query.Fields, corpus, j.Relevance)
	}
	t := &tuner[E]{env: env, key: stages.NewKey("tuned weights", parts...), method: spec.Type, judged: judged}
	*env.tunings = append(*env.tunings, t.weights)
	return t, nil
}

// weights returns the fitted weights, and notes them in the item's record.
func (t *tuner[E]) weights(ctx context.Context) ([]float64, error) {
	result, err := stages.Get(ctx, t.env.Stages, t.key, t.tune)
	if err != nil {
		return nil, err
	}
	trace.Note(ctx, trace.Tuned, result.note)
	if result.warning != "" {
		trace.Warn(ctx, result.warning)
	}
	return result.weights, nil
}

// tune leaves out a query for which a model's last word is of no use. Any other failure
// is that of the whole fitting, so that the weights never depend on an outage.
func (t *tuner[E]) tune(ctx context.Context) (tuned, error) {
	type outcome struct {
		example  E
		useful   bool
		searched string // the corpus, if it is not the dataset's own
		calls    []trace.Call
		err      error
	}
	var examples []E
	var gravest error
	var calls []trace.Call
	failed, searched := 0, ""
	err := program.Work(ctx, queriesAtOnce, inorder.Batch[outcome]{
		Items: len(t.judged),
		Work: func(ctx context.Context, i int) (o outcome, _ error) {
			ctx, record := trace.Start(ctx)
			judged := t.judged[i]
			judged.Query, o.err = passThrough(ctx, t.env.withOrigin(judged.Query), t.env.wrappings)
			if o.err == nil {
				o.example, o.useful, o.err = t.example(ctx, judged)
			}
			if corpus := judged.Query.Corpus; corpus != nil && corpus != t.judged[i].Query.Corpus && !corpus.IsPool() {
				o.searched = " in " + corpus.Name
			}
			if fault.EndsRun(o.err) {
				return o, fmt.Errorf("%s, training query %q: %w", t.method, t.judged[i].Query.ID, o.err)
			}
			o.calls = record.Calls
			for c := range o.calls { // only their counts are kept
				o.calls[c].Messages = nil
			}
			return o, nil
		},
		Keep: func(_ int, o outcome) error {
			calls, searched = append(calls, o.calls...), cmp.Or(searched, o.searched)
			if o.err != nil {
				gravest = models.Gravest(gravest, o.err)
				failed++
			} else if o.useful {
				examples = append(examples, o.example)
			}
			return nil
		},
	})
	trace.AddCalls(ctx, calls...)
	if gravest != nil {
		gravest = fmt.Errorf("%s, %d of %d training queries: %w", t.method, failed, len(t.judged), gravest)
	}
	switch {
	case err != nil:
		return tuned{}, err
	case models.StatusOf(gravest) == models.NotCached:
		return tuned{}, &UntunedError{gravest, len(t.judged), calls}
	case gravest != nil && (len(examples) == 0 || !models.StatusOf(gravest).Final()):
		return tuned{}, gravest
	case len(examples) == 0:
		return tuned{}, fault.Inputf("%s has nothing to learn from: its retrievers find a relevant document for none of the %d training "+
			"queries, such as %q. Do the train split's qrels name documents of this corpus?", t.method, len(t.judged), t.judged[0].Query.ID)
	}
	result, err := t.fit(ctx, examples)
	result.note = fmt.Sprintf("%s%s, from %d of %d training queries: %s", t.method, searched, len(examples), len(t.judged), result.note)
	if failed > 0 {
		result.warning = fmt.Sprintf("%s learnt without %d training queries, whose searches failed", t.method, failed)
	}
	return result, err
}

// tunings are the weights methods of some tuners.
type tunings []func(ctx context.Context) ([]float64, error)

// withTunings asks for the weights of a retriever's tuned parts even if a missing
// reply keeps a search from reaching them, so that a plan counts their calls.
type withTunings struct {
	Retriever
	tunings tunings
}

func (w withTunings) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	hits, err := w.Retriever.Search(ctx, query)
	if models.StatusOf(err) != models.NotCached {
		return hits, err
	}
	for _, weights := range w.tunings {
		_, ofTuning := weights(ctx)
		err = models.Gravest(ofTuning, err)
	}
	return nil, err
}

// An UntunedError says that the cache lacks replies which a retriever needs for its training queries.
type UntunedError struct {
	error
	Queries int          // how many training queries there are
	Calls   []trace.Call // those that their searches made, or tried to make
}

func (e *UntunedError) Unwrap() error { return e.error }

// memberNames returns what the config calls each retriever of the key "of". One that shares its name gets its place added.
func memberNames(spec *settings.Spec) []string {
	var names []string
	count := map[string]int{}
	for _, of := range spec.Specs("of") {
		name := cmp.Or(of.Name, of.Type)
		names = append(names, name)
		count[name]++
	}
	for i, name := range names {
		if count[name] > 1 {
			names[i] = fmt.Sprintf("%s (of.%d)", name, i+1)
		}
	}
	return names
}

// wordWeights pairs names with their weights, as in "bm25 0.3, dense 0.7".
func wordWeights(names []string, weights []float64) string {
	pairs := make([]string, len(names))
	for i, name := range names {
		pairs[i] = fmt.Sprintf("%s %.3g", name, weights[i])
	}
	return strings.Join(pairs, ", ")
}
