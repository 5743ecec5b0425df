package experiments

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// maxJobs is the size beyond which a grid is taken for a mistake.
const maxJobs = 100_000

// A job is one pass of one variant over one split. It gives a cell for each of
// the method's outputs.
type job struct {
	*variant
	dataset *dataset
	split   *split
	cells   []results.Cell // without results
	chosen  bool           // by the filter
	carried error          // why it may not run: it would read the run file of another split
}

// layOutJobs crosses the datasets' splits with the systems' variants.
func (e *Experiment) layOutJobs() error {
	var jobs []job // so far without variants
	var have []string
	for _, d := range e.datasets {
		if !d.evaluate {
			continue
		}
		for _, s := range d.splits {
			have = append(have, s.name)
		}
		for _, name := range e.splits {
			if s := d.split(name); s != nil {
				jobs = append(jobs, job{dataset: d, split: s})
			} else {
				e.warnings = append(e.warnings, fmt.Sprintf("dataset %q has no split %s, so it has no cells there", d.name, name))
			}
		}
	}
	for _, name := range e.splits {
		if !slices.Contains(have, name) {
			return fmt.Errorf("no dataset has that split: %w; --split names the splits to run", suggest.Unknown("split", name, have))
		}
	}

	variants, err := e.expandAll(nil, len(jobs))
	if err := cmp.Or(err, e.checkAdded()); err != nil {
		return err
	}
	if len(e.config.Published) > 0 {
		e.variants = variants
	}
	// Without run files, settings depend on a split only by its format, so a large grid is not expanded for each.
	hasRunFiles := slices.ContainsFunc(variants, func(v *variant) bool { return len(v.runFiles) > 0 })
	byFormat := map[string][]*variant{}
	for _, j := range jobs {
		format := j.split.format.Name
		if hasRunFiles || byFormat[format] == nil {
			if byFormat[format], err = e.expandAll(j.split, len(jobs)); err != nil {
				return err
			}
		}
		variants, err := e.withBaseline(byFormat[format], j.split)
		if err != nil {
			return err
		}
		for _, j.variant = range variants {
			j.cells = e.cellsOf(&j)
			e.jobs = append(e.jobs, new(j))
		}
	}
	return nil
}

// expandAll returns the variants of every system on one of some splits, or on none in particular.
func (e *Experiment) expandAll(on *split, splits int) ([]*variant, error) {
	if len(e.config.Systems) == 0 {
		return nil, errors.New("there is no [[system]] table")
	}
	var all []*variant
	var names []string
	for i, system := range e.config.Systems {
		name := system.Name()
		if given, ok := system.Fixed["name"]; name == "" || ok && given != name {
			return nil, fmt.Errorf(`system %d: key "name" is missing, or is not text in quotes`, i+1)
		}
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("system %q: the name is used twice: give each system its own", name)
		}
		names = append(names, name)
		if err := checkSize(system, splits, len(all)*splits); err != nil {
			return nil, fmt.Errorf("system %q: %w", name, err)
		}
		variants, err := e.expand(system, scope{on, []string{name}})
		if err != nil {
			return nil, fmt.Errorf("system %q: %w", name, err)
		}
		all = append(all, variants...)
	}
	return all, nil
}

// checkAdded refuses a table that --set added and no system uses: it was
// likely meant to replace one, which would run in its place.
func (e *Experiment) checkAdded() error {
	for _, path := range e.config.Added {
		if section, name, _ := strings.Cut(path, "."); section != grid.Checks && !e.referred[path] {
			others := slices.DeleteFunc(slices.Collect(maps.Keys(e.config.Named(section))), func(other string) bool { return other == name })
			return fmt.Errorf("--set adds %s, which no system uses: %w", path, suggest.Unknown(strings.TrimSuffix(section, "s"), name, others))
		}
	}
	return nil
}

func checkSize(system *grid.System, splits, before int) error {
	size, factors := float64(splits), []string{fmt.Sprintf("%d splits", splits)}
	for _, axis := range system.Axes {
		size *= float64(len(axis.Values))
		factors = append(factors, fmt.Sprintf("%d of %s", len(axis.Values), axis.Key))
	}
	if size+float64(before) > maxJobs {
		return fmt.Errorf("%s make %.0f cells, and a config may have %d in all: shorten the axes", strings.Join(factors, " × "), size, maxJobs)
	}
	return nil
}

