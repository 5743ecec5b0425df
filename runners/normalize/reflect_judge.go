package normalize

import (
	"context"
	_ "embed"
	"encoding/json"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed select.tmpl
var selectPrompt string

// A judge has a model choose the best of several claims.
type judge struct {
	asker  ask.Asker
	common selectView // the fields that are the same for every item
}

type selectView struct {
	Post, Language, Guidelines string
	JSON                       bool
	Candidates                 []candidateView
}

type candidateView struct {
	Number int
	Claim  string
}

// newJudge returns a judge whose model is yet to be set.
func newJudge(spec *settings.Spec, drafter *direct) (*judge, error) {
	j := &judge{common: selectView{Guidelines: drafter.guidelines, JSON: drafter.schema != nil}}
	one, other := j.view(datasets.Input{}, []string{"a", "b"}), j.view(datasets.Input{}, []string{"c", "d"})
	const complaint = "never shows the candidates: add {{range .Candidates}}{{.Number}}: {{.Claim}}{{end}}"
	var err error
	j.asker, err = ask.Parse(spec, ask.Question{
		Step: "select", PromptKey: "select_prompt", Schema: j.schema(len(one.Candidates)), Sample: one,
		MustShow: []ask.Part{{One: one, Other: other, Complaint: complaint}},
	})
	j.asker.Temperature = new(0.0)
	return j, err
}

func (j *judge) view(in datasets.Input, claims []string) selectView {
	v := j.common
	v.Post, v.Language = in.Text, in.LanguageName()
	for i, claim := range claims {
		v.Candidates = append(v.Candidates, candidateView{i + 1, claim})
	}
	return v
}

// choose returns one of claims. A reply that names none is a failure, never a choice.
func (j *judge) choose(ctx context.Context, in datasets.Input, claims []string) (string, error) {
	asker := j.asker
	asker.Schema = j.schema(len(claims))
	reply, err := asker.Ask(ctx, j.view(in, claims))
	if err != nil {
		return "", err
	}
	number, err := reply.Number(1, len(claims), "best", "candidate")
	if err != nil {
		return "", models.Failf(models.Unreadable, "the judge's reply is not the number of a candidate: %v", err)
	}
	return claims[number-1], nil
}

// schema returns the built-in schema of a choice among n claims.
func (j *judge) schema(n int) json.RawMessage {
	if !j.common.JSON {
		return nil
	}
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return schema.Object(schema.Key("best", schema.Integer(schema.Key("enum", numbers))))
}
