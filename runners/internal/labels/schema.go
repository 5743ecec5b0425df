package labels

import (
	"encoding/json"
	"strings"
)

// Schema returns the JSON Schema of a reply that holds one of the labels.
func Schema(set []string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{"label":` + Enum(set) + `},"required":["label"],"additionalProperties":false}`)
}

// Enum returns the JSON Schema of a text that is one of the labels.
func Enum(set []string) string { return `{"type":"string","enum":` + JSON(set) + `}` }

// Write returns the reply of that schema which gives a label.
func Write(label string) string { return `{"label": ` + JSON(label) + `}` }

// JSON writes a text or a list of texts as a prompt shows it, without escapes for HTML.
func JSON[T string | []string](value T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // texts always encode
	return strings.TrimSpace(out.String())
}
