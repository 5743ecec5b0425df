package justify

import (
	"cmp"
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
)

// sentencesOf returns the distinct sentences of passages, each under the id of
// the first passage that holds it.
func sentencesOf(passages []datasets.Document) []datasets.Document {
	var all []datasets.Document
	seen := map[string]bool{}
	for _, passage := range passages {
		for _, sentence := range evidence.Sentences(passage.Text) {
			if !seen[sentence] {
				seen[sentence] = true
				all = append(all, datasets.Document{ID: passage.ID, Text: sentence, Fields: passage.Fields})
			}
		}
	}
	return all
}

// best returns the k elements with the highest scores, in their old order.
// Ties go to the earlier one.
func best[T any](k int, list []T, scores []float64) []T {
	order := make([]int, len(list))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var chosen []T
	for _, i := range slices.Sorted(slices.Values(order[:min(k, len(order))])) {
		chosen = append(chosen, list[i])
	}
	return chosen
}

func extractorKeys(k int, help string) []settings.Key {
	return []settings.Key{
		{Name: "sentences", Kind: settings.Int, Default: k, Range: settings.AtLeast(1), Help: help},
		{
			Name: "embedder", Kind: settings.Model,
			Help: "an embedding model that measures how like the claim a sentence is; without it, shared words do",
		},
	}
}

// An extractor picks the sentences that are most like the claim.
type extractor struct {
	k        int
	embedder *models.Model // may be nil
}

func newExtractor(env runners.Env, spec *settings.Spec) (e extractor, err error) {
	e.k = spec.Int("sentences")
	if spec.Has("embedder") {
		e.embedder, err = env.Models.Model(spec.Spec("embedder"))
	}
	return e, err
}

// sentenceTokens is the rough size of a sentence.
const sentenceTokens = 40

// mostSentences returns the number of sentences in an input's evidence, which has no bound if that is yet to be retrieved.
func mostSentences(spec *settings.Spec, in datasets.Input) int {
	passages, known := evidence.Given(spec, in)
	if !known {
		return models.Unbounded
	}
	return len(sentencesOf(passages))
}

// extractorCalls returns the most calls of an extractor, which embeds each sentence and the claim.
func extractorCalls(spec *settings.Spec, in datasets.Input) models.MaxCalls {
	if !spec.Has("embedder") {
		return nil
	}
	sentences := mostSentences(spec, in)
	if sentences <= spec.Int("sentences") {
		return nil
	}
	return models.MaxTexts(sentences+1, spec.Spec("embedder"), sentenceTokens)
}

// extract returns the sentences that it picks, in the evidence's order.
func (e extractor) extract(ctx context.Context, in datasets.Input) ([]datasets.Document, error) {
	all := sentencesOf(in.Evidence)
	if len(all) <= e.k {
		return all, nil
	}
	if e.embedder == nil {
		return best(e.k, all, evidence.Likeness(in.Text, evidence.Texts(all))), nil
	}
	vectors, err := e.embedder.Embed(ctx, models.EmbedRequest{Step: "extract", Texts: append(evidence.Texts(all), in.Text)})
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(all))
	for i := range scores {
		scores[i] = evidence.Cosine(vectors[i], vectors[len(all)])
	}
	return best(e.k, all, scores), nil
}
