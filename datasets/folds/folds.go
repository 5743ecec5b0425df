// Package folds assigns items to the folds of a cross-validation.
package folds

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
)

// A Document stands for what the items that must stay together have in common.
type Document [sha256.Size]byte

// DocumentOf returns an item's group, or else its evidence, or else its text.
func DocumentOf(item datasets.Item) Document {
	switch {
	case item.Group != "":
		return sha256.Sum256([]byte("group\n" + item.Group))
	case len(item.Input.Evidence) > 0:
		text := []byte("evidence")
		for _, document := range item.Input.Evidence {
			text = append(append(text, '\n'), document.Text...)
		}
		return sha256.Sum256(text)
	}
	return sha256.Sum256([]byte("text\n" + item.Input.Text))
}

// A group is the items of one document.
type group struct {
	lot    [sha256.Size]byte // its place in the seeded order
	items  []int
	labels map[string]int
}

// Assign returns each item's fold, from 1 to k. No fold is empty. The largest
// documents are placed first, each in the fold that has least of its labels,
// so the folds are as alike in their labels as the documents allow. The order
// of the items does not matter.
func Assign(items []datasets.Item, k, seed int) ([]int, error) {
	groups := groupsOf(items, seed)
	if len(groups) < k {
		return nil, fmt.Errorf("%d folds need as many distinct documents, and the %d rows have %d", k, len(items), len(groups))
	}
	totals, placed := map[string]int{}, map[string][]int{}
	for _, item := range items {
		totals[item.Gold.Label]++
		if placed[item.Gold.Label] == nil {
			placed[item.Gold.Label] = make([]int, k)
		}
	}
	assigned, sizes := make([]int, len(items)), make([]int, k)
	for _, g := range groups {
		labels := slices.Sorted(maps.Keys(g.labels))
		best, least := 0, 0.0
		for fold := range k {
			crowding := 0.0
			for _, label := range labels {
				crowding += float64(g.labels[label]*placed[label][fold]) / float64(totals[label])
			}
			if fold == 0 || cmp.Or(cmp.Compare(crowding, least), sizes[fold]-sizes[best]) < 0 {
				best, least = fold, crowding
			}
		}
		sizes[best] += len(g.items)
		for _, i := range g.items {
			assigned[i] = best + 1
			placed[items[i].Gold.Label][best]++
		}
	}
	return assigned, nil
}

// groupsOf returns the groups, largest first and otherwise in a seeded order.
func groupsOf(items []datasets.Item, seed int) []*group {
	byDocument := map[Document]*group{}
	for i, item := range items {
		document := DocumentOf(item)
		g := byDocument[document]
		if g == nil {
			g = &group{lot: sha256.Sum256(fmt.Append(document[:], seed)), labels: map[string]int{}}
			byDocument[document] = g
		}
		g.items = append(g.items, i)
		g.labels[item.Gold.Label]++
	}
	return slices.SortedFunc(maps.Values(byDocument), func(a, b *group) int {
		return cmp.Or(len(b.items)-len(a.items), bytes.Compare(a.lot[:], b.lot[:]))
	})
}

// Holdout parts items into a tenth, by the rules of Assign, and the rest.
func Holdout(items []datasets.Item, seed int) (held, rest []datasets.Item, err error) {
	k := min(10, max(2, len(groupsOf(items, seed))))
	assigned, err := Assign(items, k, seed)
	for i, fold := range assigned {
		if fold == k { // the first fold has the largest document
			held = append(held, items[i])
		} else {
			rest = append(rest, items[i])
		}
	}
	return held, rest, err
}

// Members returns the items of each of k folds. A positive limit keeps that
// many in all, the first of each fold in turn, and at least one of each.
func Members(items []datasets.Item, assigned []int, k, limit int) [][]datasets.Item {
	members := make([][]datasets.Item, k)
	for i, fold := range assigned {
		members[fold-1] = append(members[fold-1], items[i])
	}
	if limit <= 0 || limit >= len(items) {
		return members
	}
	kept := make([][]datasets.Item, k)
	for turn, left := 0, max(limit, k); left > 0; turn++ {
		if fold, n := turn%k, turn/k+1; n <= len(members[fold]) {
			kept[fold] = members[fold][:n]
			left--
		}
	}
	return kept
}
