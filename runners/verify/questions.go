package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/trace"
)

// questioner checks a claim as AVeriTeC does (Schlichtkrull, Guo and Vlachos, 2023): ask
// questions, answer each from the evidence that is found for it, follow up, and give the verdict.
type questioner struct {
	writer                      *prompting.Prompter
	follower, answerer, decider ask.Asker
	inquirer                    *evidence.Inquirer

	form       questionForm
	followUps  int  // the most rounds after the first
	withClaim  bool // the claim is part of each query
	ofDocument bool // the dataset wants verdicts on documents
}

// An exchange is a question with what came of it.
type exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer"` // empty if it failed

	source *datasets.Document // that the answer is from, if any
}

// Predict keeps the questions and answers that it has, whatever fails after them.
func (m *questioner) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	inquiry, err := m.inquirer.Begin(ctx, in)
	if err != nil {
		return nil, err
	}
	exchanges, err := m.inquire(ctx, in, inquiry)
	if err != nil {
		return nil, runners.Keep(err, m.prediction(inquiry, exchanges, ""))
	}
	verdict, err := m.decide(ctx, in, exchanges)
	if err != nil {
		return nil, runners.Keep(err, m.prediction(inquiry, exchanges, ""))
	}
	return m.prediction(inquiry, exchanges, verdict), nil
}

// inquire asks and answers, round after round, until the model has no new question.
func (m *questioner) inquire(ctx context.Context, in datasets.Input, inquiry *evidence.Inquiry) (all []exchange, err error) {
	questions, err := m.write(ctx, in)
	for round := 1; err == nil && len(questions) > 0; round++ {
		trace.Count(ctx, "rounds", 1)
		all, err = m.answerAll(ctx, in, inquiry, all, questions)
		if err != nil || round > m.followUps {
			break
		}
		questions, err = m.followUp(ctx, in, all, round)
	}
	return all, err
}

// write returns the first questions, of which there is at least one.
func (m *questioner) write(ctx context.Context, in datasets.Input) ([]string, error) {
	reply, err := m.writer.Ask(ctx, in)
	if err != nil {
		return nil, err
	}
	questions, err := m.form.readQuestions(reply, m.form.bare("prompt"), nil)
	if err == nil && len(questions) == 0 {
		err = models.Failf(models.Unreadable, "the reply has no question")
	}
	return questions, err
}

// followUp returns the next questions. A reply that is of no use ends the rounds.
func (m *questioner) followUp(ctx context.Context, in datasets.Input, asked []exchange, round int) (questions []string, err error) {
	follower := m.follower
	follower.Step = fmt.Sprint("follow-up ", round)
	reply, err := follower.Ask(ctx, m.form.view(in, asked))
	if err == nil {
		questions, err = m.form.readQuestions(reply, m.form.bare("follow_up_prompt"), asked)
	}
	if isUnusableReply(err) {
		trace.Count(ctx, "failed-follow-ups", 1)
		trace.Warn(ctx, fmt.Sprintf("a round of follow-up questions failed as %s, so the verdict was given without it", models.StatusOf(err)))
		return nil, nil
	}
	return questions, err
}

// answerAll adds a round's questions to the earlier ones. One whose answer is of no
// use stays without an answer, and that fails the item only if none has any.
func (m *questioner) answerAll(
	ctx context.Context, in datasets.Input, inquiry *evidence.Inquiry, earlier []exchange, questions []string,
) ([]exchange, error) {
	round, found := make([]exchange, len(questions)), make([]evidence.Found, len(questions))
	errs := trace.Parallel(ctx, len(questions), func(ctx context.Context, i int) (err error) {
		round[i].Question = questions[i]
		found[i], err = inquiry.Search(ctx, m.query(in, questions[i]))
		if err == nil {
			round[i], err = m.answer(ctx, in, len(earlier)+i+1, questions[i], found[i].Documents)
		}
		if isUnusableReply(err) {
			trace.Count(ctx, "failed-answers", 1)
			trace.Warn(ctx, fmt.Sprintf("an answer failed as %s, so its question has none", models.StatusOf(err)))
		}
		return err
	})
	for _, one := range found {
		inquiry.Record(ctx, one)
	}
	trace.Count(ctx, "questions", len(questions))
	all, err := append(earlier, round...), models.Gravest(errs...)
	if isUnusableReply(err) && len(answered(all)) > 0 {
		return all, nil
	}
	return all, err
}

func (m *questioner) query(in datasets.Input, question string) string {
	if m.withClaim {
		return in.Text + " " + question
	}
	return question
}

// answer has the model answer the nth question from some passages.
func (m *questioner) answer(
	ctx context.Context, in datasets.Input, n int, question string, passages []datasets.Document,
) (exchange, error) {
	e := exchange{Question: question}
	if len(passages) == 0 { // any answer would be invented
		trace.Warn(ctx, "no evidence was found for a question")
		e.Answer = noAnswer
	} else {
		answerer := m.answerer
		answerer.Step = fmt.Sprint("answer ", n)
		reply, err := answerer.Ask(ctx, m.form.viewQuestion(in, question, passages))
		if err == nil {
			e.Answer, e.source, err = m.form.readAnswer(reply, question, passages)
		}
		if err != nil {
			return exchange{Question: question}, err
		}
	}
	switch {
	case e.Answer == noAnswer:
		trace.Count(ctx, "unanswered", 1)
	case e.source == nil:
		trace.Count(ctx, "ungrounded", 1)
		trace.Warn(ctx, "an answer names no passage and resembles none, so it has no source")
	}
	return e, nil
}

func (m *questioner) decide(ctx context.Context, in datasets.Input, exchanges []exchange) (string, error) {
	reply, err := m.decider.Ask(ctx, m.form.view(in, exchanges))
	if err != nil {
		return "", err
	}
	return reply.Label(m.form.labels)
}

// prediction gives the evidence in each benchmark's form. In those of FEVER and SciFact, it rests on the answers' sources.
func (m *questioner) prediction(inquiry *evidence.Inquiry, exchanges []exchange, verdict string) runners.Outputs {
	p := answers.Prediction{Label: verdict}
	var sources []string
	for _, e := range exchanges {
		q := answers.Question{Question: e.Question, Answer: e.Answer}
		if e.source != nil {
			q.URL, sources = cmp.Or(e.source.Fields.Text("url"), e.source.ID), append(sources, e.source.ID)
		}
		p.Questions = append(p.Questions, q)
	}
	p.Ranking = inquiry.Ranking(sources)
	if m.ofDocument && verdict != "" && verdict != datasets.NoSide {
		p.Documents = datasets.VerdictsOn(sources, verdict)
	}
	return runners.One(p)
}

// answered returns the exchanges whose answers did not fail.
func answered(exchanges []exchange) []exchange {
	return slices.DeleteFunc(slices.Clone(exchanges), func(e exchange) bool { return e.Answer == "" })
}

// isUnusableReply reports whether a model's last word is of no use. Any other failure may not recur, so it fails the item.
func isUnusableReply(err error) bool {
	return err != nil && !fault.EndsRun(err) && models.StatusOf(err).Final()
}
