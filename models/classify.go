package models

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// The calls of this file are cached, batched and recorded text by text. If any
// text fails, so does the call, but the others' answers are in the cache.

// A Pair is two texts that a model reads together. For Entail they are the
// premise and the hypothesis.
type Pair struct{ First, Second string }

// An Entailment holds three probabilities that sum to 1.
type Entailment struct{ Entails, Neutral, Contradicts float64 }

// An Entity is a span of a text, in bytes, with the tagger's label less any "B-" or "I-".
type Entity struct {
	Label      string
	Start, End int
}

// Classify returns the probability of each label for each text.
func (m *Model) Classify(ctx context.Context, step string, texts []string) ([]map[string]float64, error) {
	return perform[map[string]float64](ctx, m, endpoint.Classify, step, "", texts)
}

// ClassifyPairs returns the probability of each label for each pair.
func (m *Model) ClassifyPairs(ctx context.Context, step string, pairs []Pair) ([]map[string]float64, error) {
	return perform[map[string]float64](ctx, m, endpoint.ClassifyPair, step, "", pairsAsJSON(pairs))
}

// ClassifyWithGraph is ClassifyPairs for one pair and a model that has a graph branch.
func (m *Model) ClassifyWithGraph(ctx context.Context, step string, pair Pair, graph *endpoint.Graph) (map[string]float64, error) {
	text, _ := json.Marshal([]any{pair.First, pair.Second, graph}) // these can't fail
	classes, err := perform[map[string]float64](ctx, m, endpoint.ClassifyPair, step, "", []string{string(text)})
	if err != nil {
		return nil, err
	}
	return classes[0], nil
}

var spaced = strings.NewReplacer("_", " ", "-", " ")

// Entail says whether the first text of each pair entails the second. The
// model's labels must say what they mean: "entailment", "contradiction" and
// "neutral", or the like. One that only tells entailment from its absence
// never finds a contradiction.
func (m *Model) Entail(ctx context.Context, step string, pairs []Pair) ([]Entailment, error) {
	classes, err := m.ClassifyPairs(ctx, step, pairs)
	if err != nil {
		return nil, err
	}
	entailments := make([]Entailment, len(classes))
	for i, probabilities := range classes {
		e, labels := &entailments[i], slices.Sorted(maps.Keys(probabilities))
		for _, label := range labels {
			p := probabilities[label]
			switch spaced.Replace(strings.ToLower(label)) {
			case "entailment", "entails", "supports", "supported":
				e.Entails += p
			case "contradiction", "contradicts", "refutes", "refuted":
				e.Contradicts += p
			case "neutral", "not entailment", "non entailment", "not enough info":
				e.Neutral += p
			default:
				return nil, m.misuse(fmt.Errorf("its labels are %q, and inference needs entailment, neutral and contradiction: "+
					"choose an NLI model", labels))
			}
		}
	}
	return entailments, nil
}

// Rerank returns a cross-encoder's score of each document for the query, where higher is
// more relevant. A local model's is a logit, and a server's is on a scale of its own.
func (m *Model) Rerank(ctx context.Context, step, query string, documents []string) ([]float64, error) {
	pairs := make([]Pair, len(documents))
	for i, document := range documents {
		pairs[i] = Pair{query, document}
	}
	return perform[float64](ctx, m, endpoint.Rerank, step, query, pairsAsJSON(pairs))
}

// Tag returns the entities of each text, in order and without overlap.
func (m *Model) Tag(ctx context.Context, step string, texts []string) ([][]Entity, error) {
	tagged, err := perform[[]Entity](ctx, m, endpoint.Tag, step, "", texts)
	for i, entities := range tagged {
		var offsets []int // of each character
		for offset := range texts[i] {
			offsets = append(offsets, offset)
		}
		offsets = append(offsets, len(texts[i]))
		end := 0
		for j, e := range entities {
			if e.Start < end || e.End <= e.Start || e.End >= len(offsets) {
				return nil, Failf(Unreadable, "model %q: its entities overlap or lie outside the text", m.name)
			}
			entities[j].Start, entities[j].End, end = offsets[e.Start], offsets[e.End], e.End
		}
	}
	return tagged, err
}

func pairsAsJSON(pairs []Pair) []string {
	texts := make([]string, len(pairs))
	for i, pair := range pairs {
		text, _ := json.Marshal([2]string{pair.First, pair.Second}) // strings can't fail
		texts[i] = string(text)
	}
	return texts
}

// perform makes a call whose answers are JSON values of type T. A server gets only texts of one group in a request.
func perform[T any](ctx context.Context, m *Model, kind endpoint.Kind, step, group string, texts []string) ([]T, error) {
	if m.endpoint.Task == nil {
		return nil, m.misuse(fmt.Errorf(`provider %q has no %s models: use provider "local"`, m.spec.Type, kind))
	}
	job, err := m.newJob(ctx, kind, func() (any, error) { return m.endpoint.Task(kind) })
	if err != nil {
		return nil, err
	}
	if !m.RunsLocally() {
		job.Group = group
	}
	answers, err := m.answerTexts(ctx, step, job, texts)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(texts))
	for i, answer := range answers {
		if err := json.Unmarshal([]byte(answer.Text), &values[i]); err != nil {
			return nil, Failf(Unreadable, "model %q: its answer is not that of a %s model: %v", m.name, kind, err)
		}
	}
	return values, nil
}
