package experiments

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func foldKeys() []settings.Key {
	return []settings.Key{
		{Name: "folds", Kind: settings.Int, Range: settings.Between(2, 1000), Help: "cross-validate: each fold of an evaluated split is predicted by a method that has learnt from the others"},
		{Name: "fold_seed", Kind: settings.Int, Help: "seeds the dealing of rows into folds; 1 if not given"},
	}
}

// folds returns the number of the split's folds, or 0.
func (s *split) folds() int { return s.spec.Int("folds") }

// deal assigns the rows to their split's folds, if it has any.
func (r *splitRows) deal() (err error) {
	seed := 1
	if r.split.spec.Has("fold_seed") {
		seed = r.split.spec.Int("fold_seed")
	}
	if k := r.split.folds(); k > 0 {
		r.folds, err = folds.Assign(r.Items, k, seed)
	}
	return err
}

// A heldOut is one fold of the split that is scored.
type heldOut struct {
	split     *split
	fold      int
	ids       map[string]bool
	documents map[folds.Document]bool
}

func holdOut(rows *splitRows, fold int) *heldOut {
	h := &heldOut{split: rows.split, fold: fold, ids: map[string]bool{}, documents: map[folds.Document]bool{}}
	for i, item := range rows.Items {
		if rows.folds[i] == fold {
			h.ids[item.Input.ID], h.documents[rows.documents()[i]] = true, true
		}
	}
	return h
}

// without returns the rows that the fold may learn from. A split that is
// cross-validated alongside loses the fold of the same number, so that one
// model over several datasets serves them all. Any split also loses its leaks:
// the fold's own rows, however prepared, and the rows with their documents.
func (h *heldOut) without(rows *splitRows) (items []datasets.Item, leaks int) {
	alongside := rows.folds != nil && rows.split.name == h.split.name
	sameFile, documents := rows.split.sameFile(h.split), rows.documents()
	for i, item := range rows.Items {
		switch {
		case alongside && rows.folds[i] == h.fold:
		case sameFile && h.ids[item.Input.ID], (item.Group == "" || rows.split.spec.Type == h.split.spec.Type) && h.documents[documents[i]]:
			leaks++
		default:
			items = append(items, item)
		}
	}
	return items, leaks
}

// documents returns the document of each row.
func (r *splitRows) documents() []folds.Document {
	for _, item := range r.Items[len(r.documentOf):] {
		r.documentOf = append(r.documentOf, folds.DocumentOf(item))
	}
	return r.documentOf
}

// buildFolds builds a pass's method once for each fold. The items are put in
// the order of their folds, so that one fold's models are at work at a time.
func (e *Experiment) buildFolds(w *workspace, p *pass, rows *splitRows) error {
	var parts []*pass
	for i, items := range folds.Members(rows.Items, rows.folds, p.split.folds(), e.options.Limit) {
		part := *p
		part.items, part.folds, part.metrics = items, slices.Repeat([]int{i + 1}, len(items)), slices.Clip(p.metrics)
		if err := (&tutor{Experiment: e, w: w, pass: &part, held: holdOut(rows, i+1)}).build(); err != nil {
			if i > 0 { // what is wrong with the first fold is likely wrong with all
				err = fmt.Errorf("fold %d: %w", i+1, err)
			}
			return err
		}
		parts = append(parts, &part)
	}

	*p = *parts[0]
	p.items, p.folds, p.derived, p.caveats = nil, nil, nil, nil
	methods := map[string]runners.Method{}
	for i, part := range parts {
		for _, item := range part.items {
			methods[item.Input.ID] = part.runner
		}
		p.items, p.folds = append(p.items, part.items...), append(p.folds, part.folds...)
		if p.seen != nil {
			maps.Copy(p.seen, part.seen)
		}
		p.derived, p.unready = append(p.derived, part.derived...), cmp.Or(p.unready, part.unready)
		for _, caveat := range part.caveats {
			if slices.ContainsFunc(parts, func(other *pass) bool { return !slices.Contains(other.caveats, caveat) }) {
				caveat = fmt.Sprintf("fold %d: %s", i+1, caveat)
			}
			p.caveats = lists.AppendNew(p.caveats, caveat)
		}
	}
	p.runner = runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
		method, ok := methods[in.ID]
		if !ok { // an input from outside the split is new to every fold
			method = parts[0].runner
		}
		return method.Predict(ctx, in)
	})
	return nil
}
