//go:build slurm

package cli_test

import (
	"strings"
	"testing"
)

func TestSlurmTasksRunAProgram(t *testing.T) {
	p := newSlurmProject(t, 1, "", nil)
	p.write("grid.toml", `task = "classify"
slurm   = { tasks = 2, memory = "300M" }
dataset = [{ name = "d", format = "table", train = "train.csv", dev = "dev.csv" }]
[[system]]
method  = "command"
command = ["memorizer", "usual.txt"]
grid.params.label = ["no", "yes"]
`)
	p.write("usual.txt", "")
	p.write("train.csv", "text,label\nrents fell,yes\ngood day,no\n")
	p.write("dev.csv", gold6)
	contains(t, p.submit(2), "needs a grant")
	contains(t, p.submit(0, "--trust"), "cells: 2 tasks submitted")
	p.drain()
	contains(t, p.submit(0, "--trust"), "nothing was submitted")

	p.claimgrid(0, p.runArgs("local", "--trust")...)
	p.sameResults("out", "local")
	if starts := strings.Count(p.read("log"), "started"); starts != 2 {
		t.Errorf("the program was started %d times for two cells", starts)
	}
}
