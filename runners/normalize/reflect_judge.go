package normalize

import (
	"context"
	_ "embed"
	"encoding/json"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
)

//go:embed select.tmpl
var selectPrompt string

// A judge has a model choose the best of several claims.
type judge struct {
	style
	asker ask.Asker
}

type selectView struct {
	Post, Language, Guidelines string
	JSON                       bool
	Candidates                 []candidateView
	ask.Named
}

type candidateView struct {
	Number int
	Claim  string
}

func (s style) selectView(in datasets.Input, claims []string) selectView {
	v := selectView{
		Post: in.Text, Language: in.LanguageName(), Guidelines: s.guidelines, JSON: s.schema != nil,
		Named: ask.FieldsOf(in.Fields),
	}
	for i, claim := range claims {
		v.Candidates = append(v.Candidates, candidateView{i + 1, claim})
	}
	return v
}

// choose returns one of claims. A reply that names none is a failure, never a choice.
func (j judge) choose(ctx context.Context, in datasets.Input, claims []string) (string, error) {
	asker := j.asker
	asker.Schema = j.choiceSchema(len(claims))
	reply, err := asker.Ask(ctx, j.selectView(in, claims))
	if err != nil {
		return "", err
	}
	number, err := reply.Number(1, len(claims), "best", "candidate")
	if err != nil {
		return "", models.Failf(models.Unreadable, "the judge's reply is not the number of a candidate: %v", err)
	}
	return claims[number-1], nil
}

// choiceSchema returns the built-in schema of a choice among n claims.
func (s style) choiceSchema(n int) json.RawMessage {
	if s.schema == nil {
		return nil
	}
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return schema.Object(schema.Key("best", schema.Integer(schema.Key("enum", numbers))))
}
