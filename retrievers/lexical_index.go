package retrievers

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/retrievers/internal/index"
	"github.com/claimgrid/claimgrid/retrievers/internal/search"
	"github.com/claimgrid/claimgrid/stages"
)

// minStoredBytes is the size from which an index is stored. A smaller corpus is indexed in a few milliseconds.
const minStoredBytes = 512 << 10

// indexStage returns the one index of a corpus under an analysis.
func indexStage(ctx context.Context, graph *stages.Graph, corpus *datasets.Corpus, a analysis) (*search.Collection, error) {
	return stages.Get(ctx, graph, stages.NewKey("collection", corpus.Key, a.key), func(ctx context.Context) (*search.Collection, error) {
		x, err := indexOf(ctx, graph, corpus, a)
		if err != nil {
			return nil, err
		}
		return search.NewCollection(x, a.Analyzer), nil
	})
}

// indexOf is given the graph's context, since a stored index that proves damaged is written again under it.
func indexOf(ctx context.Context, graph *stages.Graph, corpus *datasets.Corpus, a analysis) (*index.Index, error) {
	builder := index.Builder{Analyzer: a.Analyzer}
	if corpus.Size < minStoredBytes {
		documents, meter := metered(ctx, "indexing", corpus)
		defer meter.End()
		return builder.Build(ctx, documents)
	}
	write := func(w io.Writer) error {
		documents, meter := metered(ctx, "indexing", corpus)
		defer meter.End()
		return builder.Write(ctx, documents, w)
	}
	const fileName = "index"
	build := func(_ context.Context, dir string) error {
		err := atomicfile.Write(filepath.Join(dir, fileName), write)
		if err != nil && !fault.EndsRun(err) && ctx.Err() == nil {
			return fault.Fatal(fmt.Errorf("storing the index of %s: %w", corpus.Name, err))
		}
		return err
	}
	open := func(dir string) (*index.Index, error) { return index.Open(filepath.Join(dir, fileName), write) }
	return stages.Reproducible(ctx, graph, stages.NewKey("index", index.Version, corpus.Key, a.key), build, open)
}
