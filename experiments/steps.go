package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/settings"
)

// A dataStep is one entry of a dataset's "prepare".
type dataStep struct {
	method   preparation.Definition
	spec     *settings.Spec
	language string   // of the dataset that declares it
	splits   []string // those that it applies to; nil for all
}

// readSteps adds the steps of a table's "prepare" to those that d has inherited.
func (e *Experiment) readSteps(d *dataset, value any, splits []string) error {
	if value == nil {
		return nil
	}
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for i, entry := range list {
		step, err := e.readStep(entry, splits)
		if err != nil {
			return fmt.Errorf(`key "prepare": step %d: %w`, i+1, err)
		}
		step.language = d.language
		d.steps = append(slices.Clip(d.steps), step)
	}
	return nil
}

func (e *Experiment) readStep(entry any, splits []string) (*dataStep, error) {
	if name, ok := entry.(string); ok {
		entry = grid.Table{"method": name}
	}
	table, ok := entry.(grid.Table)
	if !ok {
		return nil, errors.New(`want a table, as in { method = "tidy" }`)
	}
	method, table, err := choose("method", table, e.registry.Steps, func(d preparation.Definition) string { return d.Name })
	if err != nil {
		return nil, err
	}
	step := &dataStep{method: method}
	if step.splits, err = takeSplits(table, splits); err != nil {
		return nil, err
	}
	keys := append(slices.Clip(method.Keys), settings.Key{Name: "splits"}) // so that a misspelt one is recognised
	step.spec, err = (&linker{Experiment: e}).decode(method.Name, keys, table)
	return step, err
}

// stepsFor returns those of a dataset's steps that apply to a split, and words
// what they do to it.
func stepsFor(split string, steps []*dataStep) (applied []*dataStep, prepared string) {
	var words []string
	for _, step := range steps {
		if step.splits == nil || slices.Contains(step.splits, split) {
			applied, words = append(applied, step), lists.AppendNew(words, step.method.Result)
		}
	}
	return applied, strings.Join(words, ", ")
}

// modelsOfSteps returns the models that some steps name.
func modelsOfSteps(steps []*dataStep) []*settings.Spec {
	var specs []*settings.Spec
	for _, step := range steps {
		specs = append(specs, modelsOf(step.spec)...)
	}
	return specs
}

// preparationModels returns the models that preparing a job's data may call.
func (e *Experiment) preparationModels(j *job) []*settings.Spec {
	var specs []*settings.Spec
	for _, s := range e.readBy(j) {
		specs = append(specs, modelsOfSteps(s.steps)...)
	}
	return specs
}

// referredByData returns the paths of the named tables that datasets use.
func (e *Experiment) referredByData() map[string]bool {
	referred := map[string]bool{}
	for _, d := range e.datasets {
		for _, model := range modelsOfSteps(d.steps) {
			referred[grid.Models+"."+model.Name] = true
		}
	}
	return referred
}
