package cli_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// renamedProject has two cells on a server whose weights the test can replace.
func renamedProject(t *testing.T) (*project, *atomic.Value) {
	served := new(atomic.Value)
	served.Store("old-weights")
	p := newClusterProject(t, 3, func(request scripted.Request) scripted.Reply {
		reply := shorten(request)
		reply.Model = served.Load().(string)
		return reply
	})
	config, _, _ := strings.Cut(p.read("grid.toml"), "[[system]]")
	p.write("grid.toml", "baselines = false\n"+config+"[[system]]\nmethod = \"fixed-icl\"\nmodel = \"chat\"\ngrid.k = [1, 2]\n")
	return p, served
}

func TestMergeRefusesShardsThatTwoModelsAnswered(t *testing.T) {
	t.Parallel()
	p, served := renamedProject(t)
	first := p.shard(0, 1, 2)
	served.Store("new-weights")
	_, stderr := p.claimgrid(2, "merge", first, p.shard(0, 2, 2), "--out", p.path("out"))
	contains(t, stderr, `as "old-weights" and others as "new-weights"`, "served_as")

	same := []string{"--set", `models.chat.served_as=["old-weights", "new-weights"]`}
	p.mergeShards(0, p.shard(0, 1, 2, same...), p.shard(0, 2, 2, same...))
}

func TestRunDoesNotAddToCellsThatAnotherModelAnswered(t *testing.T) {
	t.Parallel()
	p, served := renamedProject(t)
	p.claimgrid(0, p.runArgs("out", "--only", "k=1")...)
	served.Store("new-weights")
	_, stderr := p.claimgrid(0, p.runArgs("out", "--only", "k=2")...)
	contains(t, stderr, "1 cell that is no longer in the tables")
	if cells := p.summary().Cells; len(cells) != 1 {
		t.Errorf("the tables have %d cells", len(cells))
	}
}
