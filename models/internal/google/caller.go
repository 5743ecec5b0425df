package google

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
	"github.com/claimgrid/claimgrid/models/internal/web"
	"github.com/claimgrid/claimgrid/settings"
)

// A caller embeds through Google's SDK, and is the SDK's HTTP layer.
type caller struct {
	web.Closer
	sign   signer
	models *genai.Models
	model  string

	// predicts marks Vertex AI's predict route, which shortens a long
	// text unless told not to. The SDK's own field cannot send a false.
	predicts bool
}

func newCaller(spec *settings.Spec, config genai.ClientConfig, sign signer) (endpoint.Caller, error) {
	model := spec.Text("model")
	c := &caller{
		sign: sign, model: model,
		predicts: config.Backend == genai.BackendVertexAI && !strings.Contains(model, "gemini") && !strings.Contains(model, "maas"),
	}
	// Given no key, the SDK would take one from the environment, whatever the
	// address. RoundTrip removes this one.
	config.APIKey = "unused"
	config.HTTPClient = &http.Client{Transport: c}
	client, err := genai.NewClient(context.Background(), &config)
	if err != nil {
		return nil, err
	}
	c.models = client.Models
	return c, nil
}

// textsKey carries the size of a batch through the SDK to RoundTrip, which limits the reply by it.
type textsKey struct{}

// RoundTrip implements http.RoundTripper.
func (c *caller) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("X-Goog-Api-Key")
	credential, err := c.sign(request)
	if err != nil {
		return nil, err
	}
	texts, _ := request.Context().Value(textsKey{}).(int)
	body, err := web.Exchange(request, texts)
	if failure, ok := errors.AsType[*endpoint.Error](err); ok {
		failure.Message = secret.FromError(failure.Message, credential)
		return nil, failure
	}
	return web.Success(body), err
}

// Call implements endpoint.Caller.
func (c *caller) Call(ctx context.Context, request endpoint.Request) (endpoint.Response, error) {
	var b body
	if err := json.Unmarshal(request.Body, &b); err != nil {
		return endpoint.Response{}, err
	}
	reply, err := c.embed(ctx, b, request.Texts)
	if err != nil {
		return endpoint.Response{}, web.Malformed(err)
	}
	var response endpoint.Response
	if reply.UsageMetadata != nil {
		response.BatchTokens = int(reply.UsageMetadata.PromptTokenCount)
	}
	for _, embedding := range reply.Embeddings {
		response.Answers = append(response.Answers, c.answer(embedding, b.Dimensions > 0))
	}
	return response, nil
}

func (c *caller) embed(ctx context.Context, b body, texts []string) (reply *genai.EmbedContentResponse, err error) {
	defer func() { // the SDK asserts the types of a reply's parts without checking them
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%v", problem)
		}
	}()
	config := &genai.EmbedContentConfig{TaskType: b.TaskType}
	if b.Dimensions > 0 {
		config.OutputDimensionality = &b.Dimensions
	}
	if c.predicts {
		config.HTTPOptions = &genai.HTTPOptions{ExtraBody: map[string]any{"parameters": map[string]any{"autoTruncate": false}}}
	}
	contents := make([]*genai.Content, len(texts))
	for i, text := range texts {
		contents[i] = &genai.Content{Parts: []*genai.Part{{Text: b.Prefix + text}}}
	}
	return c.models.EmbedContent(context.WithValue(ctx, textsKey{}, len(texts)), c.model, contents, config)
}

func (c *caller) answer(embedding *genai.ContentEmbedding, shortened bool) endpoint.Answer {
	if embedding == nil {
		return endpoint.Answer{}
	}
	answer := endpoint.Answer{Vector: embedding.Values}
	if stats := embedding.Statistics; stats != nil {
		if stats.Truncated {
			// The count marks the refusal as paid for, so that it is not asked for again.
			billed := max(1, int(stats.TokenCount))
			return endpoint.Answer{Finish: endpoint.TooLong, Text: "the server read only the start of the text", InputTokens: billed}
		}
		if c.predicts { // the other routes count a text only when it travels alone
			answer.InputTokens = int(stats.TokenCount)
		}
	}
	if shortened {
		normalize(answer.Vector)
	}
	return answer
}

// normalize restores the unit length that a shortened vector has lost.
func normalize(vector []float32) {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x) // exact, so a fused multiply-add changes nothing
	}
	if squares == 0 {
		return
	}
	for i, x := range vector {
		vector[i] = float32(float64(x) / math.Sqrt(squares))
	}
}
