// Package results is the stored form of a run: what is in a results folder,
// and how to read it. Reports know a run through these types alone.
package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/trace"
)

// Format is the version of the layout that this package writes.
const Format = 2

// A Summary is the content of summary.json.
type Summary struct {
	Format    int      `json:"format"`
	Name      string   `json:"name"`
	Task      string   `json:"task"`
	Metrics   []string `json:"metrics"` // in the order of a table's columns
	Seed      int      `json:"seed"`
	Resamples int      `json:"resamples"`
	Limit     int      `json:"limit,omitempty"` // set when each split was cut to its first items

	// Report is the config's [report] table, as written.
	Report map[string]any `json:"report,omitempty"`

	// Names, if set, takes the place of the print names in Report, as when several runs are shown together.
	Names map[string]string `json:"-"`

	Shard      *Shard          `json:"shard,omitempty"` // set when the folder holds one share of a grid
	Provenance *Provenance     `json:"provenance,omitempty"`
	Models     []ModelUse      `json:"models,omitempty"`
	Derived    []DerivedModel  `json:"derived,omitempty"` // each after those that it is made from
	Prepared   []PreparedSplit `json:"prepared,omitempty"`
	Published  []Figure        `json:"published,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`

	// raised has the kinds of those Warnings that this process added with Warn.
	raised []Warning

	// Unchanged counts the chosen cells that this process did not compute, since the folder had them already.
	Unchanged int `json:"-"`

	// Recomputed counts those that it computed although the folder had them, by the reason.
	Recomputed map[string]int `json:"-"`

	Cells []Cell `json:"cells"` // by dataset, split, system and axis value, as in the config
}

// Provenance says what a run was made from, in enough detail to repeat it.
type Provenance struct {
	Version  string   `json:"version"`
	Finished string   `json:"finished"` // RFC 3339
	Seconds  float64  `json:"seconds"`
	Splits   []string `json:"splits"`
	Only     []string `json:"only,omitempty"`
	Files    []File   `json:"files"`
}

// A File is a data or prompt file that the run read.
type File struct {
	Name   string `json:"name"` // as in the config
	Kind   string `json:"kind"` // DataFile, PromptFile or ProgramFiles
	SHA256 string `json:"sha256"`
}

// The kinds of File.
const (
	DataFile   = "data"
	PromptFile = "prompt"

	// ProgramFiles stands for all the files of a user's program, under its command and with one checksum.
	ProgramFiles = "program"
)

// ModelUse is what the last command asked of one model. A call is one chat
// request or one embedded text.
type ModelUse struct {
	Name   string `json:"name"`
	Calls  int    `json:"calls"`  // answered by the endpoint
	Cached int    `json:"cached"` // answered by the cache
	Failed int    `json:"failed"` // not answered

	Program bool `json:"program,omitempty"` // it is no model but a user's program, and Name is its command

	// Spent is by the server's count, plus the worst case of the Lost attempts,
	// for which it gave none: most of them timed out or broke off.
	Spent trace.Usage `json:"spent"`
	Lost  int         `json:"lost,omitempty"`

	// Identities are the model's names in the cache: several if an axis varies its weights.
	Identities []string `json:"identities,omitempty"`

	// Served is the name that the replies of each identity gave, or the first of served_as if that lists it.
	Served map[string]string `json:"served,omitempty"`
}

// A Cell is one output of one system, with one value on each axis, on one
// split of one dataset.
type Cell struct {
	ID       string         `json:"id"`
	Dataset  string         `json:"dataset"`
	Language string         `json:"language"`
	Split    string         `json:"split"`
	System   string         `json:"system"`
	Output   string         `json:"output"`
	Axes     []Axis         `json:"axes,omitempty"` // those of the system's grid that apply to the cell
	Params   map[string]any `json:"params"`         // the effective settings

	// Family is the name of the [[dataset]] table, if that spans languages.
	Family string `json:"family,omitempty"`

	// Prepared says what was done to the evaluated split, as in "cleaned".
	// Scores on such a split are not those of the published one.
	Prepared string `json:"prepared,omitempty"`

	// MergedDuplicates is set if duplicate documents count as one. Such scores can't be compared with the others.
	MergedDuplicates bool `json:"merged_duplicates,omitempty"`

	// Labels is the dataset's label set, if it has one.
	Labels []string `json:"labels,omitempty"`

	// Depth is the most documents that the task's official file may rank for an item, if it sets a limit.
	Depth int `json:"depth,omitempty"`

	// Baseline marks a trivial baseline.
	Baseline bool `json:"baseline,omitempty"`

	N      int `json:"n"`      // items that any metric scored
	Failed int `json:"failed"` // items whose answer failed, in whole or in part
	Items  int `json:"items"`  // items run, scored or not
	Limit  int `json:"limit,omitempty"`

	// Metrics is empty for a split without gold.
	Metrics map[string]metrics.Estimate `json:"metrics"`

	// Slices holds the metrics of parts of the items: GoldSeen and GoldUnseen.
	Slices map[string]map[string]metrics.Estimate `json:"slices,omitempty"`

	// ByField holds the metrics for each value of the fields that the dataset is sliced by.
	ByField []Slice `json:"by_field,omitempty"`

	// Statuses counts the failed items by cause.
	Statuses map[string]int `json:"statuses,omitempty"`

	// Incomplete says why some items were not tried. They score zero, so
	// such a cell's scores are lower bounds until the run is resumed.
	Incomplete string `json:"incomplete,omitempty"`

	// Counts totals the items' counts, such as "examples" and "repairs".
	Counts map[string]int `json:"counts,omitempty"`

	// Tuned says in words what was tuned on training rows, such as a threshold or weights.
	Tuned []string `json:"tuned,omitempty"`

	// Usage is what the items' calls cost, whether in this run or an earlier one.
	Usage trace.Usage `json:"usage,omitzero"`

	// ListedPrices are those of the built-in list that the costs go by: under each model's name there, the config's keys.
	ListedPrices map[string]map[string]float64 `json:"listed_prices,omitempty"`

	Warnings []string `json:"warnings,omitempty"`

	// raised has the kinds of those Warnings that this process added with Warn.
	raised []Warning

	// Answers is a hash of the predictions of a repeat. It shows whether the repeats differ at all.
	Answers string `json:"answers,omitempty"`

	// Inputs is a hash of all that the scores depend on: settings, data,
	// metrics and seed.
	Inputs string `json:"inputs,omitempty"`
}

