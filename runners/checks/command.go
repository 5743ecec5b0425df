package checks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func commandCheck() runners.CheckDefinition {
	return runners.CheckDefinition{
		Name:          "command",
		Help:          "a metric of your own: the mean of the scores that a program gives each prediction beside its gold",
		Keys:          append(program.Keys(), runners.PartKey()),
		BuildWithGold: newCommand,
	}
}

type commandCase struct {
	program.Row
	Prediction answers.Prediction `json:"prediction"`
	Source     string             `json:"source"`
}

func newCommand(env runners.Env, spec *settings.Spec) (runners.GoldCheck, error) {
	opened, err := env.Programs.Open(spec, "metric", program.LabelEntries(env.Labels))
	return func(ctx context.Context, c runners.CheckCase) (float64, error) {
		body := commandCase{Row: program.BodyOf(c.Item), Prediction: c.Prediction, Source: c.Source}
		return program.Ask(ctx, opened, program.Request{ID: c.Input.ID, Body: body, Language: c.Input.Language}, readScore)
	}, err
}

// roundingError is how far a score may lie outside 0 to 1, as a cosine in single precision does.
const roundingError = 1e-6

// readScore refuses a score off the scale of all metrics. Below 0, a failed item would raise the mean.
func readScore(line []byte) (float64, error) {
	var reply struct {
		Score *float64 `json:"score"`
	}
	if err := json.Unmarshal(line, &reply); err != nil || reply.Score == nil {
		return 0, errors.New(`it has no "score" that is a number`)
	}
	score := *reply.Score
	if score < -roundingError || score > 1+roundingError {
		return 0, fmt.Errorf("its score is %v, and a metric goes from 0, the worst, to 1: scale it", score)
	}
	return min(max(score, 0), 1), nil
}
