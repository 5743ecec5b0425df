package experiments

import (
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A check scores each prediction with a model.
type check struct{}

// build gives a pass its method, and lists the models that it may call.
func (e *Experiment) build(env runners.Env, p *pass) (err error) {
	p.runner, err = p.method.Build(env, p.spec)
	for key, value := range p.spec.Walk() {
		if key.Kind == settings.Model {
			p.models = append(p.models, value.(*settings.Spec))
		}
	}
	return err
}
