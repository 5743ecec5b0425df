package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/cellname"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/models/internal/tokens"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Chat returns the model's reply, and records the call in the context's trace.
// With a Failure, the Reply holds whatever did arrive.
func (m *Model) Chat(ctx context.Context, request Request) (Reply, error) {
	m, err := m.pinned(ctx)
	if err != nil {
		return Reply{}, err
	}
	job, err := m.chatJob(request)
	if err != nil {
		return Reply{}, err
	}
	job.Cell = cellname.In(ctx)
	result := m.send.Each(ctx, job)[0]
	received := result.Text

	reply, closed := separate(received)
	if result.Finish == endpoint.Filtered || result.Finish == endpoint.TooLong {
		reply = Reply{} // the text may be the server's and not the model's
	}
	reply.Reasoning = cmp.Or(result.Reasoning, reply.Reasoning)
	switch {
	case !closed && result.Finish == endpoint.Complete:
		result.Finish = endpoint.CutOff
	case !closed && result.Finish == endpoint.Shortened, result.Finish == endpoint.ShortenedCutOff:
		m.noteCut(ctx)
		result.Finish = endpoint.CutOff
	}
	err = m.outcome(ctx, result)
	if result.Err == nil && !fault.EndsRun(err) && m.promptWasCut(job, result.Answer) {
		reply, err = Reply{}, m.cutPromptFailure(job, result.Answer)
	}

	call := m.record(request.Step, job, job.Inputs[0], result, err)
	call.Messages, call.Reply, call.Reasoning = slices.Clone(request.Messages), received, reply.Reasoning
	call.Schema = job.Schema
	trace.AddCalls(ctx, call)
	if m.endpoint.Caveat != "" {
		trace.Warn(ctx, m.endpoint.Caveat)
	}
	return reply, err
}

// allReasoning reports whether a reply reached its cap before its answer began. A
// server may hide the reasoning, but a local model's would show.
func (m *Model) allReasoning(answer endpoint.Answer) bool {
	if answer.Finish != endpoint.CutOff || answer.Reason != "" {
		return false
	}
	reply, _ := separate(answer.Text)
	return reply.Text == "" && (m.endpoint.Local == nil || reply.Reasoning != "")
}

// CheckChat returns the error that every chat with the model would end the run
// with. What will chat calls it while it is built, so that no work is begun.
func (m *Model) CheckChat() error {
	switch {
	case m.endpoint.Chat == nil:
		return m.misuse(fmt.Errorf("provider %q has no chat models", m.spec.Type))
	case m.budgeted && !m.spec.Has("output_price"):
		return m.misuse(errUnpriced("output_price"))
	}
	return nil
}

// CheckChat is Model.CheckChat for a spec that may be of a derived model, which
// chats as a plain one with its settings does.
func (h *Hub) CheckChat(spec *settings.Spec) error {
	plain, err := h.respell(spec, spec.Name, spec.Text("model"))
	if err != nil {
		return openError(spec, err)
	}
	m, err := h.describe(plain)
	if err != nil {
		return openError(spec, err)
	}
	return m.CheckChat()
}

func (m *Model) chatJob(request Request) (relay.Job, error) {
	if err := m.CheckChat(); err != nil {
		return relay.Job{}, err
	}
	if len(request.Messages) == 0 {
		return relay.Job{}, Failf(Errored, "model %q: the prompt is empty", m.name)
	}
	chat := endpoint.ChatRequest{
		Messages: request.Messages, Schema: request.Schema, Seed: request.Seed,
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
	body, err := m.endpoint.Chat(chat)
	job, err := m.job(endpoint.Chat, body, err)
	estimate := promptTokens(request.Messages)
	job.MaxOutput, job.Schema, job.Repeat, job.Step = chat.MaxTokens, request.Schema, request.Repeat, request.Step
	job.LeastTokens = min(leastTokens(request.Messages), estimate)
	job.CutFrom, job.CutBelow = m.cutCounts(job.LeastTokens, estimate)
	if m.endpoint.SchemaIn != nil {
		job.Schema = m.endpoint.SchemaIn(body)
	}
	job.Inputs = []relay.Input{{Key: m.keyer(job, request.Repeat)(""), Tokens: estimate + EstimateTokens(string(request.Schema))}}
	return job, err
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

// Fits reports whether a prompt leaves room for its reply in the context
// window, by a cautious estimate. Without max_tokens, the reply is allowed 512
// tokens or a quarter of the window, whichever is less. Any prompt fits a model
// that declares no window.
func (m *Model) Fits(messages []Message) bool {
	window := m.spec.Int("context_window")
	return window == 0 || promptTokens(messages)+cmp.Or(m.spec.Int("max_tokens"), min(512, window/4)) <= window
}
