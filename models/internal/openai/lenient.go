package openai

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

type object = map[string]any

// fieldsRead has the fields of a reply that are read. Each value shows the type that the
// client wants: a text, a count, or nil for a part of the answer, which must be right as it is.
var fieldsRead = object{
	"model": "",
	"usage": object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
	"data":  []any{object{"index": 0, "embedding": nil}},
	"choices": []any{object{
		"finish_reason": "",
		"message":       object{"content": []any{object{"type": "", "text": nil}}, "refusal": "", "reasoning_content": ""},
	}},
}

// decodeLeniently decodes a reply that the client has refused, perhaps for an oddity such as a number as its id.
// A reply has been paid for, so only a fault in the answer itself may lose it.
func decodeLeniently[T any](received []byte) (reply T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(received))
	decoder.UseNumber()
	var document object
	if err := decoder.Decode(&document); err != nil {
		return reply, err
	}
	if _, ok := document["usage"].(object); !ok {
		delete(document, "usage") // the tokens are then estimated
	}
	mended, err := json.Marshal(conform(document, fieldsRead))
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(mended, &reply)
	return reply, err
}

// conform returns the parts of a value that a model such as fieldsRead has, each as the type that it has there.
func conform(value, model any) any {
	switch model := model.(type) {
	case string:
		text, _ := value.(string)
		return text
	case int:
		return parseCount(fmt.Sprint(value))
	case []any:
		list, _ := value.([]any)
		for i := range list {
			list[i] = conform(list[i], model[0])
		}
	case object:
		fields, _ := value.(object)
		for name := range fields {
			if _, read := model[name]; read {
				fields[name] = conform(fields[name], model[name])
			} else {
				delete(fields, name)
			}
		}
	}
	return value
}

// parseCount reads a number that may have a fraction, and returns zero for any other text.
func parseCount(text string) int {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= 0 && x < 1<<30) {
		return 0
	}
	return int(x)
}
