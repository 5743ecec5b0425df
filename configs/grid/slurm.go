package grid

import (
	"fmt"
	"regexp"

	"github.com/claimgrid/claimgrid/settings"
)

// SlurmKeys returns the keys of a config's [slurm] table.
func SlurmKeys() []settings.Key {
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
		{Name: "prepare_time", Kind: settings.Text, Help: "the time limit of the tasks that prepare data and train, if it differs from time"},
		{Name: "merge_partition", Kind: settings.Text, Help: "the partition of the merge, if it differs from partition"},
		{Name: "tasks", Kind: settings.Int, Default: 100, Range: settings.Between(1, 100_000), Help: "the most tasks that share the cells"},
		{Name: "parallel", Kind: settings.Int, Range: settings.AtLeast(1), Help: "the most tasks that run at once"},
	}
	for i := range keys {
		keys[i].Operational = true
	}
	return keys
}

// readSlurm decodes the [slurm] table. Its texts become arguments of sbatch, so each must have its key's form.
func readSlurm(written Table) (*settings.Spec, error) {
	table, err := settings.Decode("slurm", SlurmKeys(), written, nil)
	if err != nil {
		return nil, err
	}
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
			return nil, fmt.Errorf("key %q: %q is not of a form that Slurm takes, such as %q", form.key, text, form.example)
		}
	}
	if table.Has("gpu_type") && table.Int("gpus") == 0 {
		return nil, fmt.Errorf(`key "gpu_type": say how many of %s a task needs, as in gpus = 1`, table.Text("gpu_type"))
	}
	return table, nil
}
