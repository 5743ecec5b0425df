package experiments

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/rehearsal"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A groundwork is what came of doing shared work ahead of the cells.
type groundwork struct {
	Finished bool               `json:"finished"` // every call had a reply
	Models   []results.ModelUse `json:"models"`
}

// layGround prepares the data of the chosen jobs, and builds the stages of some of them.
//
// Only an item can tell which stages a method needs, so the first of each
// fold is rehearsed. A stage that only later items need is left to them.
func (e *Experiment) layGround(ctx context.Context, options RunOptions, rehearsed func(*job) bool) (groundwork, error) {
	r, w := e.newRun(options), e.newWorkspace(ctx, options)
	passes, err := r.check(ctx, w)
	if err == nil {
		passes, err = e.complete(w, passes)
	}
	if err == nil {
		err = rehearse(ctx, slices.DeleteFunc(passes, func(p *pass) bool { return !rehearsed(p.job) }))
	}
	if err := errors.Join(err, w.close()); err != nil {
		return groundwork{}, err
	}
	unanswered := slices.ContainsFunc(w.shared.Calls, func(call trace.Call) bool { return !call.Answered() })
	return groundwork{!unanswered, r.account(w)}, nil
}

func rehearse(ctx context.Context, passes []*pass) error {
	group, ctx := errgroup.WithContext(rehearsal.Begin(ctx))
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range passes {
		for i := range p.items {
			if i == 0 || p.folds != nil && slices.Index(p.folds, p.folds[i]) == i {
				group.Go(func() error {
					_, err := p.attempt(ctx, i)
					return cmp.Or(context.Cause(ctx), err)
				})
			}
		}
	}
	return group.Wait()
}

// lessonOf returns a key that jobs have in common if they rest on the same
// trained models, and "" for a job that rests on none.
func (e *Experiment) lessonOf(j *job) string {
	var parts []string
	for _, model := range slices.DeleteFunc(modelsOf(j.spec), func(m *settings.Spec) bool { return !training.IsDerived(m) }) {
		parts = append(parts, model.Digest())
	}
	if parts == nil {
		return ""
	}
	for _, s := range e.taughtSplits(j) {
		if s != nil {
			parts = append(parts, s.digest())
		}
	}
	return hash(parts)
}
