package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// A standIn is a classifier or a tagger that answers at once. Its model's name lists its labels, with commas between.
type standIn struct{ labels []string }

func openStandIn(spec *settings.Spec) (endpoint.Endpoint, error) {
	return endpoint.Endpoint{
		Task:    func(kind endpoint.Kind) (any, error) { return kind, nil },
		Connect: func(string) (endpoint.Caller, error) { return standIn{strings.Split(spec.Text("model"), ",")}, nil },
	}, nil
}

// Call answers a batch of texts.
func (s standIn) Call(_ context.Context, request endpoint.Request) (endpoint.Response, error) {
	var response endpoint.Response
	for _, text := range request.Texts {
		answer, err := json.Marshal(s.answer(request.Kind, text))
		if err != nil {
			return endpoint.Response{}, err
		}
		response.Answers = append(response.Answers, endpoint.Answer{Text: string(answer)})
	}
	return response, nil
}

// answer tags a text's first letter, or chooses a label by the text's length.
func (s standIn) answer(kind endpoint.Kind, text string) any {
	if kind == endpoint.Tag {
		return []map[string]any{{"label": "PER", "start": 0, "end": 1}}
	}
	probabilities := map[string]float64{}
	for _, label := range s.labels {
		probabilities[label] = 0.25 / float64(len(s.labels))
	}
	probabilities[s.labels[len(text)%len(s.labels)]] += 0.75
	return probabilities
}
