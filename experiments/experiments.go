// Package experiments turns a config into stored results.
//
// Load checks the config and expands its grid into cells. Run then loads the
// data and builds every method, so that any fault in the input stops it before
// it has done work or spent money. Only then do items run, each in a straight
// line: method, score, store. Plan is the same run with no model to call.
package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments/cluster/slurm"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/retrieve"
	"github.com/claimgrid/claimgrid/settings"
)

// Options adjusts a config as it is loaded.
type Options struct {
	Set    []string // assignments of the form PATH=VALUE
	Splits []string // in place of the config's
	Limit  int      // if positive, each split is cut to its first items

	// Only chooses cells by terms of the form KEY=VALUE. The others are not
	// run, but are kept if the results folder has them from the same inputs.
	Only []string

	// Data is the folder of the data files. If it is empty they are sought
	// under $CLAIMGRID_DATA and then beside the config.
	Data string

	// Text, if set, is read in place of the file, as when a queued task must not see later edits.
	Text string

	// Repeat, if set, loads the config as a stored run used it.
	Repeat *Repeat

	// Trust, if set, says what the config may do. Without it, the config is taken
	// for the caller's own, unless it is a stored run's.
	Trust *trust.Policy `json:"-"`
}

// Repeat ties a config to a stored run: it has that run's cells and no others,
// and reads no file but through Locate.
type Repeat struct {
	Name    string // of the stored run, for messages
	Summary *results.Summary

	// Further lets the config read files that the stored run did not, such as
	// those of another split. They are sought as without Repeat.
	Further bool

	// Earlier, with Further, is the stored run with the cells that it really has. Their run files are not carried to other splits.
	Earlier *results.Summary

	// Locate returns the path of one of the run's files.
	Locate func(file results.File) (string, error)
}

// An Experiment is a checked config, expanded into cells.
type Experiment struct {
	registry *components.Registry
	methods  []runners.Definition // of the task

	// The keys of each retriever and provider by name, which all their specs share.
	retrieverKeys, providerKeys map[string][]settings.Key

	path    string
	text    string // of the config, as written
	config  *grid.Config
	files   *files
	options Options

	name      string
	task      datasets.Task
	metrics   []string // empty for the task's defaults
	splits    []string
	seed      int
	resamples int
	baselines bool
	slurm     *settings.Spec
	report    map[string]any
	checks    []*settings.Spec
	figures   []results.Figure

	referred map[string]bool // the paths of the named tables that systems use
	datasets []*dataset
	variants []*variant // on no split in particular; kept only for published figures
	jobs     []*job     // the whole grid, chosen or not
	warnings []string

	payable map[*job]map[string]bool // the ids given to PayOnlyFor
}

// Keys returns the keys at the top of a config.
func Keys() []settings.Key {
	return []settings.Key{
		{Name: "name", Kind: settings.Text, Help: "names the results; the file's name if not given"},
		{Name: "task", Kind: settings.Text, Required: true, Help: "the kind of experiment, such as retrieve, normalize or verify"},
		{Name: "metrics", Kind: settings.Texts, Help: "the columns of the table; each task has defaults"},
		{Name: "splits", Kind: settings.Texts, Default: []string{"dev"}, Help: "the splits to evaluate"},
		{Name: "seed", Kind: settings.Int, Default: 1, Help: "seeds the bootstrap"},
		{Name: "resamples", Kind: settings.Int, Default: 1000, Range: settings.Between(100, 100_000), Help: "bootstrap resamples behind each interval"},
		{Name: "baselines", Kind: settings.Bool, Default: true, Help: "adds the task's trivial baseline to each table, unless a system is that baseline"},
		{Name: "report", Kind: settings.Table, Help: "the layout of the tables"},
		{Name: "slurm", Kind: settings.Table, Help: "what each task asks of a cluster"},
		defaultsKey(),
	}
}

