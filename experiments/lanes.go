package experiments

import (
	"runtime"
	"slices"
	"strings"
)

// A lane holds the systems that call the same models. Lanes run side by side,
// so a slow model holds up no cell that does not use it.
type lane struct {
	systems []*System
	width   int // items at work at once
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
		key := strings.Join(slices.Compact(names), "\x00")
		if byModels[key] == nil {
			byModels[key] = new(lane)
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
		width = max(modelWidth, width+2*model.Int("concurrency"))
	}
	return width
}
