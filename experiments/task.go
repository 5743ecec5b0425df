package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments/cluster/slurm"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// An order is the file that tells the tasks of one Slurm job what to do. It
// holds the config's text, and so no key.
type order struct {
	Format int
	Digest string // of the campaign
	Phase  phase
	Tasks  []int // by their index in the array

	Config             string
	Options            Options
	Out, Cache, Stages string
	Offline            bool
	Note               string
	Shards             []int // that were unfinished

	// What all earlier tasks have left of the Budget is divided among the tasks in Peers.
	Budget *float64
	Peers  []int
	Batch  string // the name that the orders of those tasks share
}

func readOrder(file string) (*order, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.Input(err)
	}
	o := new(order)
	if err := json.Unmarshal(text, o); o.Format > results.Format {
		return nil, fault.Inputf("%s has format %d, and this claimgrid reads up to %d: %w", file, o.Format, results.Format, fault.ErrNewer)
	} else if err != nil || len(o.Tasks) == 0 {
		return nil, fault.Inputf("%s is not a file that run --executor slurm wrote", file)
	}
	return o, nil
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, text)
}

// RunTask does one task of a job that Submit queued. Of options it takes the
// functions. A task that runs cells or merges returns its summary and its folder.
func RunTask(ctx context.Context, registry *components.Registry, file string, policy *trust.Policy, options RunOptions,
) (*results.Summary, string, error) {
	o, err := readOrder(file)
	if err != nil {
		return nil, "", err
	}
	index, err := slurm.OwnIndex(len(o.Tasks))
	if err != nil {
		return nil, "", err
	}
	o.Options.Trust = policy
	e, err := Load(o.Config, registry, o.Options)
	if err != nil {
		return nil, "", err
	}
	c, task := e.newCampaign(o.Out), o.Tasks[index]
	if c.digest != o.Digest {
		return nil, "", fault.Inputf("%s: the data, the prompts or claimgrid itself changed after this task was submitted: submit the run again", o.Config)
	}
	options.Out, options.Note = c.place(o.Phase, task), o.Note
	options.Cache, options.Stages, options.Offline = o.Cache, o.Stages, o.Offline

	if o.Phase == merging {
		summary, err := c.merge(o.Cache)
		return summary, o.Out, err
	}
	settle, err := o.takeShare(task, c.peerWeights(o), &options)
	if err != nil {
		return nil, "", err
	}
	var summary *results.Summary
	if o.Phase == scoring {
		options.Models.Sharers = c.sharers(c.parallel())
		summary, err = c.runShard(ctx, task, options)
	} else {
		err = c.runGroundwork(ctx, o, task, options)
	}
	return summary, options.Out, errors.Join(err, settle())
}

// peerWeights returns the proportions in which an order's peers share a budget.
func (c *campaign) peerWeights(o *order) map[int]float64 {
	ofShards, weights := c.weights(), map[int]float64{}
	for _, task := range o.Peers {
		weights[task] = 1
		if o.Phase == scoring {
			weights[task] = ofShards[task]
		}
	}
	return weights
}

// parallel returns the most tasks that run at once.
func (c *campaign) parallel() int { return cmp.Or(c.slurm.Int("parallel"), math.MaxInt) }

func (c *campaign) runGroundwork(ctx context.Context, o *order, task int, options RunOptions) error {
	sharers := 1
	if o.Phase == teaching {
		sharers = min(c.parallel(), slices.Max(slices.Collect(maps.Values(c.lessonOf))))
	}
	options.Models.Sharers = func(*settings.Spec) int { return sharers }
	defer c.narrow(func(j *job) bool {
		_, unfinished := slices.BinarySearch(o.Shards, c.shardOf[j])
		return unfinished && (o.Phase == preparing || c.lessonOf[j] == task)
	})()
	done, err := c.layGround(ctx, options, func(j *job) bool { return o.Phase == teaching || c.lessonOf[j] == 0 })
	if err != nil {
		return err
	}
	return writeJSON(options.Out, done)
}

func (c *campaign) merge(cache string) (*results.Summary, error) {
	s := c.standing()
	var dirs []string
	for shard := 1; shard <= c.count; shard++ {
		if s.ready[shard] || !s.merged[shard] {
			dirs = append(dirs, c.place(scoring, shard))
		}
	}
	set, err := readShards(dirs, c.out)
	var summary *results.Summary
	if err == nil {
		m := &merger{shardSet: set, out: c.out, cache: cache, resumed: true}
		for task := range slices.Max(append(slices.Collect(maps.Values(c.lessonOf)), 0)) {
			m.before = append(m.before, readGroundwork(c.place(teaching, task+1)).Models...)
		}
		m.before = append(m.before, readGroundwork(c.place(preparing, 1)).Models...)
		summary, err = m.merge()
	}
	if fault.IsInput(err) {
		err = fmt.Errorf("%w\nthe tasks' logs are in %s, and the same run command submits what is unfinished", err, filepath.Join(c.out, clusterFolder, logsFolder))
	}
	return summary, err
}
