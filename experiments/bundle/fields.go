package bundle

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/models"
)

// A replay compares stored results as plain JSON, so that a field is compared
// from the day it is added. What it leaves out is listed here, in regression.go and in format1.go.

// An object is a decoded JSON object.
type object = map[string]any

// A field is the path to a value. It begins with the kind of record that holds
// the value, and a list's elements are numbered from 1.
type field []string

// The kinds of record.
const (
	summaryRecord = "summary" // summary.json, less its cells
	cellRecord    = "cell"
	itemRecord    = "item"
	hitRecord     = "hit" // a line of run.trec
	rowRecord     = "row" // a line of a prepared split's file
)

// volatile lists the fields that describe the command which made a run. The run's
// replies and data do not decide them, so a replay cannot give them again.
var volatile = patterns(
	"summary/provenance/version",
	"summary/provenance/finished",
	"summary/provenance/seconds",
	"summary/provenance/splits", // the flags of the last command that added to the run
	"summary/provenance/only",
	"summary/models",            // what that command asked for and paid
	"summary/derived/*/outcome", // how training went; a replay trains nothing
)

var probabilities = patterns("item/prediction/probabilities")

// excusedProbability excuses a run that was made before predictions kept their probabilities.
// It also excuses their last digits, since a fitted model has those of its processor.
func excusedProbability(d difference) bool {
	const fitted = 1e-6
	if !probabilities.has(d.field) {
		return false
	}
	stored, wasNumber := d.stored.(float64)
	replayed, isNumber := d.replayed.(float64)
	return d.stored == nil && len(d.field) == len(probabilities[0]) || wasNumber && isNumber && math.Abs(stored-replayed) <= fitted
}

// A fieldSet is a list of fields, in which * stands for any one name.
type fieldSet []field

func patterns(paths ...string) fieldSet {
	set := make(fieldSet, len(paths))
	for i, path := range paths {
		set[i] = strings.Split(path, "/")
	}
	return set
}

// has reports whether f is one of the fields, or lies within one.
func (s fieldSet) has(f field) bool {
	return slices.ContainsFunc(s, func(pattern field) bool {
		return len(pattern) <= len(f) && slices.EqualFunc(pattern, f[:len(pattern)], func(a, b string) bool { return a == "*" || a == b })
	})
}

// String names the field as a table would, as in "gold-unseen METEOR".
func (f field) String() string {
	name := strings.Join(f[1:], " ")
	for _, container := range []string{"metrics ", "slices ", "scores ", "prediction "} {
		if f[0] != summaryRecord {
			name = strings.TrimPrefix(name, container)
		}
	}
	if estimates.has(f) {
		name = estimateWords.Replace(strings.TrimSuffix(name, " value"))
	}
	if setting, ok := strings.CutPrefix(name, "params "); ok {
		return "setting " + setting
	}
	return name
}

var (
	estimates     = patterns("cell/metrics", "cell/slices")
	estimateWords = strings.NewReplacer(" ci95 1", " interval, low end", " ci95 2", " interval, high end")
)

// noReply stands for every status of a call that got no reply. A replay knows
// that the reply is missing, but not whether the server failed or was never asked.
const noReply = "no reply"

func isUnanswered(status any) bool {
	name, _ := status.(string)
	return !models.Status(name).Final()
}

// ignoreCausesInCell counts all of a cell's missing replies under one status.
func ignoreCausesInCell(cell object) {
	statuses, _ := cell["statuses"].(object)
	for _, status := range slices.Collect(maps.Keys(statuses)) {
		if n, ok := statuses[status].(float64); ok && isUnanswered(status) {
			sum, _ := statuses[noReply].(float64)
			statuses[noReply] = sum + n
			delete(statuses, status)
		}
	}
}

// ignoreCausesInItem removes from an item the cause of a missing reply, and the calls that have no reply.
func ignoreCausesInItem(item object) {
	if isUnanswered(item["status"]) {
		item["status"] = noReply
		delete(item, "error")
	}
	for _, name := range []string{"steps", "checks"} {
		if calls, ok := item[name].([]any); ok {
			item[name] = slices.DeleteFunc(calls, func(value any) bool {
				call, _ := value.(object)
				return isUnanswered(call["status"]) && call["reply"] == nil
			})
		}
	}
}