// cellsOf returns the job's cells, with all that is known before it runs.
func (e *Experiment) cellsOf(j *job) []results.Cell {
	outputs := outputsOf(j.method, j.spec)
	params := j.params()
	data := e.dataOf(j)
	for _, model := range modelsOf(j.spec) { // a model without a price is not a free one
		data = append(data, model.Has("input_price"), model.Has("output_price"))
	}
	for _, check := range e.checks {
		data = append(data, hash(check.Name, check.Digest(), endpoints(check)))
	}

	cells := make([]results.Cell, len(outputs))
	for i, output := range outputs {
		cell := results.Cell{
			Dataset: j.dataset.name, Language: j.dataset.language, Split: j.split.name,
			System: j.system, Output: output, Axes: j.axes, Params: params, Limit: e.options.Limit,
			Baseline: e.isTrivial(j.variant), Prepared: j.split.prepared, Depth: j.split.format.Depth,
		}
		if j.dataset.family != j.dataset.name {
			cell.Family = j.dataset.family
		}
		cell.ID = cellID(cell, j.spec)
		cell.Inputs = hash(results.Format, cell.ID, data, endpoints(j.spec), e.metrics, e.seed, e.resamples)
		cells[i] = cell
	}
	return cells
}

// endpoints returns what an id leaves out of a cell's models, but its results
// depend on: their prices, and the addresses of those without an identity.
func endpoints(spec *settings.Spec) []any {
	var parts []any
	for key, value := range spec.Walk() {
		if model, ok := value.(*settings.Spec); ok && key.Kind == settings.Model {
			parts = append(parts, cmp.Or(model.Text("identity"), model.Text("base_url")), model.Float("input_price"), model.Float("output_price"))
		}
	}
	return parts
}

// cellID is a readable slug and a hash of the settings. The order of a config,
// its paths and its operational keys have no part in it.
func cellID(cell results.Cell, spec *settings.Spec) string {
	words := []string{cell.Dataset, cell.Split, cell.System}
	for _, axis := range slices.SortedFunc(slices.Values(cell.Axes), func(a, b results.Axis) int { return cmp.Compare(a.Key, b.Key) }) {
		key, _ := spec.Key(axis.Key)
		switch axis.Value.(type) {
		case string:
			if key.Kind != settings.File && key.Kind != settings.Prompt {
				words = append(words, axis.Text())
			}
		case int64, float64, bool:
			words = append(words, axis.Key[strings.LastIndex(axis.Key, ".")+1:], axis.Text())
		}
	}
	words = append(words, cell.Output)
	if cell.Limit > 0 {
		words = append(words, fmt.Sprint("first", cell.Limit))
	}
	digest := hash(cell.Dataset, cell.Language, cell.Split, cell.System, cell.Output, cell.Limit, spec.Digest())
	return slug.Make(strings.Join(words, " "), "cell") + "-" + digest[:10]
}

func hash(parts ...any) string {
	canonical, _ := json.Marshal(parts) // texts and finite numbers
	return fmt.Sprintf("%x", sha256.Sum256(canonical))[:32]
}

// params returns the variant's effective settings.
func (v *variant) params() map[string]any {
	params := map[string]any{"method": v.spec.Type}
	addParams(params, "", v.spec)
	return params
}

// addParams adds a spec's effective settings to params. Those of a named table
// go under the path that --set takes, such as "models.llama.temperature".
func addParams(params map[string]any, prefix string, spec *settings.Spec) {
	for key, value := range spec.All() {
		if key.Operational {
			continue
		}
		path := prefix + key.Name
		switch value := value.(type) {
		case settings.Source:
			params[path] = value.Name
		case *settings.Spec:
			params[path] = cmp.Or(value.Name, value.Type)
			if key.FromFormat == settings.FormatDepth { // a named table may have another depth elsewhere in the cell
				params[path+".depth"] = value.Int("depth")
			}
			if key.Kind == settings.System { // its own cells show its settings
				continue
			} else if key.Kind == settings.Model {
				path = grid.Models + "." + value.Name
				params[path+".provider"] = value.Type
			} else if value.Name != "" {
				path = grid.Retrievers + "." + value.Name
				params[path+".method"] = value.Type
			}
			addParams(params, path+".", value)
		default:
			params[path] = value
		}
	}
}
