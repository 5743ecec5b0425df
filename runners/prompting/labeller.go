package prompting

import (
	"context"
	"encoding/json"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// LabelSchema returns the schema of a reply that holds one of the labels.
func LabelSchema(labels []string) json.RawMessage {
	return schema.Object(schema.Key("label", schema.Enum(labels)))
}

// Label is the Answer of a question that asks for a label: JSON if the question
// has a schema, which is then a LabelSchema, and else the bare label.
func (q Question) Label(item datasets.Item) string {
	if q.Schema != nil && item.Gold.Label != "" {
		return `{"label": ` + schema.JSON(item.Gold.Label) + `}`
	}
	return item.Gold.Label
}

// NewLabeller returns the method that puts a question whose answer is one of the
// dataset's labels. It sets the question's Answer and OfLabel.
func NewLabeller(env runners.Env, spec *settings.Spec, question Question) (runners.Method, error) {
	question.Answer, question.OfLabel = question.Label, true
	prompter, err := New(env, spec, question)
	if err != nil {
		return nil, err
	}
	return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
		reply, err := prompter.Ask(ctx, in)
		if err != nil {
			return nil, err
		}
		label, err := reply.Label(env.Labels)
		if err != nil {
			return nil, err
		}
		return runners.One(answers.Prediction{Label: label}), nil
	}), nil
}
