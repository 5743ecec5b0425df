package cluster

import (
	"slices"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// gatherPrepared copies the records of what the datasets' steps did.
func (m *merger) gatherPrepared(folder *folders.Folder, earlier *storedRun) error {
	var lists [][]results.PreparedSplit
	for _, from := range m.sources {
		if from == earlier { // which comes last
			lists = append(lists, m.stillPrepared(earlier, slices.Concat(lists...)))
		} else {
			lists = append(lists, from.Prepared)
		}
	}
	records := folders.MergePrepared(lists...)
	for _, record := range records {
		from := m.sources[slices.IndexFunc(lists, func(list []results.PreparedSplit) bool {
			return slices.ContainsFunc(list, func(r results.PreparedSplit) bool { return r.File == record.File })
		})]
		if from != earlier && record.File != "" {
			if err := folder.AdoptPrepared(from.dir, record); err != nil {
				return err
			}
		}
	}
	m.summary.Prepared = records
	return nil
}

// stillPrepared returns the records of an earlier run that may still hold. The
// data is not at hand, so a dataset is taken to have changed if none of its cells still holds.
func (m *merger) stillPrepared(earlier *storedRun, fresh []results.PreparedSplit) []results.PreparedSplit {
	holds := map[string]bool{}
	for _, cell := range earlier.Cells {
		holds[cell.Dataset] = holds[cell.Dataset] || m.origin[cell.ID] == earlier
	}
	for _, place := range m.shards.first.Shard.Grid {
		if earlier.has(place) {
			holds[earlier.cells[place.ID].Dataset] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(earlier.Prepared), func(record results.PreparedSplit) bool {
		unchanged, evaluated := holds[record.Dataset]
		return evaluated && !unchanged || slices.ContainsFunc(fresh, func(r results.PreparedSplit) bool {
			return r.Dataset == record.Dataset && r.Split == record.Split
		})
	})
}