// MarkMerged records that the cell counts duplicate documents as one, also among what was done to its split.
func (c *Cell) MarkMerged() {
	c.MergedDuplicates, c.Prepared = true, lists.JoinSome(", ", "deduplicated", c.Prepared)
}

// The slices of a cell whose gold is a text: the items whose gold is also that
// of a training item, and the rest.
const (
	GoldSeen   = "gold-seen"
	GoldUnseen = "gold-unseen"
)

// An Axis is a cell's value on one axis of its system's grid.
type Axis struct {
	Key   string `json:"key"`
	Value any    `json:"value"`

	// Label, if set, stands for the value in tables. It is the stem of the file that the value names.
	Label string `json:"label,omitempty"`

	// Repeat marks the axis that numbers the repeats of a system.
	Repeat bool `json:"repeat,omitempty"`
}

// UnmarshalJSON keeps a whole number exact, as the config had it.
func (a *Axis) UnmarshalJSON(data []byte) error {
	type plain Axis
	if err := json.Unmarshal(data, (*plain)(a)); err != nil {
		return err
	}
	var whole struct{ Value *int64 }
	if json.Unmarshal(data, &whole) == nil && whole.Value != nil {
		a.Value = *whole.Value
	}
	return nil
}

// Number returns the value, if it is a finite number.
func (a Axis) Number() (number float64, ok bool) {
	switch value := a.Value.(type) {
	case int:
		return float64(value), true
	case int64:
		return float64(value), true
	case float64:
		return value, math.Abs(value) <= math.MaxFloat64
	}
	return 0, false
}

// Text returns the value as tables show it.
func (a Axis) Text() string { return cmp.Or(a.Label, a.Written()) }

// Written returns the value as a config or a flag would spell it.
func (a Axis) Written() string {
	if text, ok := a.Value.(string); ok {
		return text
	}
	if text, err := json.Marshal(a.Value); err == nil {
		return string(text)
	}
	return fmt.Sprint(a.Value)
}

// Label names the cell among those of its dataset and split, as in "FICL k=3".
func (c Cell) Label() string { return c.label(Axis.Text) }

// WrittenLabel is Label with each value as it is written, which the other values on its axis do not change.
func (c Cell) WrittenLabel() string { return c.label(Axis.Written) }

func (c Cell) label(textOf func(Axis) string) string {
	parts := []string{c.System}
	for _, axis := range c.Axes {
		parts = append(parts, axis.Key+"="+textOf(axis))
	}
	if c.Output != "" {
		parts = append(parts, c.Output)
	}
	return strings.Join(parts, " ")
}

// Name names the cell among all those of its run, as in "deu dev: FICL k=3".
func (c Cell) Name() string {
	return c.Dataset + " " + c.Split + ": " + c.WrittenLabel()
}

// An Item is one line of a cell's items.jsonl.
type Item struct {
	ID       string          `json:"id"`
	Input    string          `json:"input"`
	Fold     int             `json:"fold,omitempty"`  // from 1, under cross-validation
	Slice    string          `json:"slice,omitempty"` // a key of the cell's Slices
	Examples []trace.Example `json:"examples,omitempty"`
	Evidence []trace.Passage `json:"evidence,omitempty"`
	Steps    []trace.Call    `json:"steps,omitempty"`
	Checks   []trace.Call    `json:"checks,omitempty"` // the calls that scored the prediction
	Reply    string          `json:"reply,omitempty"`  // the last step's, as received

	// Fields are those that the method was given, with commas between the texts of a list.
	Fields map[string]string `json:"fields,omitempty"`

	// SliceValues has the item's values of each field that the scores are sliced by. A missing value is an empty list.
	SliceValues map[string][]string `json:"slice_values,omitempty"`

	// Prediction holds the first ten hits of a ranking; run.trec has them all.
	Prediction answers.Prediction `json:"prediction"`
	Gold       answers.Gold       `json:"gold,omitzero"`

	Status   string             `json:"status"`
	Error    string             `json:"error,omitempty"`
	Scores   map[string]float64 `json:"scores"` // of the metrics that are means over items
	Notes    []trace.Remark     `json:"notes,omitempty"`
	Counts   map[string]int     `json:"counts,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`

	// Source is not stored. The texts that a run takes from it are, once for all its cells.
	Source Source `json:"-"`
}

// StatusOK is the Status of an item whose answer did not fail.
const StatusOK = "ok"
