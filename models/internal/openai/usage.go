package openai

import (
	"cmp"
	"encoding/json"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A usage is left at zero if it is no object, and the tokens are then estimated.
type usage struct {
	Prompt     count `json:"prompt_tokens"`
	Completion count `json:"completion_tokens"`
	Total      count `json:"total_tokens"`
	Details    struct {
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

func (u *usage) UnmarshalJSON(data []byte) error {
	type fields usage
	_ = json.Unmarshal(data, (*fields)(u))
	return nil
}

// counted returns an answer with the counts alone, in which the input is the whole prompt.
//
// OpenAI's count of a prompt includes what its cache gave and took, and Anthropic's leaves
// that out. A gateway that fills in OpenAI's details is taken to count as OpenAI does, if it can be.
func (u usage) counted() endpoint.Answer {
	input, read, written := cmp.Or(u.Prompt, u.Input), max(u.Read, u.Hits), max(u.Written, u.Details.Written)
	if u.Details.Read != nil {
		read = max(read, *u.Details.Read)
	}
	if u.Details.Read == nil && u.Read+u.Written > 0 || input < read+written {
		input += read + written
	}
	return endpoint.Answer{
		InputTokens: int(input), CacheReadTokens: int(read), CacheWriteTokens: int(written),
		// Gemini bills thinking as output, but counts it only in the total.
		OutputTokens: int(max(cmp.Or(u.Completion, u.Output), u.Total-input)),
	}
}
