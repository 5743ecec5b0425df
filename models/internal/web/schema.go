package web

import "encoding/json"

// SchemaAt returns an Endpoint's SchemaIn for bodies that hold their schema at
// the given path. There it is a method's, or a table from extra_body.
func SchemaAt(path ...string) func(body any) json.RawMessage {
	return func(value any) json.RawMessage {
		for _, name := range path {
			table, _ := value.(map[string]any)
			value = table[name]
		}
		switch schema := value.(type) {
		case json.RawMessage:
			return schema
		case map[string]any:
			text, _ := json.Marshal(schema) // Extra has checked that it marshals
			return text
		}
		return nil
	}
}
