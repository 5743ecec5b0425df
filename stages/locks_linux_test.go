package stages_test

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/claimgrid/claimgrid/stages"
)

// On Linux two graphs keep each other out just as two processes do.
func TestGraphsThatShareAFolderBuildOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "stages")
		var builds atomic.Int32
		var runs sync.WaitGroup
		finish := make(chan struct{})
		for range 4 {
			runs.Go(func() {
				g := stages.NewGraph(t.Context(), dir)
				defer g.Close()
				_, err := stages.Stored(t.Context(), g, "index-1", func(context.Context, string) error {
					builds.Add(1)
					<-finish
					return nil
				}, func(dir string) (string, error) { return dir, nil })
				if err != nil {
					t.Error(err)
				}
			})
		}
		synctest.Wait() // until each graph is building or is waiting for the lock
		close(finish)
		runs.Wait()
		if builds.Load() != 1 {
			t.Errorf("%d builds", builds.Load())
		}
	})
}
