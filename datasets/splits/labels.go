package splits

import "github.com/claimgrid/claimgrid/datasets"

// Labels returns the label set of the split, given its loaded file. A file without gold may not
// show its labels, and then has those of train.
func (s *Split) Labels(file *datasets.Split) []string {
	train := s.Dataset.Split(Train)
	if len(file.Labels) == 0 && !file.HasGold && train != nil {
		if loaded, err := train.Load(); err == nil {
			return loaded.Labels
		}
	}
	return file.Labels
}
