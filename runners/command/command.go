// Package command holds the method that is a user's own program.
package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/threshold"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
)

// Definition returns the method "command" of a task.
func Definition(shape datasets.Shape) runners.Definition {
	definition := runners.Definition{
		Task: shape.Task, Name: "command",
		Help:  "asks a program of your own; its keys from depth on are for tasks with evidence",
		Keys:  append(program.Keys(), program.TrainKey()),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) { return build(env, spec, shape) },
	}
	if shape.Ranking {
		definition.Keys = append(definition.Keys, settings.Key{
			Name: "depth", Kind: settings.Int, Range: settings.AtLeast(1), FromFormat: settings.FormatDepth,
			Help: "the most documents kept of the program's ranking; without it, the format's official limit if it has one",
		})
	}
	if shape.Ranking || len(shape.Columns.Evidence) > 0 {
		definition.Keys, definition.Evidence = slices.Concat(definition.Keys, evidence.Keys()), evidence.Use
		definition.MaxCalls = evidence.MaxCalls
	}
	if shape.Main() == metrics.Label && !shape.Ranking { // beside evidence, a label is not decided on its own
		return threshold.Add(definition, threshold.Holdout)
	}
	return definition
}

type method struct {
	program   *program.Program
	shape     datasets.Shape
	form      datasets.EvidenceForm
	labels    []string
	train     *program.Rows
	finder    *evidence.Finder
	retrieves bool
	depth     int // 0 for no limit
}

func build(env runners.Env, spec *settings.Spec, shape datasets.Shape) (_ runners.Method, err error) {
	m := &method{shape: shape, form: env.EvidenceForm, labels: env.Labels, retrieves: spec.Has("evidence"), depth: spec.Int("depth")}
	if m.finder, err = evidence.New(env, spec); err != nil {
		return nil, err
	}
	m.train, err = program.TrainingRows(spec, env.UnscoredTrain)
	if err != nil {
		return nil, err
	}
	more := map[string]any{"task": shape.Task, "answers": tasks.Definition{Shape: shape}.Kinds()}
	if shape.Label {
		maps.Copy(more, program.LabelEntries(env.Labels))
	}
	m.program, err = env.Programs.Open(spec, "method", more)
	return m, err
}

type request struct {
	program.Input

	// An item's own pool comes as ids if it is a part of the corpus, and otherwise as documents.
	Among     []string            `json:"among,omitempty"`
	Documents []datasets.Document `json:"documents,omitempty"`
}

// Predict answers with the program's ranking if it gives one, and otherwise with that of the evidence.
func (m *method) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	var found evidence.Found
	if m.retrieves || len(in.Evidence) > 0 {
		var err error
		if found, err = m.finder.Find(ctx, in); err != nil {
			return nil, err
		}
		in.Evidence = found.Documents
	}
	body, corpus := request{Input: program.InputOf(in)}, m.finder.Uncut(datasets.Input{Corpus: in.Corpus})
	if corpus != nil && corpus.IsPool() { // as the corpus of the first line, it would take a process for each item
		for document, err := range corpus.Documents {
			if err != nil {
				return nil, err
			}
			if corpus.Whole == nil {
				body.Documents = append(body.Documents, document)
			} else {
				body.Among = append(body.Among, document.ID)
			}
		}
		corpus = corpus.Whole
	}
	reply, err := program.Ask(ctx, m.program,
		program.Request{ID: in.ID, Body: body, Language: in.Language, Corpus: corpus, Train: m.train}, m.read)
	if err != nil { // not with the retriever's ranking, which may score better than the program's own would have
		return nil, err
	}
	prediction := reply.Prediction
	warnOfEvidence(ctx, m.form, prediction, in.Evidence)
	if prediction.Ranking == nil {
		prediction.Ranking = found.Ranking
	} else if m.depth > 0 {
		prediction.Ranking = prediction.Ranking[:min(m.depth, len(prediction.Ranking))]
	}
	if reply.flaw != nil {
		warnOfProbabilities(ctx, reply.flaw)
	}
	return runners.One(prediction), nil
}

// An answer is what a program replied.
type answer struct {
	answers.Prediction
	flaw error // why its probabilities are left out
}

// read refuses a reply without the task's main answer, and leaves out the parts that the task has no use for.
func (m *method) read(line []byte) (p answer, err error) {
	var reply struct {
		Text    *string
		Label   program.Name
		Ranking *json.RawMessage

		Probabilities, Premises, Documents, Questions json.RawMessage
	}
	if err := program.Decode(line, &reply); err != nil {
		return p, err
	}
	switch main := m.shape.Main(); {
	case main == metrics.Text && reply.Text == nil:
		return p, errors.New(`it has neither "text" nor "error"`)
	case main == metrics.Label && reply.Label == "":
		return p, errors.New(`it has neither "label" nor "error"`)
	}
	var documents []documentVerdict
	err = cmp.Or(
		premisesPart.read(reply.Premises, &p.Premises),
		documentsPart.read(reply.Documents, &documents),
		questionsPart.read(reply.Questions, &p.Questions),
	)
	if err != nil {
		return p, err
	}
	for _, d := range documents {
		p.Documents = append(p.Documents, answers.DocumentVerdict{ID: string(d.ID), Label: string(d.Label), Sentences: d.Sentences})
	}
	if m.shape.Text && reply.Text != nil {
		p.Text = *reply.Text
	}
	if m.shape.Label {
		p.Label = string(reply.Label)
		p.Probabilities, p.flaw = readProbabilities(reply.Probabilities, p.Label, m.labels)
	}
	if m.shape.Ranking && reply.Ranking != nil {
		p.Ranking, err = program.Ranking(*reply.Ranking)
	}
	return p, err
}

// A documentVerdict is an answers.DocumentVerdict whose id may be a number, as SciFact's are.
type documentVerdict struct {
	ID, Label program.Name
	Sentences []int
}
