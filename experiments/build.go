package experiments

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

// buildIfChanged leaves a system unbuilt if the results folder has its cells. It is still checked against the config's other datasets.
func buildIfChanged(w *workspace, s *System, changes *changeFinder) error {
	s.unchanged, s.whyAgain = changes.find(w, s.Job)
	if s.unchanged != nil {
		return checkOwnLanguage(w.grid, s.Job)
	}
	return buildSystem(w, s)
}

// buildSystem checks a system's job, prepares its rows and builds its method and checks.
// It builds nothing if the steps leave no row to score, or for a trivial baseline that has no inputs to work on.
func buildSystem(w *workspace, s *System) error {
	job, dataset := s.Job, s.Job.Split.Dataset
	s.models, s.Evidence = job.ItemModels(), job.Method.EvidenceUse(w.env, job.Spec)
	if err := checkDatasetNames(w.grid, job); err != nil {
		return s.fault(err)
	}
	if err := w.env.CheckLanguage(job.Spec, dataset.Language); err != nil {
		return fmt.Errorf("system %q on dataset %q: %w", job.System, dataset.Name, err)
	}
	if err := checkHasInputs(job.Split); err != nil && !onlyReadsAnswers(job.Spec) {
		if !errors.As(err, new(noInputsError)) || !isBaselineOfFiles(w.grid, job) {
			return err
		}
		s.warn(results.DataWarning, "%v has no trivial baseline, since %v", job.Split, err)
		return nil
	}
	limit := w.grid.Limit
	if job.Split.Folds() > 0 { // any row may be learnt from
		limit = 0
	}
	var err error
	s.scored, err = w.preparedRows(job.Split, limit)
	if err != nil {
		return err
	}
	if err := checkOwnLanguage(w.grid, job); err != nil {
		return err
	}
	if file := s.scored.file; file.HasGold && file.SliceFault != nil {
		if w.grid.Options.Repeat == nil { // it must not hold up a submission
			return fmt.Errorf("%v: %w", job.Split, file.SliceFault)
		}
		s.warn(results.DataWarning, "%v: no item has a value of a slice: %v", job.Split, file.SliceFault)
	}
	s.use(s.scored)
	s.Labels = s.scored.Split.Labels(s.scored.file)
	if err := chooseMetrics(w.grid, s); err != nil {
		return err
	}
	if err := checkFiles(w, job); err != nil {
		return s.fault(err)
	}
	if err := checkPromptFields(job.Spec, job.Split); err != nil {
		return s.fault(err)
	}
	if err := addAnswerFiles(w, s); err != nil {
		return s.fault(err)
	}
	if s.scored.emptied {
		return nil
	}
	if err := buildMethods(w, s); err != nil {
		return s.fault(err)
	}
	if err := assignItems(s, w.grid.Limit); err != nil {
		return s.fault(err)
	}
	for _, c := range s.builds[0].checks {
		s.metrics = append(s.metrics, c.metric)
	}
	s.cellWarnings, s.Unprepared = cellWarnings(s), s.firstUnprepared()
	if len(s.models) > 0 && languages.IsUnknownCode(dataset.Language) {
		s.warn(results.DataWarning, "dataset %q: %q is no language code that claimgrid knows, and a prompt would show it as it is: "+
			"give a code such as deu, or the language's name", dataset.Name, dataset.Language)
	}
	return nil
}

// checkDatasetNames checks the names under a job's keys of the kind Datasets.
func checkDatasetNames(g *grid.Grid, job *grid.Job) error {
	for key, value := range job.Spec.Walk() {
		if key.Kind != settings.Datasets {
			continue
		}
		if _, err := g.Datasets.ForTraining(value.([]string), job.Split.Dataset); err != nil {
			return fmt.Errorf("key %q: %w", key.Name, err)
		}
	}
	return nil
}

// checkOwnLanguage refuses a job whose dataset is another language of its table under a second name.
// A mean over the table would count its rows twice. A stored run is repeated as it was.
func checkOwnLanguage(g *grid.Grid, job *grid.Job) error {
	dataset := job.Split.Dataset
	repeats := func(other *splits.Dataset) bool {
		return other != dataset && other.Family == dataset.Family && job.Split.RepeatsIn(other)
	}
	mayDiffer := func(j *grid.Job) bool { // each language may have its own run file, or learn from its own dataset
		isForeign := func(s *splits.Split) bool { return s.Dataset.Family != dataset.Family }
		return len(j.RunFiles) > 0 || slices.ContainsFunc(j.NamedSplits, isForeign)
	}
	if g.Options.Repeat != nil || !slices.ContainsFunc(g.Datasets, repeats) || slices.ContainsFunc(g.Jobs, mayDiffer) {
		return nil
	}
	return fmt.Errorf(`dataset %q: its "languages" read the same rows, which would be scored once under each name: `+
		`write %s in its paths, or name one language`, dataset.Family, splits.LanguageMark)
}

