package submit

import "github.com/claimgrid/claimgrid/experiments/scoring"

// FillDepths gives the cells of format 1 their task's official limit, which they
// did not store. It finds each cell's format in the run's config, so it needs the data at hand.
func (s Stored) FillDepths() {
	if s.Summary.Format > 1 {
		return
	}
	config, _ := s.load(s.Summary.Cells) // scored files have no config
	for i := range s.Summary.Cells {
		cell := &s.Summary.Cells[i]
		gold, _ := scoring.GoldOf(s.Summary, *cell)
		name := gold.Format
		if config != nil {
			if split := config.Datasets.Split(cell.Dataset, cell.Split); split != nil {
				name = split.Format.Name
			}
		}
		if format, err := s.Registry.Format(name); err == nil {
			cell.Depth = format.Depth
		}
	}
}
