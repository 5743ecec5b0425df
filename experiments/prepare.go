package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
	"github.com/claimgrid/claimgrid/training"
)

// A workspace is what the jobs of one run share.
type workspace struct {
	env     runners.Env
	trainer *training.Trainer
	shared  *trace.Trace // of the stages, which belong to no item
}

func (e *Experiment) newWorkspace(ctx context.Context, options RunOptions) *workspace {
	ctx, shared := trace.Start(ctx)
	stored := cmp.Or(options.Stages, filepath.Join(options.Models.Cache, "stages"))
	graph := stages.NewGraph(ctx, stored)
	options.Models.Dir = cmp.Or(options.Models.Dir, e.files.configDir)
	options.Models.Repeated = options.Models.Offline && e.options.Repeat != nil
	hub := models.NewHub(training.Guard(e.registry.Providers), options.Models)
	w := &workspace{env: runners.Env{Env: retrievers.NewEnv(e.registry.Retrievers, graph, hub)}, shared: shared}
	w.trainer = training.NewTrainer(graph, hub, e.registry.Providers, training.Options{
		Stages: stored, Jobs: filepath.Join(options.Models.Cache, "jobs"),
		Budgeted: options.Models.Budget != nil, Progress: options.Training,
	})
	for _, def := range e.registry.Retrievers {
		if def.Cosine {
			w.env.Cosine = append(w.env.Cosine, def.Name)
		}
	}
	return w
}

// close ends the shared work. Only then may its trace be read.
func (w *workspace) close() error {
	return errors.Join(w.env.Stages.Close(), w.env.Models.Close())
}

// A pass is a job that is ready to run.
type pass struct {
	*job
	items   []datasets.Item
	folds   []int // of each item, from 1; nil without cross-validation
	labels  []string
	metrics []metrics.Metric // none if the split has no gold
	runner  runners.Method
	checks  []check
	seen    map[string]bool  // by item id, whether its gold is a training item's too; nil if unknown
	models  []*settings.Spec // all that it may call
	derived []*training.Derived
	caveats []string // for each of its cells
}

// prepare loads the data and builds the method of every chosen job. It reports
// all that is wrong at once, and notes what is merely odd in e.warnings.
func (e *Experiment) prepare(w *workspace) ([]*pass, error) {
	var passes []*pass
	var faults []string
	for _, j := range e.jobs {
		if !j.chosen {
			continue
		}
		p, err := e.preparePass(w, j)
		if fault.EndsRun(err) && !fault.IsInput(err) {
			return nil, err
		} else if err != nil {
			faults = appendNew(faults, e.inputError(err).Error())
		}
		passes = append(passes, p)
	}
	if len(faults) > 0 {
		return nil, fault.Inputf("%s", strings.Join(faults, "\n"))
	}
	for _, warning := range w.env.Models.Warnings() {
		e.warn("%s", warning)
	}
	return passes, nil
}

func (e *Experiment) preparePass(w *workspace, j *job) (*pass, error) {
	split, err := e.loadSplit(j.split)
	if err != nil {
		return nil, err
	}
	p := &pass{job: j, items: split.Items, labels: split.Labels}
	if limit := e.options.Limit; limit > 0 {
		p.items = p.items[:min(limit, len(p.items))]
	}
	if train := j.dataset.split(trainSplit); len(p.labels) == 0 && !split.HasGold && train != nil {
		if loaded, err := train.load(); err == nil { // a file without gold may not show its labels
			p.labels = loaded.Labels
		}
	}
	if split.HasGold {
		if p.metrics, err = e.parseMetrics(p.labels, j.dataset.language); err != nil {
			return nil, fmt.Errorf("dataset %q: %w", j.dataset.name, err)
		}
	} else {
		e.warn("dataset %q has no gold for split %s: its predictions are stored but not scored", j.dataset.name, j.split.name)
	}

	env := w.env
	env.Labels = p.labels
	env.Train = func() (*runners.Training, error) { return e.training(j) }
	env.TrainOn = func(names []string) (*runners.Training, error) { return e.pooled(j, names) }
	env.Model = e.modelsFor(w, p)
	if err = cmp.Or(e.checkDatasetKeys(j), e.files.check(j.spec)); err == nil {
		err = e.build(env, p)
	}
	if inSplit, ok := errors.AsType[splitError](err); ok {
		return nil, inSplit
	} else if err != nil {
		return nil, fmt.Errorf("system %q: %w", j.system, err)
	}
	if len(p.models) > 0 && languages.IsUnknownCode(j.dataset.language) {
		e.warn("dataset %q: %q is no language code that claimgrid knows, and a prompt would show it as it is: give a code such as deu, or the language's name",
			j.dataset.name, j.dataset.language)
	}
	return p, nil
}

func (e *Experiment) loadSplit(s *split) (*datasets.Split, error) {
	loaded, err := s.load()
	if err != nil {
		return nil, err
	}
	if loaded.ScoreOnly != "" {
		return nil, splitError{fmt.Errorf("%s: %s", s.spec.Source("path").Name, loaded.ScoreOnly)}
	}
	for _, warning := range loaded.Warnings {
		e.warn("%s", warning)
	}
	return loaded, nil
}

// training loads the train split for a job's method.
func (e *Experiment) training(j *job) (*runners.Training, error) {
	items, err := j.dataset.train()
	if err != nil {
		return nil, err
	}
	train := j.dataset.split(trainSplit)
	if j.split.sharesItems(train) {
		e.warn("dataset %q: split %s shares rows with the train split: if system %q is fitted to them or draws examples from them, its scores are optimistic",
			j.dataset.name, j.split.name, j.system)
	}
	_, err = e.loadSplit(train)
	return items, err
}

func (e *Experiment) warn(format string, args ...any) {
	e.warnings = appendNew(e.warnings, fmt.Sprintf(format, args...))
}

// parseMetrics returns the experiment's metrics for a dataset. With no labels
// it checks just their names.
func (e *Experiment) parseMetrics(labels []string, language string) ([]metrics.Metric, error) {
	names := slices.DeleteFunc(slices.Clone(e.metrics), e.isCheck)
	if len(e.metrics) == 0 {
		names = runners.DefaultMetrics(e.task, labels...)
	}
	parsed, err := metrics.Parse(e.registry.Metrics, names, metrics.Options{Labels: labels, Language: language})
	if err != nil {
		return nil, fmt.Errorf(`key "metrics": %w`, err)
	}
	for _, metric := range parsed {
		if kinds := runners.MetricKinds(e.task); kinds != nil && !slices.Contains(kinds, metric.Kind) {
			return nil, fmt.Errorf(`key "metrics": %s scores a %s, which the task %s does not predict`, metric.Name, metric.Kind, e.task)
		}
	}
	return parsed, nil
}
