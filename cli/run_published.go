package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/reports"
	"github.com/claimgrid/claimgrid/results"
)

// checkPublished fails unless some published figure of the run in dir is comparable, and all that are match.
func (a *app) checkPublished(dir string) error {
	summary, err := results.ReadSummary(dir)
	if err != nil {
		return err
	}
	matches, misses, err := reports.CheckPublished(summary)
	switch {
	case err != nil:
		return err
	case len(misses) > 0:
		return fmt.Errorf("--check-published: comparable figures that differ: %d of %d\n  %s",
			len(misses), matches+len(misses), strings.Join(misses, "\n  "))
	case matches == 0:
		return errors.New("--check-published: no published figure is comparable with this run; their table says why")
	}
	a.say("Every comparable published figure matches: %d of the config's %d.", matches, len(summary.Published))
	return nil
}
