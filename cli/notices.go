package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// mostNotices is how many notices of one kind are shown; summary.json has all.
const mostNotices = 12

// notices prints what a table of scores does not show: warnings, failures, model calls and trained models.
func (a *app) notices(dir string, summary *results.Summary) {
	a.sayWarnings(summary)
	a.sayByCell("failed", summary.Cells, func(cell results.Cell) []string { return failures(dir, cell) })
	a.sayByCell("incomplete", summary.Cells, func(cell results.Cell) []string {
		if cell.Incomplete == "" {
			return nil
		}
		return []string{cell.Incomplete}
	})
	if summary.Unchanged > 0 {
		a.say("%s unchanged, and not computed again.", english.Plural(summary.Unchanged, "cell is", "cells are"))
	}
	for _, why := range slices.Sorted(maps.Keys(summary.Recomputed)) {
		a.say("%s computed again: %s.", english.Plural(summary.Recomputed[why], "cell is", "cells are"), why)
	}
	for _, use := range summary.Models {
		if use.Program {
			a.say("program %s: %s", use.Name, useText(use))
		} else {
			a.say("model %s: %s", use.Name, useText(use))
		}
	}
	experiments.LocateWeights(dir, summary.Derived)
	for _, model := range summary.Derived {
		a.say("model %s: %s", model.Label(), derivedText(model))
	}
}

// useText says how many calls a model got, and what they cost.
func useText(use results.ModelUse) string {
	text := fmt.Sprintf("%d calls made, %d from the cache", use.Calls, use.Cached)
	if use.Failed > 0 {
		text += fmt.Sprintf(", %d without a reply (plan counts the calls that are left to make)", use.Failed)
	}
	if use.Calls+use.Lost > 0 && !use.Program {
		text += fmt.Sprintf("; %d tokens in, %d out", use.Spent.InputTokens, use.Spent.OutputTokens)
	}
	if use.Spent.Cost > 0 || !use.Spent.CostKnown() {
		text += "; cost " + costText(use.Spent)
	}
	if use.Lost > 0 {
		text += fmt.Sprintf(" (including %s without the server's count, charged at the worst case, "+
			"or at 4,096 tokens a reply if there is no cap)", english.Plural(use.Lost, "attempt", ""))
	}
	return text
}

// derivedText says how a derived model's training went, and where the model is.
func derivedText(model results.DerivedModel) string {
	var parts []string
	hostedID := ""
	if outcome := model.Outcome; outcome != nil {
		hostedID = outcome.HostedID
		if outcome.Shares != nil {
			parts = append(parts, fmt.Sprintf("shares %.3g", outcome.Shares))
		}
		if len(outcome.Curve) > 0 {
			parts = append(parts, fmt.Sprintf("kept step %d of %d, with dev loss %.4f", outcome.KeptStep, outcome.Steps, outcome.DevLoss))
		}
		if outcome.Truncated > 0 {
			parts = append(parts, fmt.Sprintf("%d examples were cut to fit", outcome.Truncated))
		}
	}
	switch {
	case model.Outcome != nil && model.Deployment != "":
		parts = append(parts, hostedID+" is called as the deployment "+model.Deployment)
	case hostedID != "":
		parts = append(parts, "served as "+hostedID)
	case model.Hosted:
		parts = append(parts, "its provider keeps its weights")
	case model.Folder == "":
		parts = append(parts, "its weights are not in the cache")
	default:
		parts = append(parts, "its folder is "+model.Folder)
	}
	return strings.Join(parts, "; ")
}

// sayByCell shows each distinct message once, with the cells that have it.
func (a *app) sayByCell(kind string, cells []results.Cell, messages func(results.Cell) []string) {
	var order []string
	names := map[string][]string{}
	for _, cell := range cells {
		for _, message := range messages(cell) {
			if names[message] == nil {
				order = append(order, message)
			}
			names[message] = append(names[message], cell.Name())
		}
	}
	for i, message := range order {
		if i == mostNotices {
			a.say("%s: %d more are in summary.json", kind, len(order)-i)
			break
		}
		a.say("%s: %s: %s", kind, firstAndMore(names[message]), message)
	}
}

// firstAndMore names the first of some cells, and counts the others.
func firstAndMore(cells []string) string {
	if len(cells) == 1 {
		return cells[0]
	}
	return fmt.Sprintf("%s (and %d more)", cells[0], len(cells)-1)
}

// failures returns a message that counts the items which were tried and failed, with the first one's cause.
func failures(dir string, cell results.Cell) []string {
	triedAndFailed := func(status string) bool {
		return models.Status(status) != models.OK && models.Status(status).Tried()
	}
	var counts []string
	for _, status := range slices.Sorted(maps.Keys(cell.Statuses)) {
		if triedAndFailed(status) {
			counts = append(counts, fmt.Sprintf("%d %s", cell.Statuses[status], status))
		}
	}
	if counts == nil {
		return nil
	}
	message := fmt.Sprintf("%s of %d items", strings.Join(counts, ", "), cell.Items)
	for item, err := range results.Items[struct{ ID, Status, Error string }](dir, cell.ID) {
		if err == nil && triedAndFailed(item.Status) {
			return []string{fmt.Sprintf("%s; item %s: %s", message, item.ID, item.Error)}
		}
	}
	return []string{message}
}

// costText returns the cost as money, or "unknown" if a model has no price.
func costText(usage trace.Usage) string {
	if !usage.CostKnown() {
		return "unknown"
	}
	return money(usage.Cost)
}

// money returns a cost with enough digits to tell a small one from nothing.
func money(cost float64) string {
	if cost > 0 && cost < 0.0001 {
		return "<0.0001"
	}
	return fmt.Sprintf("%.4f", cost)
}
