package evidence

import (
	"cmp"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// Use is the runners.Definition.Evidence of a method that has Keys.
func Use(_ runners.Env, spec *settings.Spec) runners.EvidenceUse {
	return runners.EvidenceUse{
		Retrieves: spec.Has("evidence"),
		Selects:   spec.Has("evidence") || spec.Has("passage_words") && spec.Has("evidence_k"),
		OwnCorpus: spec.Has("evidence_corpus"),
	}
}

// MaxCalls returns the most calls that finding an input's evidence makes, for a spec that has Keys.
func MaxCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	scope := retrievers.Scope{Text: in.Text}
	if spec.Has("evidence") && !spec.Has("evidence_corpus") {
		scope.Corpus = (&Finder{words: spec.Int("passage_words")}).Corpus(in)
	}
	return env.SearchCalls(spec.Spec("evidence"), scope)
}

// Given returns the passages that are read of those which came with an input. It
// reports false if the spec has the evidence retrieved, so that it is not known beforehand.
func Given(spec *settings.Spec, in datasets.Input) ([]datasets.Document, bool) {
	if spec.Has("evidence") {
		return nil, false
	}
	return first(spec.Int("evidence_k"), inPassages(in.Evidence, spec.Int("passage_words"))), true
}

// MostPassages returns the most passages that are read for an input.
func MostPassages(spec *settings.Spec, in datasets.Input) int {
	passages, known := Given(spec, in)
	if known {
		return len(passages)
	}
	return cmp.Or(spec.Int("evidence_k"), defaultK)
}

// InOtherSplitsFile reports whether a training row's evidence is sought in the run file of the evaluated split, for want of its own.
func InOtherSplitsFile(env runners.Env, spec *settings.Spec, in datasets.Input) bool {
	if !spec.Has("evidence") || env.OriginOf == nil {
		return false
	}
	named := spec.Spec("evidence")
	return readsFileOf(settings.EvaluatedSplit, named) && !readsFileOf(settings.TrainingSplit, named) &&
		env.OriginOf(retrievers.Query{ID: in.ID, Text: in.Text}) != retrievers.EvaluatedRow
}

// Tokens returns the rough size of an input's evidence, before any is searched for.
func Tokens(spec *settings.Spec, in datasets.Input) int {
	passages, known := Given(spec, in)
	if !known {
		return MostPassages(spec, in) * cmp.Or(2*spec.Int("passage_words"), retrievers.TypicalTokens)
	}
	total := 0
	for _, passage := range passages {
		total += models.EstimateTokens(passage.Text)
	}
	return total
}
