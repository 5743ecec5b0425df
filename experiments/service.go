package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/trace"
)

// spareStages is how many stages a Service keeps of those made for single
// inputs, such as the index of an article.
const spareStages = 64

// A Service is an experiment's systems, open for inputs that no dataset holds.
// Its memory does not grow with the number of inputs.
type Service struct {
	Systems  []System
	Warnings []string // about the models and the systems; nothing is scored, so none is about the data

	close func() error
}

// A System is the method of one cell, as built for the cell's dataset.
type System struct {
	Name              string // the cell's label, after its dataset if there are several
	Dataset, Language string
	Labels            []string

	Summarizes bool // it writes a justification of its own
	Verifies   bool // it gives a label, and not by guessing
	Selects    bool // it may pass over some of a document, or all of it
	Searches   bool // it has a corpus, so a claim needs no documents
	Reads      bool // it can work from documents that come with a claim

	// Predict returns what a run would record for the input, but for scores.
	// Its error is one that would end a run. It is safe for concurrent use.
	Predict func(ctx context.Context, text string, documents []datasets.Document) (results.Item, error)
}

// Open builds the chosen cells' methods. It tries each on the first item of its
// split, so that indexes are built and models trained before it returns.
// Cancelling ctx gives that up; afterwards only Close ends the Service.
func (e *Experiment) Open(ctx context.Context, options RunOptions) (*Service, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	options.Models.Lasting = true
	w := e.newWorkspace(life, options)
	w.shared.Stop()
	s := &Service{close: func() error {
		defer end()
		return w.close()
	}}

	passes, err := e.newRun(options).check(life, w)
	if err == nil {
		passes, err = e.complete(w, passes)
	}
	if err == nil {
		s.Warnings = slices.Clone(w.env.Models.Warnings())
		err = e.openSystems(life, s, passes)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	w.env.Stages.Settle(spareStages)
	return s, nil
}

// Close stops the work in flight and releases the models.
func (s *Service) Close() error { return s.close() }

func (s *Service) warn(format string, args ...any) {
	s.Warnings = lists.AppendNew(s.Warnings, fmt.Sprintf(format, args...))
}

// openSystems adds each cell once, on the first of its dataset's splits.
func (e *Experiment) openSystems(ctx context.Context, s *Service, passes []*pass) error {
	several := slices.ContainsFunc(passes, func(p *pass) bool { return p.dataset != passes[0].dataset })
	for _, p := range passes {
		for _, cell := range p.cells {
			system := e.system(p, cell)
			if several {
				system.Name = cell.Dataset + ": " + system.Name
			}
			if slices.ContainsFunc(s.Systems, func(other System) bool { return other.Name == system.Name }) {
				continue
			}
			if len(p.runFiles) > 0 {
				s.warn("system %q is left out: it reads its rankings from a file, which has none for a new claim", system.Name)
				continue
			}
			if p.folds != nil {
				s.warn("dataset %q is cross-validated: what is served has learnt from all but its first fold", cell.Dataset)
			}
			first := p.items[0].Input
			if system.Searches {
				first.Evidence = nil
			}
			trial, err := system.Predict(ctx, first.Text, first.Evidence)
			if err = cmp.Or(context.Cause(ctx), err); err != nil {
				return fmt.Errorf("system %q: %w", system.Name, err)
			} else if trial.Error != "" {
				s.warn("system %q failed on item %s of its dataset: %s", system.Name, first.ID, trial.Error)
			}
			s.Systems = append(s.Systems, system)
		}
	}
	return nil
}

func (e *Experiment) system(p *pass, cell results.Cell) System {
	kinds := tasks.MetricKinds(e.task)
	if p.method.Predicts != nil {
		kinds = p.method.Predicts(p.spec)
	}
	s := System{
		Name: cell.Label(), Dataset: cell.Dataset, Language: cell.Language, Labels: p.labels,
		// The method "human" hands back the text that it was given.
		Summarizes: slices.Contains(kinds, metrics.Text) && p.spec.Type != "human",
		Verifies:   slices.Contains(kinds, metrics.Label) && !e.isTrivial(p.variant),
	}
	has := map[string]bool{}
	for key := range p.spec.Walk() {
		has[key.Name] = true
	}
	s.Selects, s.Reads = has["evidence"] || has["passage_words"] && has["evidence_k"], !has["evidence_corpus"]
	corpus := p.items[0].Input.Corpus
	if corpus != nil && corpus.Whole != nil { // a new claim has no pool of its own
		corpus = corpus.Whole
	}
	s.Searches = has["evidence"] && (corpus != nil || !s.Reads)

	method, labels := p.runner, p.labels
	s.Predict = func(ctx context.Context, text string, documents []datasets.Document) (results.Item, error) {
		// Without an id, the input is taken for no dataset's item, and is not remembered.
		a := attempt{item: datasets.Item{Input: datasets.Input{Text: text, Language: cell.Language, Evidence: documents}}}
		if len(documents) == 0 {
			a.item.Input.Corpus = corpus
		}
		ctx, a.trace = trace.Start(ctx)
		if a.outputs, a.failure = method.Predict(ctx, a.item.Input); fault.EndsRun(a.failure) {
			return results.Item{}, a.failure
		}
		a.steps = a.trace.Calls
		return a.record(cell.Output, labels), nil
	}
	return s
}
