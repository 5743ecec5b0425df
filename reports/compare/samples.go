package compare

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
)

// A sample is one cell's results on one metric, or the mean of several cells'.
// It holds a few numbers for each item, and no text but ids.
type sample struct {
	metrics.Sample
	changed bool // its value is not the summary's, because it was scored by other rules
	former  bool // it was stored by a rule of format 1
	pooled  bool // its metric is no mean over items
	parts   []part
}

// samples holds a system's samples by metric.
type samples map[string]sample

// A part says what one cell was scored on.
type part struct {
	cell       string
	signatures []string         // of the metric as it was asked for, then of any other rules that give the same value
	items      []item           // in order of id
	repeats    []metrics.Sample // the values of each repeat, or just the cell's own
	merged     bool             // duplicate documents count as one
}

type item struct {
	id   string
	gold [4]uint64 // hashes of its texts, label, judgments and other evidence; 0 for what it lacks
}

var hashSeed = maphash.MakeSeed()

func fingerprint(gold *answers.Gold) (hashes [4]uint64) {
	texts := append([]string{gold.Text}, gold.OtherTexts...)
	slices.Sort(texts) // references count in any order, and once
	for _, text := range slices.Compact(texts) {
		if text != "" {
			hashes[0] += maphash.String(hashSeed, text)
		}
	}
	if gold.Label != "" {
		hashes[1] = maphash.String(hashSeed, gold.Label)
	}
	for id, grade := range gold.Relevance {
		hashes[2] += maphash.String(hashSeed, id) * uint64(2*grade+1)
	}
	if len(gold.EvidenceGroups)+len(gold.Documents)+len(gold.Questions) > 0 {
		hashes[3] = maphash.String(hashSeed, fmt.Sprint(gold.EvidenceGroups, gold.Documents, gold.Questions))
	}
	return hashes
}

// meanSamples returns the samples of the unweighted mean of several cells, on the metrics
// that all of them have. Two means can be paired if their cells can, in the order given.
func meanSamples(cells []samples) samples {
	means := samples{}
	for metric := range cells[0] {
		var mean sample
		for _, cell := range cells {
			own := cell[metric]
			mean.Sample = metrics.Average(mean.Sample, own.Sample)
			mean.parts = append(mean.parts, own.parts...)
			mean.changed, mean.pooled = mean.changed || own.changed, own.pooled
		}
		if !slices.ContainsFunc(cells, func(cell samples) bool { return cell[metric].parts == nil }) {
			means[metric] = mean
		}
	}
	return means
}

// compareSamples returns a minus b, which must be such that they can be paired.
func compareSamples(a, b sample, test metrics.Test) (metrics.Difference, error) {
	values := aligned(a, b)
	return test.Compare(values[0], values[1])
}

// checkPaired returns the reason why two samples cannot be paired, if there is one.
func checkPaired(a, b sample) error {
	if len(a.parts) != len(b.parts) {
		return fault.Inputf("a mean over %d datasets cannot be paired with one over %d", len(a.parts), len(b.parts))
	}
	for k, first := range a.parts {
		if reason := first.mismatch(b.parts[k]); reason != "" {
			return fault.Inputf("%s cannot be paired with %s: %s", first.cell, b.parts[k].cell, reason)
		}
	}
	return nil
}

// overlap reports whether two cells' samples share most of the smaller one's ids, all with the same gold.
func overlap(a, b sample) bool { return 2*sharedItems(a, b) > min(a.Len(), b.Len()) }

// sameItems reports whether two cells' samples have the same ids and gold.
func sameItems(a, b sample) bool { return a.Len() == b.Len() && sharedItems(a, b) == a.Len() }

// sharedItems counts the ids that two cells have in common. It is 0 if the gold of one differs, or if only one cell merges duplicates.
func sharedItems(a, b sample) int {
	if len(a.parts) != 1 || len(b.parts) != 1 || a.parts[0].merged != b.parts[0].merged {
		return 0
	}
	shared := 0
	first, second := a.parts[0].items, b.parts[0].items
	for len(first) > 0 && len(second) > 0 {
		switch {
		case first[0].id < second[0].id:
			first = first[1:]
		case first[0].id > second[0].id:
			second = second[1:]
		case !first[0].agrees(second[0]):
			return 0
		default:
			shared++
			first, second = first[1:], second[1:]
		}
	}
	return shared
}

// mismatch says why two cells cannot be paired, or returns "".
func (p part) mismatch(other part) string {
	for i := range max(len(p.items), len(other.items)) {
		const format = "they are on different items (%d and %d), and only the %s has item %q"
		switch {
		case i == len(other.items) || i < len(p.items) && p.items[i].id < other.items[i].id:
			return fmt.Sprintf(format, len(p.items), len(other.items), "first", p.items[i].id)
		case i == len(p.items) || p.items[i].id != other.items[i].id:
			return fmt.Sprintf(format, len(p.items), len(other.items), "second", other.items[i].id)
		}
	}
	var differing []string
	for i, it := range p.items {
		if !it.agrees(other.items[i]) {
			differing = append(differing, it.id)
		}
	}
	switch {
	case p.merged != other.merged:
		return "only one of them counts duplicate documents as one"
	case differing != nil:
		return fmt.Sprintf("their gold differs in %d of %d items, such as item %q", len(differing), len(p.items), differing[0])
	case !slices.ContainsFunc(p.signatures, func(signature string) bool { return slices.Contains(other.signatures, signature) }):
		return fmt.Sprintf("they were scored differently, by %s and by %s", p.signatures[0], other.signatures[0])
	}
	return ""
}

// agrees compares the parts of the gold that both items have, so that a run on
// the task's file pairs with one scored against its judgments alone.
func (it item) agrees(other item) bool {
	for k, hash := range it.gold {
		if hash != 0 && other.gold[k] != 0 && hash != other.gold[k] {
			return false
		}
	}
	return true
}
