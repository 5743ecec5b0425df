package results

import (
	"fmt"

	"github.com/claimgrid/claimgrid/metrics"
)

// MaxSlices is the most slices that a field's values get in one cell. Beyond it the rarest values share one.
const MaxSlices = 20

// A Slice is the scores of those of a cell's items that have one value of a field. An item with a
// list of values is in the slice of each. A slice without a Value or Others has the items that lack the field.
type Slice struct {
	Field  string `json:"field"`
	Value  string `json:"value,omitempty"`
	Others int    `json:"others,omitempty"` // how many rare values the slice stands for

	N       int                         `json:"n"`      // items that any metric scored
	Failed  int                         `json:"failed"` // items whose answer failed
	Metrics map[string]metrics.Estimate `json:"metrics"`
}

// Name names the slice among those of its field.
func (s Slice) Name() string {
	switch {
	case s.Others > 0:
		return fmt.Sprintf("(%d other values)", s.Others)
	case s.Value == "":
		return "(no value)"
	}
	return s.Value
}
