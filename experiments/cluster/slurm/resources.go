// Package slurm submits job arrays and reads the queue, through Slurm's own commands.
//
// No text of a config becomes syntax. The job script is a constant, and each
// setting is checked against a pattern and passed as one argument, with no shell.
package slurm

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/claimgrid/claimgrid/settings"
)

// Keys returns the keys of a config's [slurm] table.
func Keys() []settings.Key {
	keys := []settings.Key{
		{Name: "partition", Kind: settings.Text, Help: "the partition, or several with commas between"},
		{Name: "account", Kind: settings.Text, Help: "the account to charge"},
		{Name: "qos", Kind: settings.Text, Help: "the quality of service"},
		{Name: "constraint", Kind: settings.Text, Help: `the features that a node must have, such as "a100|h100"`},
		{Name: "time", Kind: settings.Text, Help: `the time limit of a task, such as "2:00:00" or "1-12"`},
		{Name: "memory", Kind: settings.Text, Help: `the memory of a task, such as "16G"`},
		{Name: "cpus", Kind: settings.Int, Range: settings.Between(1, 4096), Help: "the processors of a task"},
		{Name: "gpus", Kind: settings.Int, Range: settings.Between(0, 64), Help: "the GPUs of a task; the merge has none"},
		{Name: "gpu_type", Kind: settings.Text, Help: `the kind of GPU, such as "a100"`},
		{Name: "prepare_time", Kind: settings.Text, Help: "the time limit of the tasks that prepare data, index and train, if it differs from time"},
		{Name: "merge_partition", Kind: settings.Text, Help: "the partition of the merge, if it differs from partition"},
		{Name: "tasks", Kind: settings.Int, Default: 100, Range: settings.Between(1, 100_000), Help: "the most tasks among which the cells are dealt"},
		{Name: "parallel", Kind: settings.Int, Range: settings.AtLeast(1), Help: "the most tasks that run at once"},
	}
	for i := range keys {
		keys[i].Operational = true
	}
	return keys
}

// Check refuses a [slurm] table with a text that is not of its key's form.
func Check(table *settings.Spec) error {
	const (
		name     = `[A-Za-z0-9_][\w.-]*`
		duration = `(\d+-)?\d+(:\d+){0,2}`
	)
	for _, form := range []struct{ key, pattern, example string }{
		{"partition", name + `(,` + name + `)*`, "gpu"},
		{"merge_partition", name + `(,` + name + `)*`, "short"},
		{"account", name, "nlp-lab"},
		{"qos", name, "normal"},
		{"gpu_type", name, "a100"},
		{"constraint", `[\w(\[][\w.&|,*()\[\]-]*`, "a100|h100"},
		{"time", duration, "2:00:00"},
		{"prepare_time", duration, "12:00:00"},
		{"memory", `(?i)\d+([KMGT]B?)?`, "16G"},
	} {
		if text := table.Text(form.key); table.Has(form.key) && !regexp.MustCompile(`^(`+form.pattern+`)$`).MatchString(text) {
			return fmt.Errorf("key %q: %q is not of a form that Slurm takes, such as %q", form.key, text, form.example)
		}
	}
	if table.Has("gpu_type") && table.Int("gpus") == 0 {
		return fmt.Errorf(`key "gpu_type": say how many of %s a task needs, as in gpus = 1`, table.Text("gpu_type"))
	}
	return nil
}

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

// ForPreparing returns those of a task that prepares data, indexes or trains.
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
