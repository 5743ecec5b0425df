package grid

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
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

	// Cache, if set, is the cache of the run. It then keeps the checksums of large files and the
	// texts of large corpora, so that later runs need not read those files through.
	Cache string `json:"-"`

	// Text, if set, is read in place of the file, as when a queued task must not see later edits.
	Text string

	// Repeat, if set, loads the config as a stored run used it.
	Repeat *Repeat

	// Trust, if set, says what the config may do. Without it, a config is
	// trusted as the caller's own, unless it is a stored run's.
	Trust *trust.Policy `json:"-"`
}

// A Grid is a checked config, expanded into jobs. It does not change once it is loaded.
type Grid struct {
	Path     string // of the config, or the name of the stored run; messages start with it
	Text     string // of the config, as written
	Options  Options
	Registry *components.Registry
	Files    *files.Finder

	Name      string
	Task      tasks.Definition
	Methods   []runners.Definition // of the task
	Splits    []string             // those that are evaluated
	Limit     int                  // if positive, only so many items of each are
	Seed      int
	Resamples int
	Report    Table
	Slurm     *settings.Spec

	Datasets splits.Datasets
	Models   map[string]*settings.Spec // the [models] tables, by name
	Checks   []*settings.Spec
	Figures  []results.Figure // of the [[published]] tables

	Jobs     []*Job // all of them, in the order of the results
	Chosen   []*Job // those that are to run
	Warnings []string

	config        *Config
	metrics       []string // empty for the task's defaults
	writtenSplits []string // as the config names them, whatever Options.Splits says
	baselines     bool
}

// Keys returns the keys at the top of a config.
func Keys() []settings.Key {
	return []settings.Key{
		{Name: "name", Kind: settings.Text, Help: "names the results; the file's name if not given"},
		{Name: "task", Kind: settings.Text, Required: true, Help: "the kind of experiment, such as retrieve, normalize or verify"},
		{Name: "metrics", Kind: settings.Texts, Help: "the columns of the table; each task has defaults"},
		{Name: "splits", Kind: settings.Texts, Default: []string{splits.Dev}, Help: "the splits to evaluate"},
		{Name: "seed", Kind: settings.Int, Default: 1, Help: "seeds the bootstrap"},
		{
			Name: "resamples", Kind: settings.Int, Default: 1000, Range: settings.Between(100, 100_000),
			Help: "bootstrap resamples behind each interval",
		},
		{
			Name: "baselines", Kind: settings.Bool, Default: true,
			Help: "adds the task's trivial baseline to each table, unless a system is that baseline",
		},
		{Name: "report", Kind: settings.Table, Help: "the layout of the tables"},
		{Name: "slurm", Kind: settings.Table, Help: "what each task asks of a cluster"},
		defaultsKey(),
	}
}

// Load reads and checks the config at path. It checksums the files that the
// config names, but loads no dataset and calls no model.
func Load(path string, registry *components.Registry, options Options) (*Grid, error) {
	g := &Grid{Path: path, Text: options.Text, Options: options, Registry: registry, Limit: options.Limit}
	var err error
	if g.Text == "" {
		g.Text, err = textfile.Read(path)
		if err != nil {
			return nil, fault.Input(err)
		}
	}
	g.Files = files.NewFinder(filepath.Dir(path), options.Data, options.Repeat.files())
	if options.Cache != "" {
		g.Files.Stages = stages.Folder(options.Cache)
	}
	if options.Repeat != nil {
		g.Path, g.Limit = options.Repeat.Name, options.Repeat.Summary.Limit
	}
	g.config, err = Parse(g.Text)
	if err != nil {
		return nil, g.Fault(err)
	}
	if options.Repeat != nil {
		migrate(g.config, options.Repeat.original())
	} else { // a stored config's numbers are not as the user wrote them
		keepTrailingZeros(g.config.Published, g.Text)
	}
	for _, assignment := range options.Set {
		if err := g.config.assign(assignment); err != nil {
			return nil, fault.Inputf("--set: %w", err)
		}
	}
	if err := g.read(); err != nil {
		return nil, g.Fault(err)
	}
	return g, nil
}

// Fault marks an error as bad input, and puts the config's path before it.
func (g *Grid) Fault(err error) error { return fault.Inputf("%s: %w", g.Path, err) }

