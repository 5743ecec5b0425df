package retrievers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// topKFile answers with the records of a file that holds each claim's best
// passages and their texts.
type topKFile struct {
	graph *stages.Graph
	spec  *settings.Spec
}

// topKRecords finds records by id, and by their claimKey.
// Of several with one claim, the first is kept.
type topKRecords struct {
	byID, byClaim map[string]predictions.TopK
	warnings      []string
}

// claimKey ignores spacing, and whether accents are composed.
func claimKey(claim string) string { return norm.NFC.String(wording.OneLine(claim)) }

func (f topKFile) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	record, err := f.record(ctx, query)
	return wantedOf(record.Hits, query), err
}

func (f topKFile) read(ctx context.Context, source settings.Source) (topKRecords, error) {
	return stages.Get(ctx, f.graph, stageKey(f.spec, source), func(context.Context) (topKRecords, error) {
		all, warnings, err := predictions.ReadTopK(source.Path, readOptions(f.spec, source))
		records := topKRecords{map[string]predictions.TopK{}, map[string]predictions.TopK{}, warnings}
		for _, record := range slices.Backward(all) {
			records.byID[record.QueryID], records.byClaim[claimKey(record.Claim)] = record, record
		}
		return records, cmp.Or(source.CheckUnchanged(), err)
	})
}

// record returns the query's record, or an empty one with a warning.
func (f topKFile) record(ctx context.Context, query Query) (predictions.TopK, error) {
	source, err := fileFor(f.spec, query)
	if err != nil {
		return predictions.TopK{}, err
	}
	records, err := f.read(ctx, source)
	if err != nil {
		return predictions.TopK{}, err
	}
	for _, warning := range records.warnings {
		trace.Warn(ctx, warning)
	}
	claim := claimKey(query.Text)
	record, ok := byQueryID(records.byID, query.ID)
	switch {
	case ok && claimKey(record.Claim) == claim: // even if the claim is repeated, this is its record
	case matchesClaims(f.spec):
		record, ok = records.byClaim[claim]
	case ok:
		trace.Warn(ctx, fmt.Sprintf("%s has another claim under the item's id: is it the file for this split?", source.Name))
	}
	if !ok {
		trace.Warn(ctx, fmt.Sprintf("%s has no record with the item's %s, so nothing was retrieved", source.Name, f.spec.Text("match")))
	}
	return record, nil
}
