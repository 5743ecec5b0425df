package examples_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/settings"
)

// readArrows reads a file whose lines are "post => claim".
func readArrows(_ datasets.Task, spec *settings.Spec) (*datasets.Split, error) {
	file := spec.Source("path")
	text, err := os.ReadFile(file.Path)
	if err != nil {
		return nil, err
	}
	split := &datasets.Split{HasGold: true}
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		post, claim, found := strings.Cut(line, " => ")
		if !found {
			return nil, fmt.Errorf("%s: line %d has no arrow", file.Name, i+1)
		}
		split.Items = append(split.Items, datasets.Item{
			Input: datasets.Input{ID: strconv.Itoa(i), Text: post, Language: spec.Text("language")},
			Gold:  answers.Gold{Text: claim},
		})
	}
	return split, nil
}

// removeHashtags drops a row that has no other words.
func removeHashtags(_ context.Context, row datasets.Item) (datasets.Item, error) {
	words := slices.DeleteFunc(strings.Fields(row.Input.Text), func(word string) bool { return word[0] == '#' })
	if len(words) == 0 {
		return row, preparation.Drop("only-hashtags", row.Input.Text)
	}
	row.Input.Text = strings.Join(words, " ")
	return row, nil
}

// A format reads the file of one split. A step keeps, changes or drops one row.
func Example_ownFormatAndStep() {
	registry := components.Builtins()
	registry.Formats = append(registry.Formats, datasets.Format{
		Name:  "arrows",
		Help:  "a post, an arrow and a claim on each line",
		Tasks: []datasets.Task{datasets.Normalize},
		Read:  readArrows,
	})
	registry.Steps = append(registry.Steps, preparation.Definition{
		Name:   "no-hashtags",
		Help:   "removes a text's hashtags",
		Result: "cleaned",
		Build:  func(preparation.Env, *settings.Spec) (preparation.Step, error) { return removeHashtags, nil },
	})
	if err := runConfig("testdata/arrows.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// copy: ROUGE-1 0.60
	// copy: ROUGE-1 1.00
}
