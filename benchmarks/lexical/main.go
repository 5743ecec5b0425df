// Command lexical is claimgrid's side of the library's rows in
// benchmarks/suites/lexical.py. It indexes a corpus into an empty cache, runs some
// queries, and prints its measurements as JSON.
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
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

type options struct {
	corpus, queries, qrels, stopList, method, profile string
	passes                                            int
}

type measurements struct {
	IndexSeconds float64 `json:"index_seconds"`
	PeakBytes    int64   `json:"peak_bytes"`
	QuerySeconds float64 `json:"query_seconds"` // the best pass over all queries
}

func main() {
	var o options
	flag.StringVar(&o.corpus, "corpus", "", "TSV file of documents")
	flag.StringVar(&o.queries, "queries", "", "TSV file of queries")
	flag.StringVar(&o.qrels, "qrels", "", "their judgments")
	flag.StringVar(&o.stopList, "stopwords", "", "file of stop words")
	flag.StringVar(&o.method, "method", "bm25-lucene", "the retriever")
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
	cache, err := os.MkdirTemp("", "claimgrid-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	graph := stages.NewGraph(ctx, cache)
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
	retriever, err := newRetriever(graph, o)
	if err != nil {
		return m, err
	}
	// The first search builds the index and stores it.
	if err := searchAll(ctx, retriever, split.Items[:1], 0); err != nil {
		return m, err
	}
	m.IndexSeconds = time.Since(start).Seconds()
	m.PeakBytes, err = peakBytes()
	if err != nil || o.passes == 0 {
		return m, err
	}

	m.QuerySeconds = math.Inf(1)
	for pass := range o.passes {
		start := time.Now()
		if err := searchAll(ctx, retriever, split.Items, pass); err != nil {
			return m, err
		}
		m.QuerySeconds = min(m.QuerySeconds, time.Since(start).Seconds())
	}
	return m, nil
}

func readCollection(o options) (*datasets.Split, error) {
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == "collection" })]
	table := map[string]any{"corpus": o.corpus, "path": o.queries, "qrels": o.qrels, "language": "eng"}
	spec, err := settings.Decode(format.Name, format.AllKeys(), table, nil)
	if err != nil {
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
	spec, err := settings.Decode(o.method, defs[i].AllKeys(), map[string]any{"stemmer": "none", "stopwords_file": o.stopList}, nil)
	if err != nil {
		return nil, err
	}
	return retrievers.NewEnv(defs, graph, nil).Retriever(spec)
}

// searchAll pads each query with spaces by the number of the pass, so that no
// pass finds its queries already analysed.
func searchAll(ctx context.Context, retriever retrievers.Retriever, items []datasets.Item, pass int) error {
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for share := range slices.Chunk(items, (len(items)+workers-1)/workers) {
		group.Go(func() error {
			for _, item := range share {
				in := item.Input
				query := retrievers.Query{Text: in.Text + strings.Repeat(" ", pass), Language: in.Language, Corpus: in.Corpus, Limit: 100}
				if _, err := retriever.Search(ctx, query); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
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
