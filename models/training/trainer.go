package training

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// Options are the settings that a run's trainings share.
type Options struct {
	Stages string // the folder of the graph's stored stages
	Jobs   string // the folder of locks and of hosted jobs' ids, which nothing prunes

	// Budgeted says that the run may spend only so much, which rules out a hosted job.
	Budgeted bool

	// Progress, if set, is told how each training goes, possibly by several at once.
	Progress func(message string)
}

// A Trainer derives the models of one run.
type Trainer struct {
	graph     *stages.Graph
	hub       *models.Hub
	providers []models.Provider
	options   Options

	localTurn chan struct{} // holds a token while a model is trained or evaluated here
	serial    atomic.Int64
	fresh     sync.Map // the keys of the hosted models whose jobs ended in this run
}

// NewTrainer returns a Trainer. The hub should have the providers of Guard.
func NewTrainer(graph *stages.Graph, hub *models.Hub, providers []models.Provider, options Options) *Trainer {
	return &Trainer{graph: graph, hub: hub, providers: providers, options: options, localTurn: make(chan struct{}, 1)}
}

var errNoExamples = errors.New("it is derived by training, but is named where nothing can teach it, " +
	"such as a tagger: " +
	"train it through a method that predicts with it, and name the resulting folder or id in a plain [models] table")

// Guard returns providers that refuse a derived model, which a hub would
// otherwise take for its untrained base.
func Guard(providers []models.Provider) []models.Provider {
	guarded := slices.Clone(providers)
	for i, provider := range providers {
		guarded[i].Open = func(spec *settings.Spec) (endpoint.Endpoint, error) {
			if IsDerived(spec) {
				return endpoint.Endpoint{}, errNoExamples
			}
			return provider.Open(spec)
		}
	}
	return guarded
}

// A Derived is a fine-tuned model or a soup, as one method of one cell uses it.
type Derived struct {
	name    string
	root    step
	tunings []*tuningStep // all that it is made of
	handle  Handle
}

// A step is a fine-tuning or a soup, before its examples are known.
type step interface {
	// resolve makes the examples, and from them the step's key. It trains nothing.
	resolve(ctx context.Context) (*product, error)
}

// Derive checks a derived model's spec and loads its rows. It calls no model.
func (t *Trainer) Derive(spec *settings.Spec, objective Objective, source Source) (*Derived, error) {
	if !objective.HasExamples() {
		return nil, fmt.Errorf("model %q: %w", spec.Name, errNoExamples)
	}
	c := &derivation{Trainer: t, objective: objective, source: source}
	root, err := c.step(spec)
	if err != nil {
		return nil, err
	}
	served, err := t.plain(spec)
	if err != nil {
		return nil, err
	}
	d := &Derived{name: spec.Name, root: root, tunings: c.tunings}
	d.handle = once(t, func(ctx context.Context) (*models.Model, error) {
		p, err := root.resolve(ctx)
		if err != nil {
			return nil, err
		}
		return served.Derive(spec.Name, p.identity(), p.serve)
	})
	if joint := objective.Retriever; joint != nil {
		joint.trained = once(t, func(ctx context.Context) (*models.Model, error) {
			p, err := root.resolve(ctx)
			if err != nil {
				return nil, err
			}
			return joint.within(p)
		})
	}
	return d, nil
}

// once makes work a stage that nothing else shares.
func once[T any](t *Trainer, work func(context.Context) (T, error)) func(context.Context) (T, error) {
	key := stages.NewKey("derivation", t.serial.Add(1))
	return func(ctx context.Context) (T, error) { return stages.Get(ctx, t.graph, key, work) }
}

// A derivation holds what the steps of one Derived share.
type derivation struct {
	*Trainer
	objective Objective
	source    Source
	tunings   []*tuningStep
}

func (d *derivation) step(spec *settings.Spec) (step, error) {
	if IsTuned(spec) {
		return d.newTuningStep(spec, nil)
	}
	if d.objective.trainsMoreThanTheModel() {
		return nil, fmt.Errorf("model %q: a soup can't average a graph branch or a retriever: name one of its members", spec.Name)
	}
	return d.newSoupStep(spec)
}

func (t *Trainer) provider(spec *settings.Spec) models.Provider {
	return t.providers[slices.IndexFunc(t.providers, func(p models.Provider) bool { return p.Name == spec.Type })]
}

// plain returns the model that a derived spec describes but for its weights.
func (t *Trainer) plain(spec *settings.Spec) (*models.Model, error) {
	plain, err := part(spec, "", t.provider(spec).AllKeys(), nil)
	if err != nil {
		return nil, err
	}
	return t.hub.Model(plain)
}

// CheckKey is the hub's CheckKey, for a model that may be derived.
func (t *Trainer) CheckKey(spec *settings.Spec) error {
	plain, err := part(spec, "", t.provider(spec).AllKeys(), nil)
	if err != nil {
		return err
	}
	return t.hub.CheckKey(plain)
}

// Name returns the name of the model's table.
func (d *Derived) Name() string { return d.name }

// Model is the model's Handle.
func (d *Derived) Model(ctx context.Context) (*models.Model, error) { return d.handle(ctx) }

// Train makes the model now, unless the cache has it. Otherwise the first call that misses the cache makes it.
func (d *Derived) Train(ctx context.Context) error {
	p, err := d.root.resolve(ctx)
	if err != nil {
		return err
	}
	_, err = p.serve(ctx)
	return err
}

// Records describes the models that this one is made from, and then itself.
// What came of a training is there if the cache holds it. Nothing is trained.
func (d *Derived) Records(ctx context.Context) ([]results.DerivedModel, error) {
	p, err := d.root.resolve(ctx)
	if err != nil {
		return nil, err
	}
	return p.records(false), nil
}

// Pending describes what would be trained or mixed at the model's first cache
// miss, in that order.
func (d *Derived) Pending(ctx context.Context) ([]results.DerivedModel, error) {
	p, err := d.root.resolve(ctx)
	if models.StatusOf(err) == models.NotCached { // the examples await replies, so they have no keys yet
		var pending []results.DerivedModel
		for _, t := range d.tunings {
			pending = append(pending, t.outline())
		}
		return pending, nil
	}
	if err != nil {
		return nil, err
	}
	return p.records(true), nil
}

// An ExampleSet is the examples of one fine-tuning.
type ExampleSet struct {
	Model      string // the name of its table
	Datasets   []string
	Train, Dev []models.Example
}

// ExampleSets returns the examples of each fine-tuning behind the model.
func (d *Derived) ExampleSets(ctx context.Context) ([]ExampleSet, error) {
	var all []ExampleSet
	for _, t := range d.tunings {
		job, err := t.examples(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, ExampleSet{t.spec.Name, t.rows.Datasets, job.Train, job.Dev})
	}
	return all, nil
}
