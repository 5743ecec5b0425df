package normalize

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed select.tmpl
var selectPrompt string

// A judge has a model choose the best of several claims.
type judge struct {
	step   *prompting.Step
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

func newJudge(env runners.Env, spec *settings.Spec, drafter *direct) (*judge, error) {
	j := &judge{common: selectView{Guidelines: drafter.guidelines, JSON: drafter.schema != nil}}
	source := spec.Source("select_prompt")
	one, other := j.view(datasets.Input{}, []string{"a", "b"}), j.view(datasets.Input{}, []string{"c", "d"})
	err := prompting.CheckShows(source, one, other, "the candidates", "{{range .Candidates}}{{.Number}}: {{.Claim}}{{end}}")
	if err != nil {
		return nil, err
	}
	if j.step, err = drafter.prompter.Then("select", "select_prompt", j.schema(len(one.Candidates)), one); err != nil {
		return nil, err
	}
	j.step.Temperature = new(0.0)
	if spec.Has("judge") {
		err = j.step.Use(env, spec.Spec("judge"))
	}
	return j, err
}

func (j *judge) view(in datasets.Input, claims []string) selectView {
	v := j.common
	v.Post, v.Language = in.Text, languages.Name(in.Language)
	for i, claim := range claims {
		v.Candidates = append(v.Candidates, candidateView{i + 1, claim})
	}
	return v
}

// choose returns one of claims. A reply that names none is a failure, never a choice.
func (j *judge) choose(ctx context.Context, in datasets.Input, claims []string) (string, error) {
	reply, err := j.step.AskFor(ctx, j.view(in, claims), j.schema(len(claims)))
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
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i + 1)
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{"best":{"type":"integer","enum":[%s]}},"required":["best"],"additionalProperties":false}`,
		strings.Join(numbers, ","))
}
