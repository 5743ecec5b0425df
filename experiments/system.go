package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/experiments/internal/manifest"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
)

// A System is a job whose rows are prepared and whose method is built.
type System struct {
	Job      *grid.Job
	Items    []datasets.Item // those that it is scored on; under cross-validation, fold after fold
	Labels   []string
	Evidence runners.EvidenceUse

	// Unprepared says why some rows that it is scored on or learns from have not been through
	// their steps. No result may rest on such rows, so all its items fail with this error.
	Unprepared error

	name     string // of its first cell
	number   int    // among the chosen jobs
	stages   string // the folder for copies of large corpora; empty if the config was loaded without a cache
	task     *tasks.Definition
	models   []*settings.Spec // that its method and checks may call
	scored   *splitRows
	metrics  []metrics.Metric // none if the split has no gold
	builds   []*build         // one, or one for each fold
	folds    []int            // of each item, from 1; nil without cross-validation
	seenGold map[string]bool  // by item id, whether a training item has its gold too; nil if that is not known

	answerFiles answerFiles // nil if it reads none

	basis
	cellWarnings []string

	unchanged *unchangedJob // if set, nothing is built or run
	whyAgain  string        // why it is run although the folder has its cells

	// These are set when it has run, for the summary and the manifest.
	trained []results.DerivedModel
	weights map[string]string
	work    *manifest.Work // of its items; nil if a later run has to do that again
}

// A basis is what a system, or the steps of a split, rest on.
type basis struct {
	usedRows []*splitRows        // all that were asked for, a system's scored rows first
	derived  []*training.Derived // fine-tuned models and soups
	warnings []results.Warning   // for the run
}

// A build is the method and the checks of a system, as built on some training rows.
type build struct {
	method runners.Method
	checks []check
	data   *trainingData
	items  []datasets.Item // those that it predicts
}

// buildOf returns the build that predicts item i.
func (s *System) buildOf(i int) *build {
	if s.folds == nil {
		return s.builds[0]
	}
	return s.builds[s.folds[i]-1]
}

// release drops what a finished system has gathered, such as a ranker's tables, so that memory does not grow with the grid.
func (s *System) release() { s.builds, s.seenGold = nil, nil }

func (s *System) metricNames() (names []string) {
	if s.unchanged != nil {
		return s.unchanged.Metrics
	}
	for _, metric := range s.metrics {
		names = append(names, metric.Name)
	}
	return names
}

// ownWarnings returns what is odd about the system, its files and its programs.
func (s *System) ownWarnings() []results.Warning {
	if s.unchanged != nil {
		return s.unchanged.Warnings
	}
	return slices.Concat(s.warnings, results.WarningsOf(results.ModelWarning, s.unwatchedPrograms()...))
}

// stepWarnings returns what is odd about the steps of its rows. With ofWaiting, they also name the splits whose steps await replies.
func (s *System) stepWarnings(ofWaiting bool) (warnings []string) {
	if s.unchanged != nil {
		return s.unchanged.StepWarnings
	}
	for _, rows := range s.usedRows {
		warnings = append(warnings, rows.warnings...)
		if ofWaiting && rows.unanswered != nil {
			warnings = append(warnings, rows.unanswered.Error())
		}
		if rows == s.scored && rows.emptied {
			warnings = append(warnings, fmt.Sprintf("%v: %v, so it has no cells", rows.Split, errNoRowsLeft))
		}
	}
	return warnings
}

// fault names the system in an error, unless that is a split's own.
func (s *System) fault(err error) error {
	if ofSplit, ok := errors.AsType[splits.Error](err); ok {
		return ofSplit
	}
	return fmt.Errorf("system %q: %w", s.Job.System, err)
}

func (b *basis) warn(kind results.WarningKind, format string, args ...any) {
	warning := results.Warning{Kind: kind, Text: fmt.Sprintf(format, args...)}
	if kind == results.OverlapWarning || kind == results.NoGoldWarning { // these come once for each dataset, split or system
		warning.Topic = format
	}
	b.warnings = lists.AppendNew(b.warnings, warning)
}

// use notes some rows, and the models that prepared them.
func (b *basis) use(rows *splitRows) {
	b.usedRows, b.derived = lists.AppendNew(b.usedRows, rows), lists.AppendNew(b.derived, rows.derived...)
	for _, warning := range rows.file.Warnings {
		b.warn(results.DataWarning, "%s", warning)
	}
}

// firstUnprepared returns why the first of the used rows are not prepared, or nil.
func (b *basis) firstUnprepared() (err error) {
	for _, rows := range b.usedRows {
		err = cmp.Or(err, rows.unprepared())
	}
	return err
}
