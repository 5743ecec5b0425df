// Package audit describes data and finds what in it would mislead: repeats,
// overlap between splits, texts that say nothing, and recall that no system can
// reach. It counts and reports; it changes and drops nothing.
package audit

import (
	"context"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
)

// A Split is a named split of a dataset.
type Split struct {
	Name string
	*datasets.Split
}

// A Check is one thing that an audit looks for.
type Check string

// The checks. Those on overlap compare a split with an earlier one.
const (
	RepeatedInput       Check = "repeated-input"       // items with the text of an earlier item
	RepeatedItem        Check = "repeated-item"        // the same, and with its evidence too
	ConflictingLabels   Check = "conflicting-labels"   // repeated items with another label
	EmptyInput          Check = "empty-input"          // see saysNothing
	EmptyGold           Check = "empty-gold"           // likewise
	NoEvidence          Check = "no-evidence"          // items without any, where others have some
	TrailingNone        Check = "trailing-none"        // inputs that end in an exporter's None
	InputOverlap        Check = "input-overlap"        // items whose text is in the other split
	GoldOverlap         Check = "gold-overlap"         // items whose gold text, or a relevant document, is
	EmptyDocument       Check = "empty-document"       // in the corpus or the items' pools
	RepeatedDocument    Check = "repeated-document"    // documents with the text of an earlier one in their pool
	DuplicateDocument   Check = "duplicate-document"   // copies that merge_duplicates would take out; listed only if there are any
	QueryInCorpus       Check = "query-in-corpus"      // queries whose pool has a document with their id and their text
	UnjudgedQuery       Check = "unjudged-query"       // these take no part in retrieval means
	UnreachableRelevant Check = "unreachable-relevant" // relevant documents that are not in the query's pool
)

// A Finding is what one check found in one split. Its Count may be zero.
type Finding struct {
	Check   Check  `json:"check"`
	Against string `json:"against,omitempty"` // the other split of an overlap
	Count   int    `json:"count"`
	Of      int    `json:"of"`

	// Loose is the count when case, spacing and Unicode composition are ignored.
	// It equals Count for a check that compares no texts.
	Loose int `json:"loose"`

	// IDs are those of the first few items or documents counted, and Example is
	// the start of the first one's text.
	IDs     []string `json:"ids,omitempty"`
	Example string   `json:"example,omitempty"`
}

// A Ceiling is the mean R@K of a perfect ranking, over the judged queries.
type Ceiling struct {
	K     int     `json:"k"`
	Value float64 `json:"value"`
	N     int     `json:"n"`
}

// A Report is the audit of one split.
type Report struct {
	Findings []Finding `json:"findings"`
	Ceilings []Ceiling `json:"recall_ceilings,omitempty"`
}

// Inspect runs every check that applies to the split, compares it with the
// earlier ones, and gives the ceiling on recall at each cutoff.
func Inspect(ctx context.Context, split Split, earlier []Split, cutoffs []int) (Report, error) {
	report := Report{Findings: itemFindings(split.Split)}
	for _, other := range earlier {
		report.Findings = append(report.Findings, overlap(split, other)...)
	}
	return report, report.addRetrieval(ctx, split.Items, cutoffs)
}

// consider counts one item or document, which the check may have found exactly,
// or only loosely.
func (f *Finding) consider(id, text string, exact, loose bool) {
	const mostIDs, exampleLength = 5, 60
	f.Of++
	if exact || loose {
		f.Loose++
	}
	if !exact {
		return
	}
	f.Count++
	if f.Count == 1 {
		f.Example = strings.Join(strings.Fields(text), " ")
		if chars := []rune(f.Example); len(chars) > exampleLength {
			f.Example = string(chars[:exampleLength-1]) + "…"
		}
	}
	if len(f.IDs) < mostIDs {
		f.IDs = append(f.IDs, id)
	}
}

// note is consider for a check that has no loose form.
func (f *Finding) note(id, text string, found bool) { f.consider(id, text, found, false) }

// applied returns the findings of the checks that had something to look at.
func applied(findings ...Finding) []Finding {
	var kept []Finding
	for _, f := range findings {
		if f.Of > 0 {
			kept = append(kept, f)
		}
	}
	return kept
}
