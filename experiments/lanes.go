package experiments

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/claimgrid/claimgrid/experiments/internal/cells"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/models/program"
)

// A lane holds the systems that call the same models. Lanes run side by side,
// so a slow model holds up no cell that does not use it.
type lane struct {
	systems []*System
	width   int // items at work at once

	runsPrograms bool // either all its systems do, or none
}

// modelWidth is the least width of a lane that calls models. The models' own limits hold
// the items back, and it takes many waiting at once to fill a batch of embeddings.
const modelWidth = 256

func lanesOf(systems []*System) []*lane {
	var lanes []*lane
	byModels := map[string]*lane{}
	for _, s := range systems {
		var names []string
		for _, model := range s.models {
			names = append(names, model.Name)
		}
		slices.Sort(names)
		key := fmt.Sprintf("%q %t", slices.Compact(names), s.runsProgram())
		if byModels[key] == nil {
			byModels[key] = &lane{runsPrograms: s.runsProgram()}
			lanes = append(lanes, byModels[key])
		}
		l := byModels[key]
		l.systems, l.width = append(l.systems, s), max(l.width, widthOf(s))
	}
	return lanes
}

// widthOf returns how many items of a system should be at work at once.
func widthOf(s *System) int {
	width := runtime.GOMAXPROCS(0)
	for _, model := range s.models {
		if s.Job.Method.Members != nil { // each item asks all its members at once, so they need no items of their own
			width = max(modelWidth, width, 2*model.Int("concurrency"))
		} else {
			width = max(modelWidth, width+2*model.Int("concurrency"))
		}
	}
	if s.runsProgram() {
		width = max(width, program.Width)
	}
	return width
}

// run takes the lane's systems to their stored cells.
func (l *lane) run(ctx context.Context, r *run) error {
	if l.runsPrograms {
		return l.runOneByOne(ctx, r)
	}
	return inorder.Run(ctx, l.width, func(yield func(inorder.Batch[[]cells.Scored]) bool) {
		for _, s := range l.systems {
			if !yield(newScorer(r, s).batch(0, len(s.Items))) {
				return
			}
		}
	})
}

// runOneByOne starts on a system or a fold only when the processes of the one before have ended, since each may fill a GPU.
func (l *lane) runOneByOne(ctx context.Context, r *run) error {
	for _, s := range l.systems {
		scorer, first := newScorer(r, s), 0
		for _, b := range s.builds {
			if err := program.Work(ctx, l.width, scorer.batch(first, len(b.items))); err != nil {
				return err
			}
			first += len(b.items)
		}
	}
	return nil
}
