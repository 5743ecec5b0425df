package endpoint

import (
	"encoding/json"
	"io"
)

// WriteExamples writes one example a line, as JSON. A chat has the form that
// OpenAI and Azure take for fine-tuning: {"messages": [{"role", "content"}, …]}.
func WriteExamples(w io.Writer, examples []Example) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, example := range examples {
		if err := encoder.Encode(example); err != nil {
			return err
		}
	}
	return nil
}
