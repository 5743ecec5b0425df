package predictions

import (
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// marcoColumns names the fields of MS MARCO's lines: query, document, rank and perhaps score.
func marcoColumns(fields []string) []string {
	switch {
	case len(fields) < 3 || len(fields) > 4 || fields[1] == "Q0" || !records.IsNumber(fields[2]):
		return nil
	case strings.HasPrefix(fields[0], "#"): // a comment such as "#seed = 7"
		return nil
	case len(fields) == 3:
		return []string{"query", "document", "rank"}
	case !records.IsDigits(records.Whole(fields[2])):
		return nil
	}
	return []string{"query", "document", "rank", "score"}
}

// hasOneNumber reports whether a run has lines of query, document and a number that no header names.
func hasOneNumber(file *records.Reader) bool { return file.Headerless && len(file.Header) == 3 }

// refuseFalseRanks stops such a run unless its numbers rise down each query's lines, as ranks do and scores don't.
func refuseFalseRanks(file *records.Reader, run map[string][]rankedHit, lines map[string][]int) {
	for _, query := range slices.Sorted(maps.Keys(run)) {
		for i, hit := range run[query] {
			if i > 0 && hit.rank <= run[query][i-1].rank {
				file.Failf(lines[query][i], "the third field does not rise down the lines of query %s, so it may be a score or a rank: "+
					`give --order score or --order rank (in a config, the key "order")`, records.Quote(query))
				return
			}
		}
	}
}
