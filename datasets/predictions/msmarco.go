package predictions

import (
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
)

var marcoNames = []string{"query", "document", "rank", "score"}

// marcoColumns names the fields of MS MARCO's lines: query, document, rank and perhaps score.
func marcoColumns(fields []string) []string {
	switch {
	case len(fields) < 3 || len(fields) > 4 || fields[1] == "Q0" || !records.IsNumber(fields[2]):
		return nil
	case strings.HasPrefix(fields[0], "#"): // a comment such as "#seed = 7"
		return nil
	case len(fields) == 3:
		return marcoNames[:3]
	case !records.IsDigits(records.Whole(fields[2])):
		return nil
	}
	return marcoNames
}

// hasOneNumber reports whether a run has lines of query, document and a number that no header names.
func hasOneNumber(file *records.Reader) bool { return file.Headerless && len(file.Header) == 3 }

// firstFalseRank returns the line at which a query's numbers cease to rise, as ranks do and scores don't. It returns 0 if they never do.
func firstFalseRank(l listing) int {
	for i := 1; i < len(l.ranks); i++ {
		if l.ranks[i] <= l.ranks[i-1] {
			return l.lines[i]
		}
	}
	return 0
}

func refuseFalseRank(file *records.Reader, query string, line int) {
	file.Failf(line, "the third field does not rise down the lines of query %s, so it may be a score or a rank: "+
		`give --order score or --order rank (in a config, the key "order")`, records.Quote(query))
}
