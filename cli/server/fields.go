package server

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
)

// readFields reads the named fields of a claim or of a document.
func readFields(place string, value any) (datasets.Fields, *problem) {
	var fields datasets.Fields
	text, _ := json.Marshal(value) // it came from JSON
	if json.Unmarshal(text, &fields) != nil {
		return nil, badRequest(`%s must be an object whose values are strings or lists of strings, such as {"speaker": "…"}`, place)
	}
	return fields, nil
}

// inputFor returns what a system is asked, with a warning for each of the claim's fields that the
// request leaves out. It refuses a field that the system's dataset does not name.
func (q request) inputFor(system System) (in datasets.Input, warnings []string, p *problem) {
	if p := checkNamed(`"fields"`, q.fields, system.Fields); p != nil {
		return in, nil, p
	}
	for _, document := range q.documents {
		if p := checkNamed(fmt.Sprintf("the fields of document %q", clip(document.ID)), document.Fields, system.DocumentFields); p != nil {
			return in, nil, p
		}
	}
	in = datasets.Input{Text: q.claim, Evidence: q.documents}
	if len(system.Fields) > 0 {
		in.Fields = datasets.Fields{}
	}
	for _, name := range system.Fields {
		value, given := q.fields[name]
		if !given {
			value, warnings = "", append(warnings, fmt.Sprintf("the request gives no field %q, so it is empty", name))
		}
		in.Fields[name] = value
	}
	return in, warnings, nil
}

func checkNamed(place string, fields datasets.Fields, named []string) *problem {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(named, name) {
			return badRequest("%s: %v", place, suggest.Unknown("field", clip(name), named))
		}
	}
	return nil
}
