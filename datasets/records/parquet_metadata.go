package records

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// This file reads what pandas and Hugging Face datasets note in a Parquet file about its columns.

// readNote decodes the JSON under a key of the file's metadata. What is absent or of another shape stays empty.
func readNote(file *parquet.File, key string, into any) {
	note, _ := file.Lookup(key)
	_ = json.Unmarshal([]byte(note), into)
}

// restoreIndex puts the index of a pandas frame first, as the frame's CSV would have it.
// pandas stores it as the last columns, or only notes its range if it counts evenly.
func (p *parquetRows) restoreIndex(file *parquet.File) {
	var note struct {
		Levels []json.RawMessage `json:"index_columns"`
	}
	readNote(file, "pandas", &note)
	for _, level := range slices.Backward(note.Levels) {
		var name string
		var counted indexRange
		if json.Unmarshal(level, &name) == nil {
			p.moveFirst(name, name)
		} else if json.Unmarshal(level, &counted) == nil {
			p.addRange(counted)
		}
	}
	p.moveFirst("__index_level_0__", "") // an index without a name
}

func (p *parquetRows) moveFirst(name, newName string) {
	if i := slices.Index(p.reader.Header, name); i >= 0 {
		column := p.columns[i]
		p.reader.Header = slices.Insert(slices.Delete(p.reader.Header, i, i+1), 0, newName)
		p.columns = slices.Insert(slices.Delete(p.columns, i, i+1), 0, column)
	}
}

// An indexRange is pandas's RangeIndex.
type indexRange struct {
	Name              string
	Start, Stop, Step int64
}

// addRange makes a column of an index, unless it only numbers the rows, or the table has been cut since it was noted.
func (p *parquetRows) addRange(index indexRange) {
	rows := math.Ceil(float64(index.Stop-index.Start) / float64(index.Step))
	if index == (indexRange{Stop: p.rows, Step: 1}) || rows != float64(p.rows) || slices.Contains(p.reader.Header, index.Name) {
		return
	}
	p.reader.Header = slices.Insert(p.reader.Header, 0, index.Name)
	p.columns = slices.Insert(p.columns, 0, func() Value {
		return Value{Kind: Number, Text: strconv.FormatInt(index.Start+p.read*index.Step, 10)}
	})
}

// A feature is Hugging Face's description of a column, or of a part of one.
type feature map[string]any

func featuresOf(file *parquet.File) feature {
	var note struct{ Info struct{ Features feature } }
	readNote(file, "huggingface", &note)
	return note.Info.Features
}

// member returns the feature of a field within this one. That of a list is its elements'.
func (f feature) member(name string) feature {
	described, ok := f[name]
	if !ok && slices.Contains([]string{"list", "element", "item"}, name) { // Parquet's own levels of a list
		return f
	}
	for {
		switch d := described.(type) {
		case []any:
			described = append(d, nil)[0]
		case map[string]any:
			if _, isTyped := d["_type"].(string); !isTyped || d["feature"] == nil {
				return d
			}
			described = d["feature"]
		default:
			return nil
		}
	}
}

// classNames returns the names that the numbers of a ClassLabel stand for, or nil.
func (f feature) classNames() (names []string) {
	listed, _ := f["names"].([]any)
	for _, name := range listed {
		if text, ok := name.(string); ok {
			names = append(names, text)
		}
	}
	if f["_type"] != "ClassLabel" || len(names) < len(listed) {
		return nil
	}
	return names
}

// withClassNames converts a ClassLabel's numbers to their names. Its -1 means that the label is withheld.
func withClassNames(convert converter, names []string) converter {
	if names == nil {
		return convert
	}
	return func(stored parquet.Value) Value {
		v := convert(stored)
		number, err := strconv.Atoi(v.Text)
		switch {
		case v.Kind != Number, err != nil, number < -1, number >= len(names):
			return v
		case number == -1:
			return Value{Kind: Null}
		}
		return textValue(names[number])
	}
}
