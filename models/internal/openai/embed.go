package openai

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

func (c *caller) embed(ctx context.Context, fields map[string]any, texts []string) (endpoint.Response, error) {
	rest := maps.Clone(fields)
	rest["input"] = texts // the client encodes ExtraBody once, but encodes, decodes and again encodes its own Input
	request := goopenai.EmbeddingRequest{Model: goopenai.EmbeddingModel(c.model), Dimensions: take[int](rest, "dimensions"), ExtraBody: rest}
	t := &transport{texts: len(texts)}
	reply, err := c.client(t).CreateEmbeddings(ctx, request)
	if err != nil && t.received != nil {
		reply, err = decodeOddEmbeddings(t.received)
	}
	if err != nil {
		return endpoint.Response{}, err
	}
	// A server that leaves out the indexes keeps the order of the texts.
	indexed := slices.ContainsFunc(reply.Data, func(e goopenai.Embedding) bool { return e.Index > 0 })
	if indexed {
		slices.SortStableFunc(reply.Data, func(a, b goopenai.Embedding) int { return cmp.Compare(a.Index, b.Index) })
	}
	response := endpoint.Response{Answers: make([]endpoint.Answer, len(reply.Data)), BatchTokens: plausible(reply.Usage.PromptTokens)}
	for i, embedding := range reply.Data {
		if indexed && embedding.Index != i {
			return endpoint.Response{}, fmt.Errorf("it does not have exactly one vector with index %d", min(i, embedding.Index))
		}
		response.Answers[i] = endpoint.Answer{Vector: embedding.Embedding, Served: string(reply.Model)}
	}
	return response, nil
}
