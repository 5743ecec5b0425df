package examples_test

import (
	"context"
	"encoding/json"
	"log"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// repeatingProvider stands for a service of your own. Its model repeats the last line that it is sent.
func repeatingProvider() models.Provider {
	return models.Provider{
		Name: "repeating",
		Help: "repeats the last line of the prompt",
		Open: func(spec *settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Address: spec.Text("base_url"),
				// The cache key is made from this value, so it must hold all that affects the reply.
				Chat: func(chat endpoint.ChatRequest) (any, error) { return chat, nil },
				// Connect is given the API key.
				Connect: func(string) (endpoint.Caller, error) { return endpoint.CallerFunc(repeatLastLine), nil },
			}, nil
		},
	}
}

func repeatLastLine(_ context.Context, request endpoint.Request) (endpoint.Response, error) {
	var chat endpoint.ChatRequest
	if err := json.Unmarshal(request.Body, &chat); err != nil {
		return endpoint.Response{}, &endpoint.Error{Cause: endpoint.Rejected, Message: err.Error()}
	}
	prompt := chat.Messages[len(chat.Messages)-1].Content
	lastLine := prompt[strings.LastIndex(prompt, "\n")+1:]
	return endpoint.Response{Answers: []endpoint.Answer{{Text: lastLine}}}, nil
}

// A provider builds a request and sends it. The cache, the retries, the rate
// limits and the budget are added around it.
func Example_ownProvider() {
	registry := components.Builtins()
	registry.Providers = append(registry.Providers, repeatingProvider())
	if err := runConfig("testdata/provider.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// zero-shot: ROUGE-1 0.80
	// copy: ROUGE-1 0.80
}
