package export

import (
	"context"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/claimgrid/claimgrid/trace"
)

// An item is what the table shows of a results.Item.
type item struct {
	ID         string              `json:"id"`
	Input      string              `json:"input"`
	Fold       int                 `json:"fold"`
	Slice      string              `json:"slice"`
	Fields     parts               `json:"fields"`
	Slices     map[string][]string `json:"slice_values"`
	Gold       parts               `json:"gold"`
	Prediction parts               `json:"prediction"`
	Status     string              `json:"status"`
	Error      string              `json:"error"`
	Scores     map[string]float64  `json:"scores"`
	Steps      []struct {
		Status string      `json:"status"`
		Usage  trace.Usage `json:"usage"`
	} `json:"steps"`
}

// spent returns the calls that were answered, and what they used. They are those that a cell's usage totals.
func (i *item) spent() (calls int, usage trace.Usage) {
	for _, step := range i.Steps {
		if trace.HasReply(step.Status) {
			calls, usage = calls+1, usage.Plus(step.Usage)
		}
	}
	return calls, usage
}

// objects are those of an item whose members each get a column of texts.
var objects = [...]struct {
	prefix string
	of     func(*item) parts
}{
	{"fields.", func(i *item) parts { return i.Fields }},
	{"gold.", func(i *item) parts { return i.Gold }},
	{"prediction.", func(i *item) parts { return i.Prediction }},
}

// A part is one member of an object. Its value is a text, or else JSON as it is stored.
type part struct {
	name  string
	value []byte
}

type parts []part

func (all parts) get(name string) (value []byte, found bool) {
	for _, p := range all {
		if p.name == name {
			return p.value, true
		}
	}
	return nil, false
}

// UnmarshalJSONFrom reads the members of an object.
func (all *parts) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return jsonv2.UnmarshalDecode(decoder, new(struct{})) // it takes null, and says what is wrong with anything else
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if value.Kind() == '"' {
			value, _ = jsontext.AppendUnquote(make([]byte, 0, len(value)), value) // it mends invalid UTF-8, the only fault left
		} else {
			value = slices.Clone(value)
		}
		*all = append(*all, part{name, value})
	}
}

// A survey has the names of the parts, the slices and the scores that some items have.
type survey struct {
	parts  [len(objects)]map[string]bool
	slices map[string]bool // true if some item has several values
	scores map[string]float64
}

// surveyOf surveys the first items of each cell, up to a number.
func surveyOf(ctx context.Context, cells []storedCell, most int) (*survey, error) {
	s := &survey{slices: map[string]bool{}, scores: map[string]float64{}}
	for i := range s.parts {
		s.parts[i] = map[string]bool{}
	}
	for _, cell := range cells {
		n := 0
		for item, err := range cell.items(ctx) {
			if err != nil {
				return nil, err
			}
			s.add(item)
			n++
			if n == most {
				break
			}
		}
	}
	return s, nil
}

// add reports whether the item has a name that is new, or is the first with several values of a slice.
func (s *survey) add(item *item) (isNew bool) {
	for i, object := range objects {
		for _, p := range object.of(item) {
			if !s.parts[i][p.name] {
				s.parts[i][p.name], isNew = true, true
			}
		}
	}
	for name, values := range item.Slices {
		if several, known := s.slices[name]; !known || !several && len(values) > 1 {
			s.slices[name], isNew = len(values) > 1, true
		}
	}
	for name := range item.Scores {
		if _, known := s.scores[name]; !known {
			s.scores[name], isNew = 0, true
		}
	}
	return isNew
}
