package bundle

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
)

// A run of format 1 is repeated under the defaults that it had. Only the fields
// that it had are compared, and the wording of its messages is not.

// laterFields are those that a replay may give and a run of format 1 lacks.
var laterFields = patterns(
	"cell/depth", "cell/params", "cell/counts/truncated-documents",
	"cell/usage/unpriced", "cell/usage/free",
	"cell/metrics/*/blind", "cell/slices/*/*/blind", "cell/metrics/*/depth", "cell/slices/*/*/depth",
	"item/*/*/schema", "item/*/*/usage/unpriced", "item/*/*/usage/free", // of steps and of checks
	"item/counts/truncated-documents",
)

// rewordedFields hold messages, or hashes of settings that have since gained keys.
var rewordedFields = patterns(
	"summary/format", "summary/warnings", "summary/prepared/*/file",
	"cell/id", "cell/inputs", "cell/warnings",
	"item/warnings", "item/error", "row/detail",
)

var (
	cellIDs     = patterns("summary/published/*/cells", "summary/derived/*/cells")
	metricNames = patterns("summary/metrics", "summary/published/*/metric", "summary/report/metrics")
	predictions = patterns("item/prediction")
)

func (s *storedRun) isOlder() bool { return s.summary.Format < results.Format }

// excusedInFormat1 reports whether a difference comes from the newer format alone.
func (c *comparison) excusedInFormat1(record object, d difference) bool {
	stored, wasText := d.stored.(string)
	replayed, _ := d.replayed.(string)
	last := d.field[len(d.field)-1]
	switch {
	case rewordedFields.has(d.field):
		return true
	case d.stored == nil && predictions.has(d.field): // a failed item kept no part of its answer
		return record["status"] != string(models.OK)
	case d.stored == nil:
		return laterFields.has(d.field)
	case !wasText:
		return false
	case cellIDs.has(d.field):
		return c.ids[stored] == replayed
	case metricNames.has(d.field):
		return stored == strings.Replace(replayed, ":ascii", "", 1)
	case last == "signature":
		return withoutSettings(stored) == withoutSettings(metrics.FormerSignature(replayed))
	}
	return strings.HasSuffix(last, "stopwords") && stored == "default" && replayed == "english"
}

// ofQueriesIn yields the lines of a replayed TREC run for the queries that the stored
// one has. In format 1 a failed item had no lines, whichever part of it had failed.
func ofQueriesIn(stored, replayed iter.Seq2[string, error]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		queries := map[string]bool{}
		for line, err := range stored {
			if err != nil {
				yield("", err)
				return
			}
			query, _, _ := strings.Cut(line, " ")
			queries[query] = true
		}
		for line, err := range replayed {
			query, _, _ := strings.Cut(line, " ")
			if (err != nil || queries[query]) && !yield(line, err) {
				return
			}
		}
	}
}

// withoutSettings takes the hash of its settings from a check's signature.
func withoutSettings(signature string) string {
	before, _, _ := strings.Cut(signature, "|settings:")
	return before
}

// useFormerNames gives the scores of a replayed cell or item the names that they had in format 1.
func useFormerNames(record object) {
	groups := []any{record["metrics"], record["scores"]}
	for _, slice := range partsOf(record["slices"]) {
		groups = append(groups, slice)
	}
	for _, group := range groups {
		scores, _ := group.(object)
		for name, score := range scores {
			if former := metrics.FormerName(name); former != name {
				delete(scores, name)
				scores[former] = score
			}
		}
	}
}

// A fix is a change since format 1 that no setting undoes, so a replay may rightly differ.
type fix struct {
	words string

	// explains reports whether the fix can cause a difference in a record of a cell.
	explains func(cell results.Cell, record change, d difference) bool
}

var fixes = []fix{
	{"a failure now zeroes only the part of the answer that failed", func(_ results.Cell, item change, d difference) bool {
		return d.is("item/scores", "item/checks") && item.stored["status"] != string(models.OK) && item.replayed["status"] != string(models.OK)
	}},
	{"a failed item now counts as a wrong label", func(cell results.Cell, _ change, d difference) bool {
		return cell.Failed > 0 && hasRule(cell, d, "|failed:")
	}},
	{"strict F1 now counts evidence only within the task's official limit", func(cell results.Cell, _ change, d difference) bool {
		return hasRule(cell, d, "|depth:")
	}},
	{"gold-seen now covers all that the system could learn from", func(_ results.Cell, _ change, d difference) bool {
		return d.is("item/slice")
	}},
	{"a reply to a prompt that the server cut now fails as too-long", func(_ results.Cell, _ change, d difference) bool {
		return d.is("item/status", "item/steps/*/status") && d.replayed == string(models.TooLong)
	}},
	{"replies are now read by a rule that takes one plain meaning or none", func(_ results.Cell, item change, d difference) bool {
		read := d.is("item/status", "item/prediction/text", "item/prediction/label", "item/prediction/premises",
			"item/steps/*/reasoning", "item/counts", "item/checks")
		return read && item.replayed["status"] != string(models.TooLong) && hasSameFirstReply(item)
	}},
	{"a query no longer finds itself in the corpus", func(_ results.Cell, item change, d difference) bool {
		found := d.is("item/prediction/ranking/*/id", "item/evidence/*/id") && d.stored == item.stored["id"]
		return found || d.is("hit/document") && d.stored == item.stored["query"]
	}},
	{"depth now counts documents, where it counted their passages", func(cell results.Cell, _ change, d difference) bool {
		return cell.Params["passage_words"] != nil && d.is("item/prediction/ranking", "item/evidence")
	}},
	{"data files are now read rightly where quoting is mixed, a value is NaN, or docno stands beside docid",
		func(_ results.Cell, _ change, d difference) bool { return d.is("item/input", "item/gold") }},
}

func (d difference) is(paths ...string) bool { return patterns(paths...).has(d.field) }

// hasRule reports whether a difference is in a score whose signature now has some field.
func hasRule(cell results.Cell, d difference, rule string) bool {
	return d.is("cell/metrics/*") && strings.Contains(cell.Metrics[d.field[2]].Signature, rule)
}

func hasSameFirstReply(item change) bool {
	first := func(record object) any {
		for _, calls := range []any{record["steps"], record["checks"]} {
			list, _ := calls.([]any)
			for _, call := range list {
				if reply := partsOf(call)["reply"]; reply != nil {
					return reply
				}
			}
		}
		return nil
	}
	return isSameValue(first(item.stored), first(item.replayed))
}

// A fixFinder gathers the fixes that can explain the differences of one cell.
type fixFinder struct {
	cell  results.Cell // as replayed
	found []string
}

func (f *fixFinder) see(record change) {
	for _, fix := range fixes {
		if slices.ContainsFunc(record.differences, func(d difference) bool { return fix.explains(f.cell, record, d) }) {
			f.found = lists.AppendNew(f.found, fmt.Sprintf("a fix since format 1 bears on this: %s (see CHANGELOG.md)", fix.words))
		}
	}
}
