package submission

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// The scorers of FEVER, SciFact and AVeriTeC read a JSON object for each claim, in the test file's order.

// An object is one record of such a file. Its fields are in a map, since a struct would take their names in any letter case.
type object struct {
	line   int
	fields map[string]json.RawMessage
}

// get decodes a field, and reports whether it is there with the right type.
func (o object) get(name string, into any) bool {
	return string(o.fields[name]) != "null" && json.Unmarshal(o.fields[name], into) == nil
}

// jsonID returns an id as a number if it is one, as these tasks' own files have it.
func jsonID(id string) any {
	n, err := strconv.Atoi(id)
	if err != nil || strconv.Itoa(n) != id {
		return id
	}
	return n
}

func newEncoder(out *bytes.Buffer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

// objectLines reads JSON Lines.
func (r *Report) objectLines(content []byte) (objects []object) {
	for i, line := range strings.Split(strings.TrimRight(string(content), "\r\n"), "\n") {
		o := object{line: i + 1}
		r.Rows++
		if json.Unmarshal([]byte(line), &o.fields) != nil || o.fields == nil {
			r.problem("line %d is not a JSON object: the file must have one for each claim, each on a line of its own", o.line)
			continue
		}
		objects = append(objects, o)
	}
	return objects
}

// checkOrder wants an object for each claim of the test file, with that claim's id under a name.
func (r *Report) checkOrder(t *Test, objects []object, name string) {
	switch {
	case r.Rows != len(t.Split.Items):
		r.problem("it has %d records, and the test file has %d claims", r.Rows, len(t.Split.Items))
		return
	case len(objects) < r.Rows || t.Split.IDsWithheld:
		return
	}
	for i, o := range objects {
		var number int
		var text string
		want := jsonID(t.Split.Items[i].Input.ID)
		matches := o.get(name, &number) && want == any(number) || o.get(name, &text) && want == any(text)
		if !matches {
			r.problem("line %d: the %s must be %#v: the scorer wants the claims in the test file's order", o.line, name, want)
		}
	}
}