// Load reads and checks the config at path. It reads no data and calls no model.
func Load(path string, registry *components.Registry, options Options) (*Experiment, error) {
	var err error
	text := options.Text
	if text == "" {
		if text, err = textfile.Read(path); err != nil {
			return nil, fault.Input(err)
		}
	}
	e := &Experiment{registry: registry, path: path, text: text, options: options, files: newFiles(filepath.Dir(path), options)}
	e.listKeys()
	if options.Repeat != nil {
		e.path = options.Repeat.Name
	}
	if e.config, err = grid.Parse(text); err != nil {
		return nil, e.inputError(err)
	}
	if options.Repeat != nil {
		migrate(e.config, cmp.Or(options.Repeat.Earlier, options.Repeat.Summary))
	}
	for _, assignment := range options.Set {
		if err := e.config.Set(assignment); err != nil {
			return nil, fault.Inputf("--set: %w", err)
		}
	}
	for _, step := range []func() error{e.readTop, e.readDatasets, e.checkNamedTables, e.readChecks, e.layOutJobs, e.readPublished, e.checkReport, e.chooseJobs} {
		if err := step(); err != nil {
			return nil, e.inputError(err)
		}
	}
	return e, nil
}

// Name returns the experiment's name.
func (e *Experiment) Name() string { return e.name }

// Task returns the experiment's task.
func (e *Experiment) Task() datasets.Task { return e.task }

func (e *Experiment) inputError(err error) error {
	return fault.Inputf("%s: %w", e.path, err)
}

func (e *Experiment) readTop() error {
	// The sections are not in Top, but a misspelt one is, and should be recognised.
	sections := []settings.Key{
		{Name: grid.Datasets}, {Name: grid.Systems}, {Name: grid.Models}, {Name: grid.Retrievers}, {Name: grid.Checks}, {Name: grid.Published},
	}
	top, err := settings.Decode("config", append(Keys(), sections...), e.config.Top, nil)
	if err != nil {
		return err
	}
	e.name = cmp.Or(top.Text("name"), strings.TrimSuffix(filepath.Base(e.path), filepath.Ext(e.path)))
	e.config.Top["name"] = e.name // the stored config has another file name
	e.task = datasets.Task(top.Text("task"))
	e.metrics, e.seed, e.resamples = top.Texts("metrics"), top.Int("seed"), top.Int("resamples")
	e.baselines, e.report = top.Bool("baselines"), top.Table("report")
	if _, err := settings.Decode("report", folders.ReportKeys(), e.report, nil); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	if e.slurm, err = settings.Decode("slurm", slurm.Keys(), top.Table("slurm"), nil); err == nil {
		err = slurm.Check(e.slurm)
	}
	if err != nil {
		return fmt.Errorf("slurm: %w", err)
	}

	splits := top.Texts("splits")
	if len(e.options.Splits) > 0 {
		splits = e.options.Splits
	}
	if repeat := e.options.Repeat; repeat != nil {
		splits, e.options.Limit = nil, repeat.Summary.Limit
		for _, cell := range repeat.Summary.Cells {
			splits = append(splits, cell.Split)
		}
	}
	for _, split := range splits {
		e.splits = lists.AppendNew(e.splits, strings.TrimSpace(split))
	}
	if len(e.splits) == 0 {
		return errors.New(`key "splits": name one split or more`)
	}

	var tasks []string
	methods := slices.Clone(e.registry.Methods)
	for _, retriever := range e.registry.Retrievers {
		methods = append(methods, retrieve.Method(retriever))
	}
	for _, method := range methods {
		tasks = append(tasks, string(method.Task))
		if method.Task == e.task {
			e.methods = append(e.methods, method)
		}
	}
	if len(e.methods) == 0 {
		return fmt.Errorf(`key "task": %w`, suggest.Unknown("task", string(e.task), tasks))
	}
	_, err = e.parseOr(nil, metrics.Options{})
	return err
}
