package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/answerfile"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// A system's answers may stand in a file. This file reads such files, since pairing their rows takes the gold.

// answerFiles are the files of answers that one system reads, by the settings that name them.
type answerFiles map[*settings.Spec]*answerfile.File

// method is a method's Env.Answers.
func (files answerFiles) method(spec *settings.Spec) (runners.Method, error) {
	if files[spec] == nil {
		return nil, fmt.Errorf("the settings of method %q name no file of answers for this split", spec.Type)
	}
	return files[spec], nil
}

// answersOf returns the file of answers that a system's own settings name, if they name one.
func answersOf(system *settings.Spec) (settings.Source, bool) {
	for key, value := range system.All() {
		if key.Answers {
			return value.(settings.Source), true
		}
	}
	return settings.Source{}, false
}

// membersOf returns the systems whose answers a system combines.
func membersOf(system *settings.Spec) (members []*settings.Spec) {
	for key, value := range system.All() {
		if key.Kind == settings.System {
			members = append(members, value.(*settings.Spec))
		}
	}
	return members
}

// onlyReadsAnswers reports whether all of a system's answers come from files, so that it needs no inputs.
func onlyReadsAnswers(system *settings.Spec) bool {
	if _, ok := answersOf(system); ok {
		return true
	}
	members := membersOf(system)
	return members != nil && !slices.ContainsFunc(members, func(member *settings.Spec) bool { return !onlyReadsAnswers(member) })
}

type noInputsError struct{ error }

// checkHasInputs refuses a split whose files hold only gold.
func checkHasInputs(split *splits.Split) error {
	file, err := split.Load()
	if err != nil || file.ScoreOnly == "" {
		return err
	}
	return splits.Error{Err: noInputsError{errors.New(file.ScoreOnly)}}
}

// isBaselineOfFiles reports whether a job is the trivial baseline of a split on which files of answers are scored.
func isBaselineOfFiles(g *grid.Grid, job *grid.Job) bool {
	scoresFile := func(other *grid.Job) bool { return other.Split == job.Split && onlyReadsAnswers(other.Spec) }
	return g.Task.IsBaseline(job.Method.Name) && slices.ContainsFunc(g.Jobs, scoresFile)
}

// readAnswerFiles reads the files of answers that a system, or any system within it, names.
func readAnswerFiles(w *workspace, s *System, spec *settings.Spec) error {
	for _, member := range membersOf(spec) {
		if err := readAnswerFiles(w, s, member); err != nil {
			return err
		}
	}
	source, ok := answersOf(spec)
	if !ok {
		return nil
	}
	split := s.Job.Split
	key := stages.NewKey("answers", source.Name, spec.Digest(), split.String())
	file, err := stages.Get(w.ctx, w.env.Stages, key, func(context.Context) (*answerfile.File, error) {
		return readAnswerFile(w.grid.Task.Shape, split, source, spec)
	})
	if err != nil {
		return fmt.Errorf("%v: %w", split, err)
	}
	for _, warning := range file.Warnings {
		if split.Spec.Has("rows") {
			warning += ` (in all of the file, not only its "rows")`
		}
		s.warn(results.DataWarning, "%s", warning)
	}
	if s.answerFiles == nil {
		s.answerFiles = answerFiles{}
	}
	s.answerFiles[spec] = file
	return nil
}

// readAnswerFile pairs a file with all the rows of a split's file as they stand there, whichever of them are run.
func readAnswerFile(shape datasets.Shape, split *splits.Split, source settings.Source, spec *settings.Spec) (*answerfile.File, error) {
	own, err := split.Load()
	if err != nil {
		return nil, err
	}
	whole, err := split.LoadWhole()
	if err != nil {
		return nil, err
	}
	file, err := answerfile.Read(source.Path, shape, withLabels(shape, *whole, split.Dataset), predictions.Options{
		Name: source.Name, Column: spec.Text("column"), Order: spec.Text("order"), Sheet: spec.Text("sheet"),
		Encoding: cmp.Or(spec.Text("encoding"), split.Spec.Text("encoding")),
	})
	switch changed := source.CheckUnchanged(); {
	case changed != nil:
		return nil, changed
	case err != nil && split.Spec.Has("rows"):
		return nil, fmt.Errorf(`%w. Predictions are paired with all of %s, not only its "rows"`, err, split.File().Name)
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(own.Items, file.Answers):
		return nil, fmt.Errorf("%s has an answer for none of the %d items, such as item %q: name the file that was made for this split",
			source.Name, len(own.Items), own.Items[0].Input.ID)
	case source.SHA256 == split.File().SHA256 && whole.HasGold && file.CopiesGold(whole.Items):
		return nil, fmt.Errorf(`%s is the split's own file, and what is read from it is the gold: `+
			`name the file of the predictions or, if this one has them too, their "column"`, source.Name)
	}
	return file, nil
}

// withLabels gives a file that shows no labels, as a test file may not, those of its dataset's first split that does.
func withLabels(shape datasets.Shape, file datasets.Split, dataset *splits.Dataset) *datasets.Split {
	for _, other := range dataset.Splits {
		if !shape.Label || file.HasGold || len(file.Labels) > 0 {
			break
		}
		if loaded, err := other.Load(); err == nil {
			file.Labels, file.LabelAliases = loaded.Labels, loaded.LabelAliases
		}
	}
	return &file
}

// dropUnansweredMetrics leaves out the metrics of a part that the system's own file lacks. It refuses a file that none can score.
func dropUnansweredMetrics(s *System) error {
	file := s.answerFiles[s.Job.Spec]
	if file == nil {
		return nil
	}
	var kept []metrics.Metric
	var refusal error
	for _, metric := range s.metrics {
		err := file.CheckMetric(metric)
		if err == nil {
			kept = append(kept, metric)
			continue
		}
		refusal = cmp.Or(refusal, err)
		s.warn(results.ScoreWarning, "%v, or else its cells lack that score", err)
	}
	if kept == nil {
		return refusal
	}
	s.metrics = kept
	return nil
}

// sourceOf returns the text that the checks compare an item's answer with. A file does not say
// which passages its system read, so they are taken to be all that came with the item.
func (s *System) sourceOf(input datasets.Input, read []trace.Passage) string {
	if s.answerFiles != nil {
		read = slices.Clip(read)
		for _, document := range input.Evidence {
			read = append(read, trace.Passage{ID: document.ID, Text: document.Text})
		}
	}
	return s.task.SourceOf(input, read)
}

// checkHasSources refuses to check answers from files if there is nothing to compare them with.
func checkHasSources(s *System) error {
	hasSource := func(item datasets.Item) bool { return s.sourceOf(item.Input, nil) != "" }
	if !onlyReadsAnswers(s.Job.Spec) || slices.ContainsFunc(s.scored.Items, hasSource) {
		return nil
	}
	return fmt.Errorf("%v has no text or evidence that the checks could compare a file's answers with: "+
		"run the file in a config without [checks]", s.Job.Split)
}

// addAnswerFiles gives a system its files of answers, and checks that they can be scored.
func addAnswerFiles(w *workspace, s *System) error {
	if err := readAnswerFiles(w, s, s.Job.Spec); err != nil {
		return err
	}
	return dropUnansweredMetrics(s)
}

// Record returns what a run would store of an item that a method with one output answers, apart from its scores.
func Record(ctx context.Context, method runners.Method, item datasets.Item, labels []string) results.Item {
	_, a := predict(ctx, method, item, "")
	return a.record("", labels)
}
