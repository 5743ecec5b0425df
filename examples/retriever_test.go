package examples_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

// longWords scores a document by the query's long words that it has.
type longWords struct{ letters int }

func (r longWords) Search(_ context.Context, query retrievers.Query) ([]answers.Hit, error) {
	var hits []answers.Hit
	for document, err := range query.Corpus.Documents {
		if err != nil {
			return nil, err
		}
		hit := answers.Hit{ID: document.ID}
		for word := range strings.FieldsSeq(query.Text) {
			if len(word) >= r.letters && strings.Contains(document.Text, word) {
				hit.Score++
			}
		}
		if hit.Score > 0 && (query.Among == nil || slices.Contains(query.Among, hit.ID)) {
			hits = append(hits, hit)
		}
	}
	slices.SortFunc(hits, answers.Compare)
	return hits[:min(query.Limit, len(hits))], nil
}

// A retriever in the registry works wherever a built-in one does: as a system,
// in a fusion, and to choose examples or evidence. Its keys can be axes.
func Example_ownRetriever() {
	registry := components.Builtins()
	registry.Retrievers = append(registry.Retrievers, retrievers.Definition{
		Name: "long-words",
		Help: "counts the query's long words in a document",
		Keys: []settings.Key{{Name: "letters", Kind: settings.Int, Default: 5, Range: settings.AtLeast(1), Help: "the least length of a word"}},
		Build: func(_ retrievers.Env, spec *settings.Spec) (retrievers.Retriever, error) {
			return longWords{spec.Int("letters")}, nil
		},
	})
	if err := run("testdata/retrieve.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// long-words letters=5: MRR 1.00
	// long-words letters=7: MRR 0.50
	// bm25: MRR 1.00
}

// run runs a config and prints its first metric. To offer all of claimgrid's
// commands with a registry, hand it to cli.Main.
func run(config string, registry *components.Registry) error {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	experiment, err := experiments.Load(config, registry, experiments.Options{})
	if err != nil {
		return err
	}
	summary, err := experiment.Run(context.Background(), experiments.RunOptions{
		Out: filepath.Join(dir, "results"), Cache: filepath.Join(dir, "cache"),
	})
	if err != nil {
		return err
	}
	for _, cell := range summary.Cells {
		fmt.Printf("%s: %s %.2f\n", cell.Label(), summary.Metrics[0], cell.Metrics[summary.Metrics[0]].Value)
	}
	return nil
}
