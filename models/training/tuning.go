package training

import (
	"cmp"
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// A tuning is the step that fine-tunes a model.
type tuning struct {
	*course
	spec   *settings.Spec
	recipe *settings.Spec
	rows   Rows
	labels []string      // of a classifier
	model  *models.Model // reached as the spec says, with the weights of the first base
	base   step          // nil unless the base is derived too

	examples func(context.Context) (models.TrainJob, error)
	resolved func(context.Context) (*product, error)
}

// newTuning returns the step of a spec, with changes to its recipe.
func (c *course) newTuning(spec *settings.Spec, changes map[string]any) (*tuning, error) {
	if c.provider(spec).TrainsRemotely && c.lesson.Classifier {
		return nil, fmt.Errorf("model %q: provider %q tunes chat models, and this method needs a classifier: start from a local model", spec.Name, spec.Type)
	}
	if c.provider(spec).TrainsRemotely && c.lesson.hasCompanion() {
		return nil, fmt.Errorf("model %q: provider %q can't train a retriever with it: start from a local model", spec.Name, spec.Type)
	}
	t := &tuning{course: c, spec: spec}
	t.examples, t.resolved = once(c.Trainer, t.makeExamples), once(c.Trainer, t.makeProduct)
	var err error
	if t.model, err = c.plain(spec); err != nil {
		return nil, err
	}
	if base := spec.Spec(From); IsDerived(base) {
		if t.base, err = c.step(base); err != nil {
			return nil, err
		}
	}
	if t.recipe, err = part(spec, Train+".", c.provider(spec).TrainKeys, changes); err == nil {
		err = checkDeploymentKeys(t.recipe)
	}
	if err == nil {
		t.rows, err = c.source(spec)
	}
	if err == nil {
		t.rows, err = t.rows.sample(spec)
	}
	if err == nil && c.lesson.Classifier {
		t.labels, err = t.rows.classes()
	}
	if check := c.provider(spec).CheckRecipe; err == nil && check != nil {
		err = check(t.emptyJob())
	}
	if err != nil {
		return nil, fmt.Errorf("model %q: %w", spec.Name, err)
	}
	c.tunes = append(c.tunes, t)
	return t, nil
}

func (t *tuning) resolve(ctx context.Context) (*product, error) { return t.resolved(ctx) }

// emptyJob returns the job without its examples.
func (t *tuning) emptyJob() models.TrainJob {
	job := models.TrainJob{Labels: t.labels, AddedTokens: t.lesson.AddedTokens, Recipe: t.recipe, GraphRate: t.lesson.GraphRate}
	if t.lesson.Partner != nil {
		job.Joint = &t.lesson.Partner.Joint
	}
	return job
}

func (t *tuning) makeExamples(ctx context.Context) (job models.TrainJob, err error) {
	job = t.emptyJob()
	job.Train, err = t.lesson.Examples(ctx, t.rows.Train)
	if len(t.rows.Dev) > 0 && (err == nil || models.StatusOf(err) == models.NotCached) { // a plan counts the calls of both
		var devErr error
		job.Dev, devErr = t.lesson.Examples(ctx, t.rows.Dev)
		err = cmp.Or(devErr, err)
	}
	return job, err
}

// outline returns what is known of the model without its examples.
func (t *tuning) outline() results.DerivedModel {
	record := results.DerivedModel{
		Name: t.spec.Name, Datasets: t.rows.Datasets, Hosted: t.provider(t.spec).TrainsRemotely,
		Recipe: map[string]any{}, TrainRows: len(t.rows.Train), DevRows: len(t.rows.Dev),
	}
	record.GraphRate = t.lesson.GraphRate
	for key, value := range t.recipe.All() {
		if !key.Operational {
			record.Recipe[key.Name] = value
		}
	}
	return record
}

func (t *tuning) makeProduct(ctx context.Context) (*product, error) {
	job, err := t.examples(ctx)
	if err != nil {
		return nil, err
	}
	p := &product{trainer: t.Trainer, record: t.outline()}
	p.record.TrainRows, p.record.DevRows = len(job.Train), len(job.Dev) // a row without gold teaches nothing
	model := t.model
	if t.base != nil {
		base, err := t.base.resolve(ctx)
		if err != nil {
			return nil, err
		}
		p.parts = []*product{base}
		if model, err = model.Derive(t.spec.Name, string(base.key), base.get); err != nil {
			return nil, err
		}
	}
	if p.record.Base, err = t.baseOf(ctx, model); err != nil {
		return nil, err
	}
	var own []any // those of the model's own settings that bear on its training
	if !p.record.Hosted {
		own = []any{t.spec.Text("precision"), t.spec.Int("context_window")}
	}
	if job.GraphRate > 0 {
		own = append(own, job.GraphRate)
	}
	train := model.Train
	if partner := t.lesson.Partner; partner != nil {
		retriever, err := partner.startOf(p)
		if err == nil {
			p.record.Retriever, err = retriever.Weights(ctx)
		}
		if err != nil {
			return nil, err
		}
		own = append(own, job.Joint, p.record.Retriever, partner.Spec.Int("context_window"))
		train = func(ctx context.Context, job models.TrainJob) (models.TrainReport, error) {
			return model.TrainJointly(ctx, retriever, job)
		}
	}
	p.key = stages.NewKey("model", layout, t.recipe.Digest(), own, p.record.Base, job.Labels, job.AddedTokens, job.Train, job.Dev)
	p.deploy(t.recipe)
	p.make = func(ctx context.Context, work, out string, record *results.DerivedModel) error {
		job.Work, job.Out, job.Progress = work, out, p.tell
		report, err := train(ctx, job)
		record.Outcome = outcomeOf(report)
		return err
	}
	return p, nil
}

func outcomeOf(report models.TrainReport) *results.Outcome {
	outcome := &results.Outcome{
		HostedID: report.Model, Steps: report.Steps, KeptStep: report.KeptStep, DevLoss: report.DevLoss, Truncated: report.Truncated,
	}
	for _, e := range report.Evaluations {
		outcome.Curve = append(outcome.Curve, results.Checkpoint{Step: e.Step, Loss: e.Loss, Accuracy: e.Accuracy, MacroF1: e.MacroF1, F1: e.F1, Score: e.Score})
	}
	return outcome
}
