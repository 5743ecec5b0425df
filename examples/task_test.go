package examples_test

import (
	"context"
	"log"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/baselines"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
)

// attribute is the task of finding who made the claim that a report quotes.
const attribute datasets.Task = "attribute"

// A task is a row that says what an answer is and how it is scored, and some methods.
// The format "table" then reads its files, and every command works with it.
func Example_ownTask() {
	registry := components.Builtins()
	registry.Tasks = append(registry.Tasks, tasks.Definition{
		Shape: datasets.Shape{
			Task:    attribute,
			Text:    true, // an answer is a text; it could also be, or include, a label or a ranking
			Columns: datasets.Columns{Input: []string{"report"}, Reference: []string{"speaker"}},
		},
		Help:     "names the speaker whose claim a report quotes",
		Metrics:  []string{"ROUGE-1"},
		Baseline: "first-word",
	})
	registry.Methods = append(registry.Methods,
		speakerMethod("first-word", "answers with the report's first word", func(report string) string {
			word, _, _ := strings.Cut(report, " ")
			return word
		}),
		speakerMethod("before-said", `answers with the words before "said"`, func(report string) string {
			speaker, _, _ := strings.Cut(report, " said")
			return speaker
		}),
	)
	if err := runConfig("testdata/attribute.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// before-said: ROUGE-1 0.80
	// first-word: ROUGE-1 0.39
}

// speakerMethod makes a method of the task from a function of the report's text.
func speakerMethod(name, help string, speakerIn func(report string) string) runners.Definition {
	predict := runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
		return runners.One(answers.Prediction{Text: speakerIn(in.Text)}), nil
	})
	return runners.Definition{
		Task: attribute, Name: name, Help: help,
		Build: func(runners.Env, *settings.Spec) (runners.Method, error) { return predict, nil },
	}
}

// A task whose answer is a label can take its methods from package baselines.
func Example_ownLabelTask() {
	const topic datasets.Task = "topic"
	registry := components.Builtins()
	registry.Tasks = append(registry.Tasks, tasks.Definition{
		Shape:    datasets.Shape{Task: topic, Label: true, Columns: datasets.Columns{Label: []string{"topic"}}},
		Help:     "names the topic of a claim",
		Metrics:  []string{"accuracy"},
		Baseline: "majority",
	})
	registry.Methods = append(registry.Methods, baselines.Majority(topic), baselines.Random(topic), baselines.Nearest(topic))
	if err := runConfig("testdata/topic.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// nearest: accuracy 1.00
	// majority: accuracy 0.50
}
