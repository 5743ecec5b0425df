package stages

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// spareStages chooses which stages a settled graph drops, by the rule GreedyDual (Young, 1994).
// A stage's worth is its build time, on top of a floor that rises to the worth of each dropped
// stage. So the embeddings of a corpus outlast the indexes of very many single articles.
type spareStages struct {
	most   int
	stages map[Key]*spareStage
	floor  time.Duration
	uses   int
}

type spareStage struct {
	took, worth time.Duration
	lastUse     int // breaks ties
}

// use restores the worth of a stage, if it is one of the spare ones.
func (s *spareStages) use(key Key) {
	if stage := s.stages[key]; stage != nil {
		s.uses++
		stage.worth, stage.lastUse = s.floor+stage.took, s.uses
	}
}

// add takes in a stage that has just been built. If there are then too many, it returns the one to drop.
func (s *spareStages) add(key Key, took time.Duration) (dropped Key, ok bool) {
	s.stages[key] = &spareStage{took: took}
	s.use(key)
	if len(s.stages) <= s.most {
		return "", false
	}
	dropped = slices.MinFunc(slices.Collect(maps.Keys(s.stages)), func(a, b Key) int {
		x, y := s.stages[a], s.stages[b]
		return cmp.Or(cmp.Compare(x.worth, y.worth), cmp.Compare(x.lastUse, y.lastUse))
	})
	s.floor = s.stages[dropped].worth
	delete(s.stages, dropped)
	return dropped, true
}
