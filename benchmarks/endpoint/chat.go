package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const answerWords = 20

type chatRequest struct {
	Messages []struct{ Content string }
	LogProbs bool
	Format   struct {
		JSON struct{ Schema *schema } `json:"json_schema"`
	} `json:"response_format"`
}

// A schema is the part of JSON Schema that claimgrid's built-in prompts use.
type schema struct {
	Type               string
	Properties         map[string]*schema
	Items              *schema
	Enum               []any
	MinItems, MaxItems int
}

// chat answers with words of the last message, in the form of the request's schema if it has one.
func chat(request chatRequest, delay time.Duration) object {
	arrived := time.Now()
	var prompt string
	size := 0
	for _, message := range request.Messages {
		prompt, size = message.Content, size+len(message.Content)
	}
	words := slices.DeleteFunc(strings.Fields(prompt), func(word string) bool { return word[0] == '<' })
	w := writer{words, hash(prompt)}
	content, form := w.text(0), request.Format.JSON.Schema
	if form != nil {
		encoded, _ := json.Marshal(w.value(form, 0)) // it was decoded from JSON
		content = string(encoded)
	}
	choice := object{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": content}}
	if request.LogProbs {
		choice["logprobs"] = object{"content": tokens(content)}
	}
	time.Sleep(time.Until(arrived.Add(delay)))
	return object{
		"id": "1", "object": "chat.completion", "created": 0, "model": "bench", "choices": []object{choice},
		"usage": object{"prompt_tokens": size / 4, "completion_tokens": len(content) / 4, "total_tokens": size/4 + len(content)/4},
	}
}

// tokens cuts a reply after its quotation marks, and gives each piece 20 alternatives.
func tokens(content string) []object {
	var all []object
	for piece := range strings.SplitAfterSeq(content, `"`) {
		top := []object{{"token": piece, "logprob": -0.5}}
		for i := 1; i < 20; i++ {
			top = append(top, object{"token": fmt.Sprint("other", i), "logprob": -3 - i})
		}
		all = append(all, object{"token": piece, "logprob": -0.5, "top_logprobs": top})
	}
	return all
}

// A writer makes up the values of a schema from a prompt.
type writer struct {
	words []string
	seed  int
}

// text returns the nth run of words from the end, where a prompt has its item.
func (w writer) text(n int) string {
	end := len(w.words) - n*answerWords
	if end <= 0 {
		end = len(w.words)
	}
	return strings.Join(w.words[max(0, end-answerWords):end], " ")
}

// value returns the nth value of a schema. Those of one list differ.
func (w writer) value(s *schema, n int) any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[(w.seed+n)%len(s.Enum)]
	case s.Type == "object":
		fields := object{}
		for name, field := range s.Properties {
			fields[name] = w.value(field, n)
		}
		return fields
	case s.Type == "array":
		length := max(s.MinItems, 3)
		if s.MaxItems > 0 {
			length = min(length, s.MaxItems)
		}
		list := make([]any, length)
		for i := range list {
			list[i] = w.value(s.Items, length-1-i)
		}
		return list
	case s.Type == "integer":
		return n + 1
	case s.Type == "boolean":
		return w.seed%8 != 0
	}
	return w.text(n)
}
