package normalize

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// The outputs of "reflect".
const (
	initial  = "ini" // the first candidate as drafted
	revised  = "ref" // the same, after self-reflection
	selected = "sel" // the judge's choice among all revised candidates
)

func reflectOutputs(spec *settings.Spec) []string {
	if spec.Bool("select") {
		return []string{initial, revised, selected}
	}
	return []string{initial, revised}
}

// outputs returns the outputs that were finished, and the error of the others. It counts what
// each step changed. Keep would not serve, since it counts the outputs that it holds as failed.
func (m *reflection) outputs(ctx context.Context, candidates []candidate, best string, choiceErr error) (runners.Outputs, error) {
	first, outputs := candidates[0], runners.Outputs{}
	for name, claim := range map[string]string{initial: first.draft, revised: first.revised, selected: best} {
		if claim != "" {
			outputs[name] = answers.Prediction{Text: claim}
		}
	}
	finished := first.revised != ""
	trace.Count(ctx, "rounds", first.rounds)
	countIf(ctx, "changed-by-ref", finished && !sameClaim(first.draft, first.revised))
	countIf(ctx, "unstable", finished && !first.stable && m.maxRounds > 0)
	if m.selects {
		countIf(ctx, "changed-by-sel", finished && best != "" && !sameClaim(first.revised, best))
	}
	return outputs, models.Gravest(first.failure, choiceErr)
}

// countIf counts an event, and a zero otherwise, so that every cell has the count.
func countIf(ctx context.Context, name string, happened bool) {
	n := 0
	if happened {
		n = 1
	}
	trace.Count(ctx, name, n)
}
