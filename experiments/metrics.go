package experiments

import (
	"fmt"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// chooseMetrics gives a system the metrics that its method has answers for and its rows have gold for.
// The default metrics follow all of the split's file, whatever part of it is run.
func chooseMetrics(g *grid.Grid, s *System) error {
	job, file := s.Job, s.scored.file
	dataset, split := job.Split.Dataset, job.Split.Name
	if !file.HasGold {
		s.warn(results.NoGoldWarning, "dataset %q has no gold for split %s: its predictions are stored but not scored", dataset.Name, split)
		return nil
	}
	list, err := g.Metrics(g.Task.DefaultMetrics(job.Split.Format, s.Labels, file.Items), metrics.Options{
		Labels: s.Labels, Language: dataset.Language, Depth: job.Split.Format.Depth,
		Ranked: finalDepth(job.Spec), IDsAgree: sync.OnceValue(func() bool { return idsAgree(s) }),
	})
	if err != nil {
		return fmt.Errorf("dataset %q: %w", dataset.Name, err)
	}
	if predicts := job.Method.Predicts; predicts != nil {
		list = slices.DeleteFunc(list, func(m metrics.Metric) bool { return !slices.Contains(predicts(job.Spec), m.Kind) })
		if len(list) == 0 && len(job.Checks) == 0 && !g.Task.IsBaseline(job.Method.Name) {
			s.warn(results.ScoreWarning, `no metric scores what system %q answers, which is %v: add one to the key "metrics"`,
				job.System, predicts(job.Spec))
		}
	}
	kept, goldless, err := g.Task.Scorable(list, s.scored.Items)
	if err != nil {
		return fmt.Errorf("dataset %q: %w", dataset.Name, err)
	}
	for _, m := range goldless {
		s.warn(results.ScoreWarning, "dataset %q has no gold for %s in split %s, so its cells lack that score", dataset.Name, m.Name, split)
	}
	s.metrics = kept
	return nil
}

// finalDepth returns the depth of the ranking that a system answers with, or zero if it has none.
func finalDepth(spec *settings.Spec) int {
	for key, value := range spec.All() {
		if key.FromFormat != settings.FormatDepth {
			continue
		}
		switch value := value.(type) {
		case int:
			return value
		case *settings.Spec:
			return value.Int("depth")
		}
	}
	return 0
}

// idsAgree reports whether a system's rankings are sure to spell ids as its judgments do. They are
// if it ranks nothing, or if it searches only the items' corpora and those hold a judged document.
func idsAgree(s *System) bool {
	if len(s.Job.RunFiles) > 0 || s.Evidence.OwnCorpus {
		return false
	}
	for key := range s.Job.Spec.Walk() {
		if key.FromFormat == settings.FormatDepth {
			return holdsJudged(s.Items)
		}
	}
	return true
}

// holdsJudged reports whether a judged document is among those that the items come with.
func holdsJudged(items []datasets.Item) bool {
	judged := map[string]bool{}
	for _, item := range items {
		for id := range item.Gold.Relevance {
			judged[id] = true
		}
	}
	read := map[stages.Key]bool{}
	for _, item := range items {
		corpus := item.Input.Corpus
		if corpus == nil {
			corpus = datasets.NewCorpus("the item's own documents", item.Input.Evidence)
		}
		if read[corpus.Key] {
			continue
		}
		read[corpus.Key] = true
		for document, err := range corpus.Documents {
			if err == nil && judged[document.ID] {
				return true
			}
		}
	}
	return false
}

// seenGold finds the items of a build that a method could get right by copying a training item's gold.
// It looks at the dataset's train split, and at all other rows that the method was given. The result
// is by item id. It is nil if the task does not ask for this, or if the scored split is the train split.
func seenGold(s *System, b *build) map[string]bool {
	scored, held := s.Job.Split, b.data.held
	if !s.task.SliceBySeenGold || len(s.metrics) == 0 || scored.Name == splits.Train && held == nil {
		return nil
	}
	var known []datasets.Item
	for _, rows := range b.data.given {
		if !rows.onlyValidate {
			known = append(known, rows.items...)
		}
	}
	// Errors are passed over here, since a method that needs the split has reported them.
	train := scored.Dataset.Split(splits.Train)
	if train != nil && held == nil && grid.StepsMakeCalls(train) { // the slices are not worth paying for the steps
		if file, err := train.Load(); err == nil {
			known = append(known, file.Items...)
		}
	} else if own, err := b.data.trainOn(nil); err == nil {
		known = append(known, own.Items...)
	}
	return tasks.SeenGold(b.items, known)
}

// sliceOf names the part of its cells that an item belongs to, if they have parts.
func (s *System) sliceOf(id string) string {
	switch {
	case s.seenGold == nil:
		return ""
	case s.seenGold[id]:
		return results.GoldSeen
	}
	return results.GoldUnseen
}
