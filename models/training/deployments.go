package training

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// The keys of a recipe whose provider serves a tuned model only once the user
// has deployed it. The table goes by a model's key and not by its hosted id,
// since a replay must find the replies without knowing what came of the job.
const (
	deploymentKey  = "deployment"
	deploymentsKey = "deployments"
)

// checkDeploymentKeys refuses what a recipe's types let through.
func checkDeploymentKeys(recipe *settings.Spec) error {
	if recipe.Has(deploymentKey) && recipe.Has(deploymentsKey) {
		return errors.New(`give "train.deployment" or "train.deployments", not both`)
	}
	table := recipe.Table(deploymentsKey)
	for _, tag := range slices.Sorted(maps.Keys(table)) {
		if name, _ := table[tag].(string); name == "" {
			return fmt.Errorf(`key "train.deployments.%s": want the name of a deployment in quotes`, tag)
		}
	}
	return nil
}

// tag is the start of the hash in the product's key, by which "train.deployments" knows it.
func (p *product) tag() string { return strings.TrimPrefix(string(p.key), "model-")[:12] }

// deploy notes where a recipe says that the product is served.
func (p *product) deploy(recipe *settings.Spec) {
	_, p.needsDeployment = recipe.Key(deploymentKey)
	p.record.Deployment = recipe.Text(deploymentKey)
	if name, ok := recipe.Table(deploymentsKey)[p.tag()].(string); ok {
		p.record.Deployment = name
	}
}

// identity is what the product's replies are cached under. Only the user says
// what a deployment serves, so a wrong one's replies are kept apart.
func (p *product) identity() string {
	if p.record.Deployment == "" {
		return string(p.key)
	}
	return string(p.key) + "/" + p.record.Deployment
}

// serve returns the name by which the product is called, building it if need be.
func (p *product) serve(ctx context.Context) (string, error) {
	model, err := p.get(ctx)
	if err != nil || !p.needsDeployment {
		return model, err
	}
	advice := fmt.Sprintf(`name the deployment in train.deployment, or for one of several models as train.deployments.%s = "NAME"`, p.tag())
	if name := p.record.Deployment; name != "" {
		if _, fresh := p.trainer.fresh.Load(p.key); !fresh {
			return name, nil
		}
		advice = fmt.Sprintf("see that %q serves this model and no earlier one", name)
	}
	return "", fault.Fatal(fmt.Errorf("training %s made the model %s, which is served only from a deployment: "+
		"deploy it, %s, and run again", p.record.Label(), model, advice))
}

// CheckDeployments refuses different models that name one deployment, which
// would answer for them all. It makes their examples, and trains nothing.
func CheckDeployments(ctx context.Context, derived []*Derived) error {
	first := map[[2]string]*product{}
	for _, d := range derived {
		t, ok := d.root.(*tuningStep)
		if !ok || !t.recipe.Has(deploymentKey) && !t.recipe.Has(deploymentsKey) {
			continue
		}
		p, err := t.resolve(ctx)
		if fault.EndsRun(err) {
			return err
		}
		if err != nil || p.record.Deployment == "" { // without examples there is no job, and the items say why
			continue
		}
		place := [2]string{t.model.Address(), p.record.Deployment}
		if other := first[place]; other == nil {
			first[place] = p
		} else if other.key != p.key {
			return fault.Inputf(`%s and %s are different models, and both name the deployment %q: `+
				`give each its own, as in train.deployments = { %s = "NAME-1", %s = "NAME-2" }`,
				other.record.Label(), p.record.Label(), p.record.Deployment, other.tag(), p.tag())
		}
	}
	return nil
}

// baseOf names the weights that a fine-tuning of model starts from. If the recipe
// names them, the name by which model is called has no part in that.
func (t *tuningStep) baseOf(ctx context.Context, model *models.Model) (string, error) {
	if name := t.recipe.Text("base_model"); name != "" && t.base == nil && !t.spec.Has("identity") {
		return name + "@" + model.Address(), nil
	}
	return model.Weights(ctx)
}
