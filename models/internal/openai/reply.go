package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// The client's reply types are not used. They fail on an oddity in any field,
// which would lose a reply that is paid for. These types have only the fields
// that are read, and are strict only about the answer itself.

type chatReply struct {
	Model   any
	Choices []struct {
		FinishReason any `json:"finish_reason"`
		Message      struct {
			Content          any
			Refusal          any
			ReasoningContent any `json:"reasoning_content"`
			Reasoning        any // from Ollama and vLLM
		}
	}
	Usage usage
}

type embedReply struct {
	Model any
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

// content returns a message's text, which comes whole or as a list of parts.
func content(value any) (text string, refused bool, err error) {
	switch value := value.(type) {
	case nil, string:
		return note(value), false, nil
	case []any:
		for _, part := range value {
			fields, ok := part.(map[string]any)
			piece, isText := fields["text"].(string)
			switch kind := note(fields["type"]); {
			case !ok, kind == "text" && !isText && fields["text"] != nil:
				return "", false, errors.New("a part of its content is not text")
			case kind == "text":
				text += piece
			case kind == "refusal":
				refused = true
			}
		}
		return text, refused, nil
	}
	return "", false, errors.New("its content is not text")
}

// note returns a string as it is, and "" for any other value.
func note(value any) string {
	text, _ := value.(string)
	return text
}

// A count is a number, also with a fraction or in quotes, and is zero for any other value.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	if x, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64); err == nil && x >= 0 && x < 1<<30 {
		*c = count(x)
	}
	return nil
}
