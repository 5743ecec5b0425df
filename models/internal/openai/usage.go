package openai

import (
	"cmp"
	"strconv"
	"strings"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// vendorUsage has the counts that the client's Usage lacks, or in which it cannot tell zero from none.
type vendorUsage struct {
	Details struct {
		Read    *count `json:"cached_tokens"`
		Written count  `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`

	Hits count `json:"prompt_cache_hit_tokens"` // DeepSeek's name for Details.Read

	// Anthropic's names, which some gateways pass on.
	Input   count `json:"input_tokens"`
	Output  count `json:"output_tokens"`
	Read    count `json:"cache_read_input_tokens"`
	Written count `json:"cache_creation_input_tokens"`
}

// tooManyTokens is more than any reply can count.
const tooManyTokens = 1 << 30

// A count is a number, also with a fraction or in quotes, and is zero for any other value.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	x, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err == nil && x >= 0 && x < tooManyTokens {
		*c = count(x)
	}
	return nil
}

// plausible returns zero for a count that no reply can have, so that it is estimated.
func plausible(tokens int) int {
	if tokens < 0 || tokens >= tooManyTokens {
		return 0
	}
	return tokens
}

// counted returns an answer with the counts alone, in which the input is the whole prompt.
//
// OpenAI's count of a prompt includes what its cache gave and took, and Anthropic's leaves
// that out. A gateway that fills in OpenAI's details is taken to count as OpenAI does, if it can be.
func counted(usage goopenai.Usage, v vendorUsage) endpoint.Answer {
	input := cmp.Or(plausible(usage.PromptTokens), int(v.Input))
	output := cmp.Or(plausible(usage.CompletionTokens), int(v.Output))
	read, written := int(max(v.Read, v.Hits)), int(max(v.Written, v.Details.Written))
	if v.Details.Read != nil {
		read = max(read, int(*v.Details.Read))
	}
	if v.Details.Read == nil && v.Read+v.Written > 0 || input < read+written {
		input += read + written
	}
	return endpoint.Answer{
		InputTokens: input, CacheReadTokens: read, CacheWriteTokens: written,
		// Gemini bills thinking as output, but counts it only in the total.
		OutputTokens: max(output, plausible(usage.TotalTokens)-input),
	}
}
