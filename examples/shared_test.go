package examples_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// Copy this file along with an example.

// runConfig runs a config in a temporary folder, and prints each cell's first metric.
func runConfig(config string, registry *components.Registry) error {
	experiment, err := experiments.Load(config, registry, experiments.Options{})
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	options := experiments.RunOptions{Out: filepath.Join(dir, "results"), Cache: filepath.Join(dir, "cache")}
	summary, err := experiment.Run(context.Background(), options)
	if err != nil {
		return err
	}
	metric := summary.Metrics[0]
	for _, cell := range summary.Cells {
		fmt.Printf("%s: %s %.2f\n", cell.Label(), metric, cell.Metrics[metric].Value)
	}
	return nil
}

// lastLineProvider lets an example run without a server. Its model answers with the prompt's last line.
func lastLineProvider() models.Provider {
	echo := endpoint.CallerFunc(func(_ context.Context, request endpoint.Request) (endpoint.Response, error) {
		var prompt string
		err := json.Unmarshal(request.Body, &prompt)
		return endpoint.Response{Answers: []endpoint.Answer{{Text: prompt[strings.LastIndex(prompt, "\n")+1:]}}}, err
	})
	return models.Provider{Name: "last-line", Open: func(*settings.Spec) (endpoint.Endpoint, error) {
		return endpoint.Endpoint{
			Chat:    func(chat endpoint.ChatRequest) (any, error) { return chat.Messages[len(chat.Messages)-1].Content, nil },
			Connect: func(string) (endpoint.Caller, error) { return echo, nil },
		}, nil
	}}
}
