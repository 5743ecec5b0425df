package openai

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// The client's reply types are not used. They fail on an oddity in any field,
// which would lose a reply that is paid for. These types have only the fields
// that are read, and are strict only about the answer itself.

type chatReply struct {
	Choices []struct {
		FinishReason note `json:"finish_reason"`
		Message      struct {
			Content          content
			Refusal          note
			ReasoningContent note `json:"reasoning_content"`
			Reasoning        note // from Ollama and vLLM
		}
	}
	Usage usage
}

type embedReply struct {
	Data  []embedding
	Usage usage
}

type embedding struct {
	Index     count
	Embedding []float32
}

func decode(received []byte, reply any) error {
	return json.NewDecoder(bytes.NewReader(received)).Decode(reply)
}

// A content is a message's text, which comes whole or as a list of parts.
type content struct {
	text    string
	refused bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type note
		Text json.RawMessage
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		var text string
		if part.Type == "text" && part.Text != nil {
			if err := json.Unmarshal(part.Text, &text); err != nil {
				return err
			}
		}
		c.text, c.refused = c.text+text, c.refused || part.Type == "refusal"
	}
	return nil
}

// A note is a string, and is empty for any other value.
type note string

func (n *note) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*string)(n))
	return nil
}

// A count is a number, also with a fraction or in quotes, and is zero for any other value.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	if x, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64); err == nil && x >= 0 && x < 1<<30 {
		*c = count(x)
	}
	return nil
}

// A usage is left at zero if it is no object, and the tokens are then estimated.
type usage struct {
	Prompt     count `json:"prompt_tokens"`
	Completion count `json:"completion_tokens"`
	Total      count `json:"total_tokens"`
}

func (u *usage) UnmarshalJSON(data []byte) error {
	type fields usage
	_ = json.Unmarshal(data, (*fields)(u))
	return nil
}
