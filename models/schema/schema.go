// Package schema writes the JSON Schemas that replies are held to.
//
// Keys are written in the order given. A model fills in an object's properties
// in that order, and the schema's bytes are part of a reply's key in the cache.
package schema

import (
	"encoding/json"
	"strings"
)

// An Entry is a property of an object, or a keyword such as "maxItems", with its value.
type Entry struct {
	name, value string
}

// Key returns an entry. Its value is another schema or anything that encodes as JSON.
func Key(name string, value any) Entry { return Entry{name, JSON(value)} }

// Object returns the schema of an object that has all of the properties and no others.
func Object(properties ...Entry) json.RawMessage {
	names := make([]string, len(properties))
	for i, property := range properties {
		names[i] = property.name
	}
	return ofType("object", Key("properties", write(properties)), Key("required", names), Key("additionalProperties", false))
}

// Array returns the schema of a list, with keywords such as "items".
func Array(keywords ...Entry) json.RawMessage { return ofType("array", keywords...) }

// Integer returns the schema of a whole number, with keywords such as "maximum".
func Integer(keywords ...Entry) json.RawMessage { return ofType("integer", keywords...) }

// Boolean returns the schema of true or false.
func Boolean() json.RawMessage { return ofType("boolean") }

// String returns the schema of any text.
func String() json.RawMessage { return ofType("string") }

// Enum returns the schema of a text that is one of the choices.
func Enum(choices []string) json.RawMessage { return ofType("string", Key("enum", choices)) }

func ofType(name string, keywords ...Entry) json.RawMessage {
	return write(append([]Entry{Key("type", name)}, keywords...))
}

func write(entries []Entry) json.RawMessage {
	pairs := make([]string, len(entries))
	for i, entry := range entries {
		pairs[i] = JSON(entry.name) + ":" + entry.value
	}
	return json.RawMessage("{" + strings.Join(pairs, ",") + "}")
}

// JSON writes a value as a prompt or a schema shows it, without escapes for HTML.
// It panics if the value can't be encoded.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic("schema: " + err.Error())
	}
	return strings.TrimSuffix(out.String(), "\n")
}
