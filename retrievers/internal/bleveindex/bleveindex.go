// Package bleveindex runs Bleve's engine on texts that are already analysed.
//
// The index is built offline into a single segment, since Bleve's BM25 takes
// statistics from the segments as they happen to lie.
package bleveindex

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/whitespace"
	"github.com/blevesearch/bleve/v2/mapping"
	"github.com/blevesearch/bleve/v2/search/query"
	"github.com/blevesearch/bleve/v2/search/searcher"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
)

// Version changes whenever the folder's layout or Bleve's scores do.
const Version = 1

const (
	field     = "text"
	subfolder = "bleve"
)

// Build fills dir with the index of some documents. Scoring is Bleve's name
// for a model.
func Build(ctx context.Context, dir, scoring string, a *analyzer.Analyzer, documents iter.Seq2[datasets.Document, error]) error {
	layout, err := newMapping(scoring)
	if err != nil {
		return err
	}
	builder, err := bleve.NewBuilder(filepath.Join(dir, subfolder), layout, map[string]any{"buildPathPrefix": dir, "batchSize": 5000})
	if err != nil {
		return writeError(err)
	}
	var m manifest
	for document, err := range documents {
		if err := errors.Join(err, context.Cause(ctx)); err != nil {
			return err
		}
		terms := a.Terms(document.Text)
		m.Documents++
		if len(terms) == 0 {
			m.Empty++
		}
		if err := builder.Index(document.ID, map[string]any{field: strings.Join(terms, " ")}); err != nil {
			return writeError(err)
		}
	}
	if m.Documents > 0 { // Bleve cannot finish an index of nothing
		if err := builder.Close(); err != nil {
			return writeError(err)
		}
	}
	return writeError(m.write(dir))
}

func writeError(err error) error {
	if err == nil {
		return nil
	}
	return fault.Fatal(fmt.Errorf("writing Bleve's index to the cache: %w", err))
}

func newMapping(scoring string) (mapping.IndexMapping, error) {
	text := bleve.NewTextFieldMapping()
	text.Analyzer = "terms"
	text.Store, text.DocValues, text.IncludeTermVectors, text.IncludeInAll = false, false, false, false
	layout := bleve.NewIndexMapping()
	layout.ScoringModel = scoring
	layout.DefaultMapping.AddFieldMappingsAt(field, text)
	return layout, layout.AddCustomAnalyzer(text.Analyzer, map[string]any{"type": custom.Name, "tokenizer": whitespace.Name})
}

// An Index is safe for concurrent use.
type Index struct {
	Documents int
	Empty     int // documents without a term

	engine bleve.Index // nil if there are no documents
}

// Above ten terms Bleve would sum their scores in an order that follows the
// documents' order in the index, which is random. Equal documents would then
// not tie. Its one setting for this is a package variable.
var sumInFixedOrder = sync.OnceFunc(func() { searcher.DisjunctionHeapTakeover = math.MaxInt })

// Open opens the index that Build left, unless a byte of it has changed.
func Open(dir string) (*Index, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	x := &Index{Documents: m.Documents, Empty: m.Empty}
	if m.Documents > 0 {
		sumInFixedOrder()
		x.engine, err = bleve.OpenUsing(filepath.Join(dir, subfolder), map[string]any{"read_only": true})
	}
	return x, err
}

// Close releases the index's files.
func (x *Index) Close() error {
	if x.engine == nil {
		return nil
	}
	return x.engine.Close()
}

// Search returns the best documents that hold one of the terms, sorted by
// answers.Compare. If among is not nil, it holds the only ids to consider.
func (x *Index) Search(ctx context.Context, terms []string, limit int, among []string) ([]answers.Hit, error) {
	limit = min(limit, x.Documents)
	if limit < 1 || len(terms) == 0 || among != nil && len(among) == 0 {
		return nil, nil
	}
	// Bleve breaks ties by position in its index, so the list must reach past
	// the last document that ties for the last place.
	for size := limit + 16; ; size *= 4 {
		result, err := x.engine.SearchInContext(ctx, bleve.NewSearchRequestOptions(newQuery(terms, among), size, 0, false))
		if err != nil {
			return nil, fmt.Errorf("searching Bleve's index: %w", err)
		}
		hits := make([]answers.Hit, len(result.Hits))
		for i, hit := range result.Hits {
			hits[i] = answers.Hit{ID: hit.ID, Score: hit.Score}
		}
		if len(hits) < size || hits[size-1].Score < hits[limit-1].Score {
			slices.SortFunc(hits, answers.Compare)
			return hits[:min(limit, len(hits))], nil
		}
	}
}

// newQuery is what Bleve's match query makes of a text with these terms.
func newQuery(terms, among []string) query.Query {
	anyTerm := bleve.NewDisjunctionQuery()
	for _, term := range terms {
		clause := bleve.NewTermQuery(term)
		clause.SetField(field)
		anyTerm.AddQuery(clause)
	}
	if among == nil {
		return anyTerm
	}
	filtered := bleve.NewBooleanQuery()
	filtered.Must = anyTerm
	filtered.AddFilter(bleve.NewDocIDQuery(slices.Compact(slices.Sorted(slices.Values(among)))))
	return filtered
}
