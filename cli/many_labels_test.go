package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAColumnOfIDsIsRefusedAsLabels(t *testing.T) {
	p := &project{T: t, dir: t.TempDir()}
	score := func(status, labels int) (stdout, stderr string) {
		var rows strings.Builder
		for i := range labels {
			fmt.Fprintf(&rows, "claim %d,class%d\n", i, i)
		}
		p.write("gold.csv", "text,label\n"+rows.String())
		return p.claimgrid(status, "score", "--format", "table", "--gold", p.path("gold.csv"), "--pred", p.path("gold.csv"), "--resamples", "100")
	}
	_, refusal := score(2, 10_000)
	contains(t, refusal, "gold.csv has 10000 distinct labels", "the limit is 5000", "columns.label")
	table, _ := score(0, 3000)
	contains(t, table, " 1.0000 ")
}
