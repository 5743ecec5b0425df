package splits

import (
	"fmt"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/settings"
)

// FoldKeys returns the keys that cross-validate a split.
func FoldKeys() []settings.Key {
	return []settings.Key{
		{
			Name: "folds", Kind: settings.Int, Range: settings.Between(2, 1000),
			Help: "cross-validate: each fold of an evaluated split is predicted by a method that has learnt from the others",
		},
		{Name: "fold_seed", Kind: settings.Int, Help: "seeds the assignment of rows to folds; 1 if not given"},
	}
}

// Folds returns the number of the split's folds, or 0 if it is not cross-validated.
func (s *Split) Folds() int { return s.Spec.Int("folds") }

// Rows are items of a split, each with its fold.
type Rows struct {
	Split *Split
	Items []datasets.Item
	Folds []int // of each item, from 1; nil without cross-validation

	documents []folds.Document // of each item, once they are needed
}

// Rows assigns some of the split's items to its folds, if it has any.
func (s *Split) Rows(items []datasets.Item) (*Rows, error) {
	rows := &Rows{Split: s, Items: items}
	if s.Folds() == 0 {
		return rows, nil
	}
	seed := 1
	if s.Spec.Has("fold_seed") {
		seed = s.Spec.Int("fold_seed")
	}
	var err error
	rows.Folds, err = folds.Assign(items, s.Folds(), seed)
	if err != nil {
		return nil, Error{fmt.Errorf(`%v: key "folds": %w`, s, err)}
	}
	return rows, nil
}

func (r *Rows) documentOf(i int) folds.Document {
	if r.documents == nil {
		for _, item := range r.Items {
			r.documents = append(r.documents, folds.DocumentOf(item))
		}
	}
	return r.documents[i]
}

// A HeldOut is the fold that a method is scored on, and so must not learn from.
type HeldOut struct {
	Fold int

	split     *Split
	ids       map[string]bool
	documents map[folds.Document]bool
}

// HoldOut returns one of the rows' folds.
func (r *Rows) HoldOut(fold int) *HeldOut {
	h := &HeldOut{Fold: fold, split: r.Split, ids: map[string]bool{}, documents: map[folds.Document]bool{}}
	for i, item := range r.Items {
		if r.Folds[i] == fold {
			h.ids[item.Input.ID] = true
			h.documents[r.documentOf(i)] = true
		}
	}
	return h
}

// Outside returns those of some rows that a method may learn from, and counts the leaks among the rest.
//
// A split that is cross-validated under the same name loses its fold of the same number, so that one model
// trained on several datasets serves them all. Any split also loses its leaks, which are the held-out rows
// themselves, however they were prepared, and the rows that have their documents.
func (h *HeldOut) Outside(rows *Rows) (items []datasets.Item, leaks int) {
	sameFolds := rows.Folds != nil && rows.Split.Name == h.split.Name
	sameFile := rows.Split.SameFile(h.split)
	sameFormat := rows.Split.Spec.Type == h.split.Spec.Type // only then can the names of groups be compared
	for i, item := range rows.Items {
		if sameFolds && rows.Folds[i] == h.Fold {
			continue
		}
		isHeldOut := sameFile && h.ids[item.Input.ID]
		sharesDocument := (item.Group == "" || sameFormat) && h.documents[rows.documentOf(i)]
		if isHeldOut || sharesDocument {
			leaks++
		} else {
			items = append(items, item)
		}
	}
	return items, leaks
}
