package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/models/internal/reply"
	"github.com/claimgrid/claimgrid/models/internal/tokens"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Chat returns the model's reply, and records the call in the context's trace.
// With a Failure, the Reply holds whatever did arrive.
func (m *Model) Chat(ctx context.Context, request Request) (Reply, error) {
	job, err := m.nextChatJob(ctx, request)
	if err != nil {
		return Reply{}, err
	}
	result := m.send(ctx, job)[0]
	stored := result
	var scored endpoint.Scored
	if job.Scored {
		scored = unpack(&result.Answer)
	}
	answer, err := m.readChat(ctx, job, result)

	call := m.record(request.Step, job, job.Inputs[0], stored, err)
	call.Messages, call.Schema = slices.Clone(request.Messages), job.Schema
	call.Reply, call.Reasoning = result.Text, answer.Reasoning
	trace.AddCalls(ctx, call)
	if m.endpoint.Caveat != "" {
		trace.Warn(ctx, m.endpoint.Caveat)
	}
	if err == nil && job.Scored {
		answer.Probabilities, err = m.weigh(ctx, scored, request.Choices)
	}
	return answer, err
}

// readChat takes the reasoning out of a chat's result, and judges whether what is left is a usable answer.
func (m *Model) readChat(ctx context.Context, job relay.Job, result relay.Result) (Reply, error) {
	text, reasoning, closed := reply.Separate(result.Text)
	if result.Finish == endpoint.Filtered || result.Finish == endpoint.TooLong {
		text, reasoning = "", "" // the words may be the server's and not the model's
	}
	switch {
	case !closed && result.Finish == endpoint.Complete:
		result.Finish = endpoint.CutOff
	case !closed && result.Finish == endpoint.Shortened, result.Finish == endpoint.ShortenedCutOff:
		m.noteCut(ctx)
		result.Finish = endpoint.CutOff
	}
	err := m.outcome(ctx, job, result)
	if result.Err == nil && !fault.EndsRun(err) && m.promptWasCut(job, result.Answer) {
		return Reply{}, m.cutPromptFailure(job, result.Answer)
	}
	return Reply{Text: text, Reasoning: cmp.Or(result.Reasoning, reasoning)}, err
}

// onlyReasoning reports whether a reply reached its cap before its answer began. A
// server may hide the reasoning, but a local model's would show.
func (m *Model) onlyReasoning(answer endpoint.Answer) bool {
	if answer.Finish != endpoint.CutOff || answer.Reason != "" {
		return false
	}
	text, reasoning, _ := reply.Separate(answer.Text)
	return text == "" && (!m.RunsLocally() || reasoning != "")
}

// CheckChat returns an error if the model cannot chat in this run.
// A component calls it while it is built, so that the run ends before any work is begun.
func (m *Model) CheckChat() error {
	if m.endpoint.Chat == nil {
		return m.misuse(fmt.Errorf("provider %q has no chat models", m.spec.Type))
	}
	if err := m.checkPrice("output_price"); err != nil {
		return m.misuse(err)
	}
	return nil
}

// CheckChat is Model.CheckChat for a spec that may be of a derived model, which
// chats as a plain one with its settings does.
func (h *Hub) CheckChat(spec *settings.Spec) error { return h.checkPlain(spec, (*Model).CheckChat) }

// CheckScores is the same for Model.CheckScores.
func (h *Hub) CheckScores(spec *settings.Spec) error { return h.checkPlain(spec, (*Model).CheckScores) }

func (h *Hub) checkPlain(spec *settings.Spec, check func(*Model) error) error {
	plain, err := h.withModel(spec, spec.Name, spec.Text("model"))
	if err != nil {
		return openError(spec, err)
	}
	m, err := h.describe(plain)
	if err != nil {
		return openError(spec, err)
	}
	return check(m)
}

func (m *Model) chatJob(ctx context.Context, request Request) (relay.Job, error) {
	if err := m.CheckChat(); err != nil {
		return relay.Job{}, err
	}
	if request.Choices != nil && !m.endpoint.Scores {
		return relay.Job{}, m.CheckScores()
	}
	if len(request.Messages) == 0 {
		return relay.Job{}, Failf(Errored, "model %q: the prompt is empty", m.name)
	}
	chat := endpoint.ChatRequest{
		Messages: request.Messages, Schema: request.Schema, Seed: request.Seed, Choices: request.Choices.worded(),
		Temperature: m.spec.Float("temperature"), MaxTokens: m.spec.Int("max_tokens"), Stop: m.spec.Texts("stop"),
	}
	if request.Temperature != nil {
		chat.Temperature = *request.Temperature
	}
	if chat.Seed == nil && m.spec.Has("seed") {
		chat.Seed = new(m.spec.Int("seed"))
	}
	if m.spec.Has("top_p") {
		chat.TopP = new(m.spec.Float("top_p"))
	}
	chat, request.Repeat = m.forRepeat(chat, request.Repeat)
	job, err := m.newJob(ctx, endpoint.Chat, func() (any, error) { return m.endpoint.Chat(chat) })
	if err != nil {
		return relay.Job{}, err
	}
	job.Cell, job.Step, job.Scored = trace.CellOf(ctx), request.Step, request.Choices != nil
	estimate := promptTokens(request.Messages)
	job.MaxOutput, job.Schema, job.Repeat = chat.MaxTokens, request.Schema, request.Repeat
	job.LeastTokens = min(leastTokens(request.Messages), estimate)
	job.CutFrom, job.CutBelow = m.cutCounts(job.LeastTokens, estimate)
	if m.endpoint.SchemaIn != nil {
		job.Schema = m.endpoint.SchemaIn(job.Worded)
	}
	job.Inputs = []relay.Input{{Key: job.Keyer()(""), Tokens: estimate + EstimateTokens(string(request.Schema))}}
	return job, nil
}

// EstimateTokens returns a cautious count of a text's tokens, in any script,
// for a model whose tokenizer is not at hand.
func EstimateTokens(text string) int { return tokens.Estimate(text) }

// promptTokens adds what a chat template puts around the messages.
func promptTokens(messages []Message) int {
	const perChat, perMessage = 32, 6
	total := perChat
	for _, message := range messages {
		total += perMessage + EstimateTokens(message.Content)
	}
	return total
}