// read fills in the grid from its config. Each part may refer to those before it.
func (g *Grid) read() error {
	if err := readTop(g); err != nil {
		return err
	}
	r := newResolver(g)
	for _, read := range []func(*resolver) error{readDatasets, readNamedTables, readChecks, readSystems} {
		if err := read(r); err != nil {
			return err
		}
	}
	if err := checkReport(g); err != nil {
		return err
	}
	if err := checkPrintNames(g); err != nil {
		return fmt.Errorf("report.names: %w", err)
	}
	return chooseJobs(g)
}

func readTop(g *Grid) error {
	// The sections are not among the top keys, but a misspelt one is, and should get a suggestion.
	sections := []settings.Key{{Name: Datasets}, {Name: Systems}, {Name: Models}, {Name: Retrievers}, {Name: Checks}, {Name: Published}}
	top, err := settings.Decode("config", append(Keys(), sections...), g.config.Top, nil)
	if err != nil {
		return err
	}
	g.Name = cmp.Or(top.Text("name"), strings.TrimSuffix(filepath.Base(g.Path), filepath.Ext(g.Path)))
	g.config.Top["name"] = g.Name // the stored config has another file name
	g.Seed, g.Resamples, g.Report = top.Int("seed"), top.Int("resamples"), top.Table("report")
	g.metrics, g.writtenSplits, g.baselines = top.Texts("metrics"), top.Texts("splits"), top.Bool("baselines")

	if _, err := settings.Decode("report", folders.ReportKeys(), g.Report, nil); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	g.Slurm, err = readSlurm(top.Table("slurm"))
	if err != nil {
		return fmt.Errorf("slurm: %w", err)
	}
	g.Splits = evaluatedSplits(g.writtenSplits, g.Options)
	if len(g.Splits) == 0 {
		return errors.New(`key "splits": name one split or more`)
	}
	g.Task, err = g.Registry.Task(top.Text("task"))
	if err != nil {
		return fmt.Errorf(`key "task": %w`, err)
	}
	g.Methods = g.Registry.MethodsOf(g.Task)
	_, err = g.Metrics(nil, metrics.Options{})
	return err
}

// evaluatedSplits returns the splits of a repeated run, or else those of the options, or else the config's.
func evaluatedSplits(written []string, options Options) []string {
	names := written
	if options.Repeat != nil {
		names = results.SplitsOf(options.Repeat.Summary.Cells)
	} else if len(options.Splits) > 0 {
		names = options.Splits
	}
	var distinct []string
	for _, name := range names {
		distinct = lists.AppendNew(distinct, strings.TrimSpace(name))
	}
	return distinct
}

// Metrics returns the metrics that the config names, or else the given defaults. Checks are not among them.
func (g *Grid) Metrics(defaults []string, options metrics.Options) ([]metrics.Metric, error) {
	names := defaults
	if len(g.metrics) > 0 {
		names = slices.DeleteFunc(slices.Clone(g.metrics), func(name string) bool { return g.config.Checks[name] != nil })
	}
	parsed, err := metrics.Parse(g.Registry.Metrics, names, options)
	if err == nil {
		err = g.Task.CheckMetrics(parsed)
	}
	if err != nil {
		return nil, fmt.Errorf(`key "metrics": %w`, err)
	}
	return parsed, nil
}

// MetricOrder returns the names that the config lists, or for an exact repeat those of the stored run. Checks are not among them.
func (g *Grid) MetricOrder() (names []string) {
	if g.Options.Repeat.Exact() {
		return g.Options.Repeat.Summary.Metrics
	}
	parsed, _ := g.Metrics(nil, metrics.Options{}) // Load has checked them
	for _, metric := range parsed {
		names = append(names, metric.Name)
	}
	return names
}

// metricName returns the usual spelling of the name of a metric or a check.
func (g *Grid) metricName(name string) (string, error) {
	if name == "" {
		return "", errors.New(`name the metric, as in metric = "MAP"`)
	}
	if g.config.Checks[name] != nil {
		return name, nil
	}
	parsed, err := metrics.Parse(g.Registry.Metrics, []string{name}, metrics.Options{})
	if err != nil {
		return "", err
	}
	return parsed[0].Name, nil
}

// mayLackCells reports whether the options may have taken cells out of the config.
// A reference to a cell that is not there is then no mistake.
func (g *Grid) mayLackCells() bool { return len(g.Options.Set) > 0 || g.Options.Repeat != nil }
