// Package vote holds the method that combines the predictions of other systems.
package vote

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Builtins returns the method "vote" of each task.
func Builtins() []runners.Definition {
	const byLabel = "answers with the label that most cells of other systems give"
	return []runners.Definition{
		Definition(datasets.Retrieve, true, "fuses the rankings of other systems' cells by reciprocal rank"),
		Definition(datasets.Normalize, false, "answers with the claim, of those of other systems' cells, that is most like the rest"),
		Definition(datasets.Classify, false, byLabel),
		Definition(datasets.Verify, true, byLabel),
		Definition(datasets.Justify, true,
			"answers with the verdict that most cells of other systems give, and the most typical justification of it"),
	}
}

// Definition returns the method "vote" of a task. The second argument says whether the task's answers have rankings.
func Definition(task datasets.Task, ranks bool, help string) runners.Definition {
	keys := []settings.Key{{
		Name: "of", Kind: settings.Systems, Required: true,
		Help: "the systems whose cells vote, each repeat among them; a tie goes to the one named first",
	}}
	if ranks {
		keys = append(keys, settings.Key{
			Name: "depth", Kind: settings.Int, Range: settings.AtLeast(1), FromFormat: settings.FormatDepth,
			Help: "the most documents in the fused ranking; without it, the format's official limit, or else as many as the longest voter's",
		})
	}
	return runners.Definition{
		Task: task, Name: "vote", Help: help, Keys: keys, Build: build, MaxCalls: maxCalls, Evidence: evidenceUse,
		Members: func(spec *settings.Spec) []*settings.Spec { return spec.Specs("of") },
	}
}

func maxCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	var calls models.MaxCalls
	for _, member := range spec.Specs("of") {
		definition, _ := env.Definition(member) // build reports a method that is unknown
		calls = calls.Plus(definition.MostCalls(env, member, in))
	}
	return calls
}

func evidenceUse(env runners.Env, spec *settings.Spec) runners.EvidenceUse {
	var all runners.EvidenceUse
	for _, member := range spec.Specs("of") {
		definition, _ := env.Definition(member) // build reports a method that is unknown
		use := definition.EvidenceUse(env, member)
		all.Retrieves = all.Retrieves || use.Retrieves
		all.Selects = all.Selects || use.Selects
		all.OwnCorpus = all.OwnCorpus || use.OwnCorpus
	}
	return all
}

// A voter is a method with a vote for each of its outputs.
type voter struct {
	name    string
	method  runners.Method
	outputs []string
}

func newVoter(env runners.Env, system *settings.Spec) (voter, error) {
	definition, err := env.Definition(system)
	if err != nil {
		return voter{}, err
	}
	method, err := definition.Build(env, system)
	return voter{system.Name, method, definition.OutputNames(system)}, err
}

type poll struct {
	voters []voter
	form   datasets.EvidenceForm
	depth  int // 0 for no limit
}

func build(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	p := poll{form: env.EvidenceForm, depth: spec.Int("depth")}
	votes := 0
	for _, member := range spec.Specs("of") {
		v, err := newVoter(env, member)
		if err != nil {
			return nil, fmt.Errorf("voter %q: %w", member.Name, err)
		}
		p.voters = append(p.voters, v)
		votes += len(v.outputs)
	}
	if votes < 2 {
		return nil, errors.New(`key "of": a vote needs two cells or more: name several systems, or one with axes or repeats`)
	}
	return p, nil
}

// Predict lets a voter whose reply was of no use abstain, though what it kept
// of its answer, such as a ranking, takes part. A voter whose reply has yet to
// come fails the item, since the outcome could still change.
func (p poll) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	outputs, read := make([]runners.Outputs, len(p.voters)), make([][]trace.Passage, len(p.voters))
	errs := trace.Parallel(ctx, len(p.voters), func(ctx context.Context, i int) (err error) {
		read[i], err = trace.Member(ctx, "voter "+p.voters[i].name, func(ctx context.Context) (err error) {
			outputs[i], err = p.voters[i].method.Predict(ctx, in)
			return err
		})
		return err
	})
	failure := models.Gravest(errs...)
	if fault.EndsRun(failure) {
		return nil, failure
	}
	var ballots []answers.Prediction
	var readFor [][]trace.Passage // each ballot
	anyWhole, rankingsIn := false, true
	for i, v := range p.voters {
		for _, name := range v.outputs {
			ballot, whole := outputs[i][name]
			if whole {
				ballots, readFor, anyWhole = append(ballots, ballot), append(readFor, read[i]), true
				continue
			}
			trace.Count(ctx, "abstentions", 1)
			part, kept := runners.Kept(errs[i])[name]
			if kept {
				ballots, readFor = append(ballots, part), append(readFor, read[i])
			} else if !models.StatusOf(errs[i]).Final() {
				rankingsIn = false
			}
		}
	}
	for i := range ballots {
		ballots[i].Ranking = in.Corpus.MergeCopies(ballots[i].Ranking)
	}
	switch {
	case !rankingsIn, len(ballots) == 0:
		return nil, runners.Keep(failure, nil) // which drops the parts that one voter kept
	case !models.StatusOf(failure).Final():
		return nil, runners.Keep(failure, runners.One(answers.Prediction{Ranking: fuse(ballots, p.depth)}))
	case !anyWhole:
		return nil, runners.Keep(failure, runners.One(p.count(ballots, readFor)))
	}
	return runners.One(p.count(ballots, readFor)), nil
}

// count votes on each document if a ballot has verdicts on some. One with only a label then has those that it would be scored by.
func (p poll) count(ballots []answers.Prediction, read [][]trace.Passage) answers.Prediction {
	hasDocuments := func(ballot answers.Prediction) bool { return len(ballot.Documents) > 0 }
	if p.form != datasets.DocumentVerdicts || !slices.ContainsFunc(ballots, hasDocuments) {
		return count(ballots, p.depth)
	}
	split := datasets.Split{EvidenceForm: p.form}
	for i, ballot := range ballots {
		ballots[i] = split.WithEvidence(ballot, read[i])
	}
	return countDocuments(ballots, p.depth)
}
