// Command dense is claimgrid's side of benchmarks/suites/dense.py.
//
// Usage: dense FOLDER DIMENSIONS DEPTH PASSES
//
// It searches documents.f32 with queries.f32, both in FOLDER, as a run does:
// through the dense retriever and the model cache, one call for each query,
// 256 at once. A first pass over the queries fills the cache. It prints as JSON
// the seconds of the fastest of the further passes, and the rankings.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

const atOnce = 256

func main() {
	var dim, depth, passes int
	if _, err := fmt.Sscan(strings.Join(os.Args[min(2, len(os.Args)):], " "), &dim, &depth, &passes); err != nil {
		log.Fatal("usage: dense FOLDER DIMENSIONS DEPTH PASSES")
	}
	if err := run(context.Background(), os.Args[1], dim, depth, passes); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder string, dim, depth, passes int) error {
	vectors := lookup{}
	documents, documentsErr := vectors.read(folder, "documents", dim)
	queries, queriesErr := vectors.read(folder, "queries", dim)
	if err := errors.Join(documentsErr, queriesErr); err != nil {
		return err
	}
	provider := models.Provider{Name: "lookup", Open: vectors.open}
	graph, hub := stages.NewGraph(ctx, folder), models.NewHub([]models.Provider{provider}, models.Options{Cache: folder})
	defer hub.Close()
	defer graph.Close()
	retriever, err := build(retrievers.NewEnv(retrievers.Builtins(), graph, hub), provider)
	if err != nil {
		return err
	}

	corpus := datasets.NewCorpus("documents", documents)
	rankings, err := searchAll(ctx, retriever, corpus, queries, depth)
	seconds := math.Inf(1)
	for pass := 0; pass < passes && err == nil; pass++ {
		start := time.Now()
		rankings, err = searchAll(ctx, retriever, corpus, queries, depth)
		seconds = min(seconds, time.Since(start).Seconds())
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": seconds, "rankings": rankings})
}

func build(env retrievers.Env, provider models.Provider) (retrievers.Retriever, error) {
	model, err := settings.Decode(provider.Name, provider.AllKeys(), map[string]any{"model": "vectors"}, nil)
	if err != nil {
		return nil, err
	}
	defs := retrievers.Builtins()
	dense := defs[slices.IndexFunc(defs, func(d retrievers.Definition) bool { return d.Name == "dense" })]
	spec, err := settings.Decode(dense.Name, dense.AllKeys(), map[string]any{"model": model}, nil)
	if err != nil {
		return nil, err
	}
	return env.Retriever(spec)
}

func searchAll(
	ctx context.Context, retriever retrievers.Retriever, corpus *datasets.Corpus, queries []datasets.Document, depth int,
) ([][]answers.Hit, error) {
	rankings := make([][]answers.Hit, len(queries))
	var searches errgroup.Group
	searches.SetLimit(atOnce)
	for i, query := range queries {
		searches.Go(func() (err error) {
			ctx, _ := trace.Start(ctx)
			rankings[i], err = retriever.Search(ctx, retrievers.Query{ID: query.ID, Text: query.Text, Corpus: corpus, Limit: depth})
			return err
		})
	}
	return rankings, searches.Wait()
}

// lookup is an embedding model that knows each text's vector beforehand.
type lookup map[string][]float32

// read adds the rows of NAME.f32, and returns a document for each.
func (l lookup) read(folder, name string, dim int) ([]datasets.Document, error) {
	raw, err := os.ReadFile(filepath.Join(folder, name+".f32"))
	if err != nil {
		return nil, err
	}
	values := make([]float32, len(raw)/4)
	if _, err := binary.Decode(raw, binary.LittleEndian, values); err != nil {
		return nil, err
	}
	var documents []datasets.Document
	for row := range slices.Chunk(values, dim) {
		id := strconv.Itoa(len(documents))
		documents, l[name+id] = append(documents, datasets.Document{ID: id, Text: name + id}), row
	}
	return documents, nil
}

func (l lookup) open(*settings.Spec) (endpoint.Endpoint, error) {
	return endpoint.Endpoint{
		Embed:   func(taskType string) (any, error) { return taskType, nil },
		Connect: func(string) (endpoint.Caller, error) { return l, nil },
	}, nil
}

// Call answers a batch of texts.
func (l lookup) Call(_ context.Context, request endpoint.Request) (endpoint.Response, error) {
	var response endpoint.Response
	for _, text := range request.Texts {
		response.Answers = append(response.Answers, endpoint.Answer{Vector: l[text]})
	}
	return response, nil
}
