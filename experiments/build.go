package experiments

import (
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// build gives a pass its method and its checks, and lists the models that they may call.
func (e *Experiment) build(env runners.Env, p *pass) (err error) {
	if p.runner, err = e.method(env, p.method, p.spec); err != nil {
		return err
	}
	p.models, p.seen = modelsOf(p.spec), e.goldSeen(env, p)
	return e.buildChecks(env, p)
}

// method builds a method, which may in turn build those of other systems.
func (e *Experiment) method(env runners.Env, def runners.Definition, spec *settings.Spec) (runners.Method, error) {
	env.Method = func(spec *settings.Spec) (runners.Method, []string, error) {
		def, err := e.definition(spec.Type)
		if err != nil {
			return nil, nil, err
		}
		method, err := e.method(env, def, spec)
		return method, outputsOf(def, spec), err
	}
	return def.Build(env, spec)
}

func (e *Experiment) definition(method string) (runners.Definition, error) {
	return suggest.Find("method", method, e.methods, func(d runners.Definition) string { return d.Name })
}

func outputsOf(def runners.Definition, spec *settings.Spec) []string {
	if def.Outputs == nil {
		return []string{""}
	}
	return def.Outputs(spec)
}

func modelsOf(spec *settings.Spec) (list []*settings.Spec) {
	for key, value := range spec.Walk() {
		if key.Kind == settings.Model {
			list = append(list, value.(*settings.Spec))
		}
	}
	return list
}
