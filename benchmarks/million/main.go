// Command million is the library's side of benchmarks/suites/million.py. It answers one claim, for which it builds
// the index or opens the stored one. It then times each search that its arguments name as METHOD:DEPTH, and prints JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

type options struct {
	folder, cache, stopList, profile string
	passes                           int
	searches                         []string
}

type measurements struct {
	Seconds  float64           `json:"seconds"` // from the files to the first claim's ranking
	Searches map[string]search `json:"searches"`
}

type search struct {
	Seconds float64             `json:"seconds"` // of the best pass over all claims
	First   map[string][]string `json:"first"`   // each claim's first ten passages
}

func main() {
	var o options
	flag.StringVar(&o.folder, "folder", "", "the folder that passages.py has filled")
	flag.StringVar(&o.cache, "cache", "", "the folder of the cache")
	flag.StringVar(&o.stopList, "stopwords", "terrier", "the stop list")
	flag.StringVar(&o.profile, "profile", "", "write a CPU profile to this file")
	flag.IntVar(&o.passes, "passes", 1, "timed passes over the claims")
	flag.Parse()
	o.searches = flag.Args()
	if err := run(context.Background(), o); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) error {
	if o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	graph := stages.NewGraph(ctx, stages.Folder(o.cache))
	defer graph.Close()
	env := retrievers.NewEnv(retrievers.Builtins(), graph, nil)

	start := time.Now()
	claims, err := readClaims(o)
	if err != nil {
		return err
	}
	if _, err := timeSearch(ctx, env, options{stopList: o.stopList, passes: 1}, "bm25:10", claims[:1]); err != nil {
		return err
	}
	m := measurements{time.Since(start).Seconds(), map[string]search{}}
	for _, name := range o.searches {
		m.Searches[name], err = timeSearch(ctx, env, o, name, claims)
		if err != nil {
			return err
		}
	}
	return json.NewEncoder(os.Stdout).Encode(m)
}

func readClaims(o options) ([]datasets.Item, error) {
	finder := files.NewFinder(o.folder, o.folder, nil)
	finder.Stages = stages.Folder(o.cache)
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == "collection" })]
	table := map[string]any{
		"corpus": finder.Source(settings.File, "passages.tsv"), "path": finder.Source(settings.File, "claims.tsv"), "language": "eng",
	}
	spec, err := settings.Decode(format.Name, format.AllKeys(), table, nil)
	if err != nil {
		return nil, err
	}
	split, err := format.Read(datasets.Retrieve, spec)
	if err != nil {
		return nil, err
	}
	return split.Items, nil
}

// timeSearch builds a new retriever for each pass, so that no pass finds the scores of an earlier one.
func timeSearch(ctx context.Context, env retrievers.Env, o options, name string, claims []datasets.Item) (search, error) {
	method, depthText, _ := strings.Cut(name, ":")
	depth, err := strconv.Atoi(depthText)
	if err != nil {
		return search{}, fmt.Errorf("%q is not METHOD:DEPTH", name)
	}
	table := map[string]any{"stemmer": "snowball", "stopwords": o.stopList, "depth": depth}
	spec, err := settings.Decode(method, env.RetrieverDefinition(&settings.Spec{Type: method}).AllKeys(), table, nil)
	if err != nil {
		return search{}, err
	}
	found := search{Seconds: math.Inf(1), First: map[string][]string{}}
	for range o.passes {
		start := time.Now()
		retriever, err := env.Retriever(spec)
		if err != nil {
			return search{}, err
		}
		first, err := searchAll(ctx, retriever, claims)
		if err != nil {
			return search{}, err
		}
		found.Seconds = min(found.Seconds, time.Since(start).Seconds())
		for i, claim := range claims {
			found.First[claim.Input.ID] = first[i]
		}
	}
	return found, nil
}

// searchAll returns each claim's first ten passages. Its queries have no ids, so each pass analyses them again.
func searchAll(ctx context.Context, retriever retrievers.Retriever, claims []datasets.Item) ([][]string, error) {
	first := make([][]string, len(claims))
	var group errgroup.Group
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < len(claims); i = int(taken.Add(1)) - 1 {
				in := claims[i].Input
				hits, err := retriever.Search(ctx, retrievers.Query{Text: in.Text, Language: in.Language, Corpus: in.Corpus})
				if err != nil {
					return err
				}
				for _, hit := range hits[:min(10, len(hits))] {
					first[i] = append(first[i], hit.ID)
				}
			}
			return nil
		})
	}
	return first, group.Wait()
}