// checkFiles refuses a system whose files can't be read, or whose run file
// has nothing for any item of the split, whatever part of that is run.
func checkFiles(w *workspace, job *grid.Job) error {
	if err := w.grid.Files.Check(job.Spec); err != nil {
		return err
	}
	if len(job.RunFiles) == 0 || w.grid.Options.Repeat.Exact() {
		return nil
	}
	loaded, err := job.Split.Load()
	if err != nil {
		return err
	}
	queries := make([]retrievers.Query, len(loaded.Items))
	for i, item := range loaded.Items {
		queries[i].ID = item.Input.ID
		if len(job.Split.Steps) == 0 { // or else the text is not known yet
			queries[i].Text = item.Input.Text
		}
	}
	if err := retrievers.CheckRunFiles(w.ctx, w.env.Env, job.Spec, queries); err != nil {
		return fmt.Errorf("%v: %w", job.Split, err)
	}
	return nil
}

// buildMethods builds a system's method and checks: once, or once for each fold.
// The rows that they learn from are prepared when they ask for them.
func buildMethods(w *workspace, s *System) error {
	if s.Job.Split.Folds() == 0 {
		return addBuild(w, s, nil)
	}
	for fold := 1; fold <= s.Job.Split.Folds(); fold++ {
		err := addBuild(w, s, s.scored.HoldOut(fold))
		if err != nil && fold > 1 { // what is wrong with the first fold is likely wrong with all
			err = fmt.Errorf("fold %d: %w", fold, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addBuild(w *workspace, s *System, held *splits.HeldOut) error {
	b := &build{data: newTrainingData(w, &s.basis, s.Job.Split, s.Labels)}
	b.data.env.EvidenceForm = s.scored.file.EvidenceForm
	b.data.system, b.data.held = s.Job.System, held
	b.data.env.Answers = s.answerFiles.method
	if len(s.Job.RunFiles) > 0 {
		b.data.trackOrigins()
	}
	var err error
	b.method, err = s.Job.Method.Build(b.data.env, s.Job.Spec)
	if err != nil {
		return err
	}
	if err := checkTrainingFields(s.Job.Spec, b.data.given); err != nil {
		return err
	}
	b.checks, err = buildChecks(w.grid, s, b.data.env)
	if err != nil {
		return err
	}
	s.builds = append(s.builds, b)
	return nil
}

// assignItems gives each build its items, and compares them with its training rows. Under cross-validation
// they are put in the order of their folds, so that one fold's models are at work at a time.
func assignItems(s *System, limit int) error {
	rows := s.scored
	if rows.Folds == nil {
		s.Items, s.builds[0].items = rows.Items, rows.Items
	} else {
		for i, items := range folds.Members(rows.Items, rows.Folds, len(s.builds), limit) {
			s.builds[i].items = items
			s.Items = append(s.Items, items...)
			s.folds = append(s.folds, slices.Repeat([]int{i + 1}, len(items))...)
		}
	}
	for _, b := range s.builds {
		seen := seenGold(s, b)
		if s.seenGold == nil {
			s.seenGold = seen
		} else {
			maps.Copy(s.seenGold, seen)
		}
		if err := b.data.finish(b.items); err != nil {
			return err
		}
	}
	return nil
}

// cellWarnings returns the warnings about a system's fine-tuned models, and about those that prepared any of
// its rows. A warning that not all folds have names its fold.
func cellWarnings(s *System) []string {
	byFold := make([][]string, len(s.builds))
	for i, b := range s.builds {
		for _, derived := range b.data.derived {
			byFold[i] = append(byFold[i], derived.Caveats(b.items)...)
		}
	}
	all := byFold[0]
	if len(byFold) > 1 {
		all = nil
		for i, warnings := range byFold {
			for _, warning := range warnings {
				if slices.ContainsFunc(byFold, func(other []string) bool { return !slices.Contains(other, warning) }) {
					warning = fmt.Sprintf("fold %d: %s", i+1, warning)
				}
				all = lists.AppendNew(all, warning)
			}
		}
	}
	for _, rows := range s.usedRows {
		for _, ofStep := range rows.derived {
			all = lists.AppendNew(all, ofStep.Caveats(s.scored.file.Items)...)
		}
	}
	return all
}
