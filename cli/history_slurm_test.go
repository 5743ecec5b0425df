//go:build slurm

package cli_test

import "testing"

func TestSlurmRunOfAnotherSplitAddsToTheHistory(t *testing.T) {
	p := newSlurmProject(t, 3, "memory = '300M'\ntasks = 1", shorten)
	p.withTestSplit(2)
	p.submit(0, "--note", "on the cluster")
	p.drain()
	dev := p.runFiles("out")
	p.submit(0, "--split", "test")
	p.drain()
	contains(t, p.submit(0, "--split", "test"), "nothing was submitted")

	p.wantFiles("out@1", dev)
	if runs := p.listRuns("out"); len(runs) != 2 || runs[0].Note != "on the cluster" {
		t.Errorf("the runs are %+v", runs)
	}
	p.claimgrid(0, p.runArgs("local", "--split", "dev,test")...)
	p.sameResults("out", "local")
}
