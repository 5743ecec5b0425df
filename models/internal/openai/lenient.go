package openai

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"

	goopenai "github.com/sashabaranov/go-openai"
)

// The client refuses a whole reply for an odd value in any field, such as a number as its id. But a reply
// has been paid for, so only a fault in the answer itself may lose it. A refused reply is therefore decoded
// again into the types of this file. They have only the fields that are read, and are strict only about the answer.

// decodeOddChat reads a chat's reply that the client has refused.
func decodeOddChat(received []byte) (goopenai.ChatCompletionResponse, error) {
	var odd struct {
		Model   optional[string]
		Usage   optional[tokenCounts]
		Choices [1]*struct {
			FinishReason optional[goopenai.FinishReason] `json:"finish_reason"`
			Message      struct {
				Content   content
				Refusal   optional[string]
				Reasoning optional[string] `json:"reasoning_content"`
			}
		}
	}
	err := decode(received, &odd)
	reply := goopenai.ChatCompletionResponse{Model: odd.Model.value, Usage: odd.Usage.value.usage()}
	if choice := odd.Choices[0]; choice != nil {
		m := choice.Message
		message := goopenai.ChatCompletionMessage{MultiContent: m.Content, Refusal: m.Refusal.value, ReasoningContent: m.Reasoning.value}
		reply.Choices = []goopenai.ChatCompletionChoice{{Message: message, FinishReason: choice.FinishReason.value}}
	}
	return reply, err
}

// decodeOddEmbeddings reads a reply with vectors that the client has refused.
func decodeOddEmbeddings(received []byte) (goopenai.EmbeddingResponse, error) {
	var odd struct {
		Model optional[goopenai.EmbeddingModel]
		Usage optional[tokenCounts]
		Data  []struct {
			Index     count
			Embedding vector
		}
	}
	err := decode(received, &odd)
	reply := goopenai.EmbeddingResponse{Model: odd.Model.value, Usage: odd.Usage.value.usage()}
	for _, entry := range odd.Data {
		reply.Data = append(reply.Data, goopenai.Embedding{Index: int(entry.Index), Embedding: entry.Embedding})
	}
	return reply, err
}

// decode reads the first value of a reply and ignores what follows it, as the client does.
func decode(received []byte, reply any) error {
	return json.NewDecoder(bytes.NewReader(received)).Decode(reply)
}

// An optional is left empty if the reply gives it a value of another type.
type optional[T any] struct{ value T }

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &o.value)
	return nil
}

type tokenCounts struct {
	Prompt     count `json:"prompt_tokens"`
	Completion count `json:"completion_tokens"`
	Total      count `json:"total_tokens"`
}

func (t tokenCounts) usage() goopenai.Usage {
	return goopenai.Usage{PromptTokens: int(t.Prompt), CompletionTokens: int(t.Completion), TotalTokens: int(t.Total)}
}

// A content is a string or a list of parts. Only a part of the type "text" has its text read.
type content []goopenai.ChatMessagePart

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		*c = content{{Type: goopenai.ChatMessagePartTypeText}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	var parts []struct {
		Type optional[goopenai.ChatMessagePartType]
		Text any
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		text, ok := part.Text.(string)
		if !ok && part.Text != nil && part.Type.value == goopenai.ChatMessagePartTypeText {
			return fmt.Errorf("part %d of its content is not text", len(*c)+1)
		}
		*c = append(*c, goopenai.ChatMessagePart{Type: part.Type.value, Text: text})
	}
	return nil
}

// A vector is a list of numbers, or little-endian 32-bit floats in base64.
// The client reads the second form only if it has asked for it, and then drops stray bytes in silence.
type vector []float32

func (v *vector) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]float32)(v))
	}
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	if len(packed)%4 != 0 {
		return fmt.Errorf("a vector in base64 has %d bytes, which is no whole number of floats", len(packed))
	}
	*v = make(vector, len(packed)/4)
	_, err := binary.Decode(packed, binary.LittleEndian, []float32(*v))
	return err
}
