// Command lexical is claimgrid's side of the library's rows in benchmarks/suites/lexical.py and million.py.
// It indexes a corpus or opens its stored index, runs some queries, and prints its measurements as JSON.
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
	corpus, queries, qrels, stopList, cache string
	method, stemmer, profile                string
	depth, passes                           int
}

type measurements struct {
	IndexSeconds float64 `json:"index_seconds"` // from the files to the first query's ranking
	PeakBytes    int64   `json:"peak_bytes"`
	QuerySeconds float64 `json:"query_seconds"` // the best pass over all queries

	First [][]string `json:"first"` // each query's first ten documents
}

func main() {
	var o options
	flag.StringVar(&o.corpus, "corpus", "", "TSV file of documents")
	flag.StringVar(&o.queries, "queries", "", "TSV file of queries")
	flag.StringVar(&o.qrels, "qrels", "", "their judgments")
	flag.StringVar(&o.stopList, "stopwords", "", "file of stop words")
	flag.StringVar(&o.cache, "cache", "", "folder of the cache (default an empty one)")
	flag.StringVar(&o.method, "method", "bm25-lucene", "the retriever")
	flag.StringVar(&o.stemmer, "stemmer", "none", "its stemmer")
	flag.IntVar(&o.depth, "depth", 100, "its depth")
	flag.StringVar(&o.profile, "profile", "", "write a CPU profile to this file")
	flag.IntVar(&o.passes, "passes", 0, "timed passes over the queries")
	flag.Parse()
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
	if o.cache == "" {
		cache, err := os.MkdirTemp("", "claimgrid-benchmark-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(cache)
		o.cache = cache
	}
	graph := stages.NewGraph(ctx, stages.Folder(o.cache))
	defer graph.Close()
	m, err := measure(ctx, graph, o)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(m)
}

func measure(ctx context.Context, graph *stages.Graph, o options) (m measurements, err error) {
	start := time.Now()
	split, err := readCollection(o)
	if err != nil {
		return m, err
	}
	// The first search builds and stores the index, or opens it.
	if _, err := searchAll(ctx, graph, o, split.Items[:1]); err != nil {
		return m, err
	}
	m.IndexSeconds = time.Since(start).Seconds()
	m.PeakBytes, err = peakBytes()
	if err != nil || o.passes == 0 {
		return m, err
	}

	m.QuerySeconds = math.Inf(1)
	for range o.passes {
		start := time.Now()
		m.First, err = searchAll(ctx, graph, o, split.Items)
		if err != nil {
			return m, err
		}
		m.QuerySeconds = min(m.QuerySeconds, time.Since(start).Seconds())
	}
	return m, nil
}

func readCollection(o options) (*datasets.Split, error) {
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == "collection" })]
	finder := files.NewFinder(".", ".", nil)
	finder.Stages = stages.Folder(o.cache)
	table := map[string]any{"language": "eng"}
	for key, path := range map[string]string{"corpus": o.corpus, "path": o.queries, "qrels": o.qrels} {
		table[key] = finder.Source(settings.File, path)
	}
	spec, err := settings.Decode(format.Name, format.AllKeys(), table, nil)
	if err != nil {
		return nil, err
	}
	if err := finder.Check(spec); err != nil {
		return nil, err
	}
	return format.Read(datasets.Retrieve, spec)
}

func newRetriever(graph *stages.Graph, o options) (retrievers.Retriever, error) {
	defs := retrievers.Builtins()
	i := slices.IndexFunc(defs, func(d retrievers.Definition) bool { return d.Name == o.method })
	if i < 0 {
		return nil, fmt.Errorf("unknown method %q", o.method)
	}
	table := map[string]any{"stemmer": o.stemmer, "stopwords_file": o.stopList, "depth": o.depth}
	spec, err := settings.Decode(o.method, defs[i].AllKeys(), table, nil)
	if err != nil {
		return nil, err
	}
	return retrievers.NewEnv(defs, graph, nil).Retriever(spec)
}

// searchAll returns each query's first ten documents. Its retriever is new and its queries have no
// ids, so it finds neither the scores nor the analysed queries of an earlier pass.
func searchAll(ctx context.Context, graph *stages.Graph, o options, items []datasets.Item) ([][]string, error) {
	retriever, err := newRetriever(graph, o)
	if err != nil {
		return nil, err
	}
	first := make([][]string, len(items))
	var group errgroup.Group
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
				in := items[i].Input
				hits, err := retriever.Search(ctx, retrievers.Query{Text: in.Text, Language: in.Language, Corpus: in.Corpus})
				if err != nil {
					return err
				}
				first[i] = make([]string, min(10, len(hits)))
				for rank := range first[i] {
					first[i][rank] = hits[rank].ID
				}
			}
			return nil
		})
	}
	return first, group.Wait()
}

// peakBytes returns the most memory that the process has held, on Linux.
func peakBytes() (int64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}
