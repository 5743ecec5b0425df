// Package slurm submits job arrays and reads the queue, through Slurm's own commands.
//
// No text of a config becomes syntax. The job script is a constant, and each
// setting is checked against a pattern and passed as one argument, with no shell.
package slurm

import (
	"cmp"
	"fmt"

	"github.com/claimgrid/claimgrid/settings"
)

// Resources are what each task of a job asks for. A zero value leaves the choice to Slurm.
type Resources struct {
	Partition, Account, QOS, Constraint string
	Time, Memory, GPUType               string
	CPUs, GPUs                          int
}

// ForCells returns the resources that a checked table gives a task that runs cells.
func ForCells(table *settings.Spec) Resources {
	return Resources{
		Partition: table.Text("partition"), Account: table.Text("account"), QOS: table.Text("qos"), Constraint: table.Text("constraint"),
		Time: table.Text("time"), Memory: table.Text("memory"), GPUType: table.Text("gpu_type"),
		CPUs: table.Int("cpus"), GPUs: table.Int("gpus"),
	}
}

// ForPreparing returns those of a task that prepares data or trains.
func ForPreparing(table *settings.Spec) Resources {
	r := ForCells(table)
	r.Time = cmp.Or(table.Text("prepare_time"), r.Time)
	return r
}

// ForMerging returns those of the merge.
func ForMerging(table *settings.Spec) Resources {
	r := ForCells(table)
	r.Partition = cmp.Or(table.Text("merge_partition"), r.Partition)
	r.Constraint, r.CPUs, r.GPUs = "", 0, 0
	return r
}

func (r Resources) flags() []string {
	var flags []string
	for _, option := range [][2]string{
		{"partition", r.Partition}, {"account", r.Account}, {"qos", r.QOS}, {"constraint", r.Constraint}, {"time", r.Time}, {"mem", r.Memory},
	} {
		if option[1] != "" {
			flags = append(flags, "--"+option[0]+"="+option[1])
		}
	}
	if r.CPUs > 0 {
		flags = append(flags, fmt.Sprint("--cpus-per-task=", r.CPUs))
	}
	if r.GPUs > 0 && r.GPUType != "" {
		flags = append(flags, fmt.Sprintf("--gres=gpu:%s:%d", r.GPUType, r.GPUs))
	} else if r.GPUs > 0 {
		flags = append(flags, fmt.Sprint("--gres=gpu:", r.GPUs))
	}
	return flags
}
