package checks

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func inferenceCheck() runners.CheckDefinition {
	return runners.CheckDefinition{
		Name: "nli",
		Help: "the share of predictions that their source entails, by a local inference model",
		Keys: []settings.Key{
			{Name: "model", Kind: settings.Model, Required: true, Help: "the NLI model"},
			{
				Name: "threshold", Kind: settings.Float, Default: 0.5, Range: settings.Between(0, 1),
				Help: "the least probability of entailment that counts",
			},
			{
				Name: "window", Kind: settings.Int, Default: 1000, Range: settings.AtLeast(40),
				Help: "the most characters of a source that the model reads at once; a longer one is read in overlapping windows",
			},
		},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Check, error) {
			model, err := env.Models.Model(spec.Spec("model"))
			return inference{model.Entail, spec.Float("threshold"), spec.Int("window")}.check, err
		},
		MaxCalls: inferenceCalls,
	}
}

// inferenceCalls counts a pair for each window and each piece of the text, which has no more pieces than the source.
func inferenceCalls(spec *settings.Spec, source string) models.MaxCalls {
	if source == "" {
		return models.UnboundedCalls(spec)
	}
	parts := cut(source, spec.Int("window")/2)
	return models.MaxTexts(len(parts)*max(1, len(parts)-1), spec.Spec("model"), 3*models.EstimateTokens(parts[0]))
}

type inference struct {
	entail    func(ctx context.Context, step string, pairs []models.Pair) ([]models.Entailment, error)
	threshold float64
	window    int
}

// check finds a text supported if some window of the source entails each of its
// pieces. Windows overlap by the length of a piece, so a quoted piece is whole in one.
func (m inference) check(ctx context.Context, source, text string) (float64, error) {
	half := m.window / 2
	parts, pieces := cut(source, half), cut(text, half)
	if len(pieces) > len(parts) { // the length of the source bounds the number of calls
		last := len(parts) - 1
		pieces = append(pieces[:last], strings.Join(pieces[last:], ""))
	}
	var pairs []models.Pair
	for _, piece := range pieces {
		for i := range max(1, len(parts)-1) {
			pairs = append(pairs, models.Pair{First: strings.Join(parts[i:min(i+2, len(parts))], ""), Second: piece})
		}
	}
	found, err := m.entail(ctx, "check", pairs)
	if err != nil {
		return 0, err
	}
	for ofPiece := range slices.Chunk(found, len(found)/len(pieces)) {
		if !slices.ContainsFunc(ofPiece, func(e models.Entailment) bool { return e.Entails >= m.threshold }) {
			return 0, nil
		}
	}
	return 1, nil
}

// cut divides a text into parts of at most the given characters, after a space
// where there is one in a part's second half.
func cut(text string, most int) (parts []string) {
	runes := []rune(text)
	for len(runes) > most {
		end := most
		for i := most; i > most/2; i-- {
			if unicode.IsSpace(runes[i-1]) {
				end = i
				break
			}
		}
		parts, runes = append(parts, string(runes[:end])), runes[end:]
	}
	return append(parts, string(runes))
}
