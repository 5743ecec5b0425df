package openai

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/web"
)

// A caller lets the client build routes and sign requests. As the client's HTTP
// layer, it puts in the body that the cache key was made from, and keeps the reply.
type caller struct {
	*web.Transport
	client *goopenai.Client
	model  string
}

func newCaller(config goopenai.ClientConfig, model string) *caller {
	c := &caller{Transport: new(web.Transport), model: model}
	config.HTTPClient = c
	c.client = goopenai.NewClientWithConfig(config)
	return c
}

// An exchange carries the bytes of one call past the client, in its context.
type exchange struct{ sent, received []byte }

type exchangeKey struct{}

// Do is the client's HTTP layer.
func (c *caller) Do(request *http.Request) (*http.Response, error) {
	x := request.Context().Value(exchangeKey{}).(*exchange)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.sent)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(x.sent)), int64(len(x.sent))
	var err error
	if x.received, err = c.Exchange(request); err != nil {
		return nil, err
	}
	return web.Success([]byte("{}")), nil
}

// Call implements endpoint.Caller.
func (c *caller) Call(ctx context.Context, request endpoint.Request) (endpoint.Response, error) {
	x := &exchange{sent: web.Complete(request.Body, c.model, request.Texts)}
	ctx = context.WithValue(ctx, exchangeKey{}, x)
	call := c.chat
	if request.Kind == endpoint.Embed {
		call = c.embed
	}
	response, err := call(ctx, x)
	switch {
	case errors.Is(err, goopenai.ErrChatCompletionInvalidModel):
		return response, &endpoint.Error{Cause: endpoint.Unusable, Message: c.model + " is not a chat model: check model"}
	case err != nil:
		return response, web.Malformed(err)
	}
	return response, nil
}

func (c *caller) chat(ctx context.Context, x *exchange) (endpoint.Response, error) {
	// Given only a name, the client has nothing to refuse for a reasoning model.
	if _, err := c.client.CreateChatCompletion(ctx, goopenai.ChatCompletionRequest{Model: c.model}); err != nil {
		return endpoint.Response{}, err
	}
	var reply chatReply
	if err := decode(x.received, &reply); err != nil {
		return endpoint.Response{}, err
	}
	if len(reply.Choices) == 0 {
		return endpoint.Response{}, errors.New("it has no choices")
	}
	choice := reply.Choices[0]
	text, refused, err := content(choice.Message.Content)
	if err != nil {
		return endpoint.Response{}, err
	}
	answer := reply.Usage.counted()
	answer.Text, answer.Served = cmp.Or(note(choice.Message.Refusal), text), note(reply.Model)
	answer.Reasoning = cmp.Or(note(choice.Message.ReasoningContent), note(choice.Message.Reasoning))
	if refused || note(choice.Message.Refusal) != "" {
		answer.Finish = endpoint.Refused
	}
	answer, err = answer.Ended(note(choice.FinishReason))
	return endpoint.Response{Answers: []endpoint.Answer{answer}}, err
}

func (c *caller) embed(ctx context.Context, x *exchange) (endpoint.Response, error) {
	if _, err := c.client.CreateEmbeddings(ctx, goopenai.EmbeddingRequest{Model: goopenai.EmbeddingModel(c.model)}); err != nil {
		return endpoint.Response{}, err
	}
	var reply embedReply
	if err := decode(x.received, &reply); err != nil {
		return endpoint.Response{}, err
	}
	// A server that leaves out the indexes keeps the order of the texts.
	indexed := slices.ContainsFunc(reply.Data, func(e embedding) bool { return e.Index != 0 })
	slices.SortStableFunc(reply.Data, func(a, b embedding) int { return cmp.Compare(a.Index, b.Index) })
	response := endpoint.Response{BatchTokens: int(reply.Usage.Prompt)}
	for i, embedding := range reply.Data {
		if indexed && int(embedding.Index) != i {
			return endpoint.Response{}, fmt.Errorf("it does not have exactly one vector with index %d", min(i, int(embedding.Index)))
		}
		response.Answers = append(response.Answers, endpoint.Answer{Vector: embedding.Embedding, Served: note(reply.Model)})
	}
	return response, nil
}
