package records

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// splitAll returns the rows that are not empty lines.
func splitAll(text string, delimiter byte) (rows [][]string, err error) {
	for s := splitterOf(text, delimiter); ; {
		line, err := s.readLine()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err := s.split(line); err != nil {
			return nil, err
		}
		if line != "" {
			rows = append(rows, slices.Clone(s.cells))
		}
	}
}

// What encoding/csv accepts in its strict mode, the splitter reads alike.
func FuzzSplitter(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2", "\"a\"\"\n\nb\",\n,\"\"\n", "a\"b,c", "\"open", "\"a\"b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := splitAll(text, ',')
		peer := csv.NewReader(strings.NewReader(text))
		peer.FieldsPerRecord = -1
		want, peerErr := peer.ReadAll()
		if peerErr != nil || strings.ContainsAny(text, "\r\ufeff") || errors.Is(err, errTooWide) { // textfile takes out CR
			return
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

func plain(v Value) any {
	switch v.Kind {
	case String:
		return v.Text
	case Number:
		return json.Number(v.Text)
	case Bool:
		return v.Text == "true"
	case List:
		list := []any{}
		for _, item := range v.Items {
			list = append(list, plain(item))
		}
		return list
	case Object:
		object := map[string]any{}
		for i, key := range v.Keys {
			object[key] = plain(v.Items[i])
		}
		return object
	}
	return nil
}

// What encoding/json accepts, the decoder reads alike.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null],"b":{"c":"\\\"\u00e9\ud83d\ude00\\"}}`, `[[],{}]`, `"\ud83d\u0041 NaN,]"`, `"`, `[1,]`, `{"a" 1}`, `01`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, _, alone := firstValue(text)
		got := plain(first)
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || strings.Count(text, "[")+strings.Count(text, "{") > MaxDepth {
			return
		}
		var want any
		peer := json.NewDecoder(strings.NewReader(text))
		peer.UseNumber()
		if err := peer.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if !alone || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v; want %#v", got, alone, want)
		}
	})
}

// Whatever a CSV writer puts in its cells, the dialect is found and they come back.
func TestWrittenTablesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", " ", ",", ";", "|", `"`, "\n", "#", "{", "text"}
	for range 200 {
		want := [][]string{[]string{"id", "text", "label"}[:1+random.IntN(3)]}
		for range 1 + random.IntN(5) {
			row := make([]string, len(want[0]))
			for i := range row {
				for range random.IntN(6) {
					row[i] += pieces[random.IntN(len(pieces))]
				}
			}
			row[0] += "x"
			want = append(want, row)
		}
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rune(delimiters[random.IntN(len(delimiters))])
		if err := w.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		r := newReader("t", strings.NewReader(text.String()), Layout{Header: Named("id").In})
		got := [][]string{r.Header}
		for row := range r.Rows() {
			var cells []string
			for _, v := range row.Values {
				cells = append(cells, v.Text)
			}
			got = append(got, cells)
		}
		if r.Err() != nil || r.warnings != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave %q, %v, %q", text.String(), got, r.Err(), r.warnings)
		}
	}
}

// readJSON returns each row as its line and values.
func readJSON(text string) ([]string, error) {
	r := newReader("t.json", strings.NewReader(text), Layout{})
	var rows []string
	for row := range r.Rows() {
		rows = append(rows, fmt.Sprint(row.Line, plain(Value{Kind: List, Items: row.Values})))
	}
	return rows, r.Err()
}

func TestJSONAsPythonAndPeopleWriteIt(t *testing.T) {
	for text, want := range map[string][]string{
		`{"a":NaN,"b":Infinity,"c":-Infinity,"d":1.50e+2}`:  {"1 [<nil> Infinity -Infinity 1.50e+2]"},
		`{"a":"NaN, ] \"Infinity\\","b":[1,],}`:             {`1 [NaN, ] "Infinity\ [1]]`},
		"{\"a\":\"tab\there \\ud83d\"}":                     {"1 [tab\there \ufffd]"},
		"{\"a\":1}\n2\n":                                    {"1 [1]", "2 [2]"},
		"[\n1\n,\n\n2,\n\n]\n":                              {"2 [1]", "5 [2]"},
		"{\"a\":1},\n\n{\"a\":\n2},\n":                      {"1 [1]", "3 [2]"},
		"{\"a\":1}\ufeff{\"a\":2}\n\ufeff{\"a\":3,\"a\":4}": {"1 [1]", "1 [2]", "2 [3 4]"},
	} {
		if got, err := readJSON(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestJSONErrorsGiveTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{\"a\":\nTrue\n}]":        `line 3: invalid JSON near "True": .*text goes in double quotes`,
		"{\"a\":1}\n{'a':1}":          `line 2: invalid JSON near "'a'".*text goes in double quotes`,
		"[\n{\"a\":1}\n{\"a\":2}\n]":  `line 3: invalid JSON .*expecting ','`,
		"[\n1 2]":                     `line 2: invalid JSON near "2`,
		"[{\"a\":,\n\"b\":1}]":        `line 1: invalid JSON near ","`,
		"[1,2":                        `record 2: .*cut short`,
		"{\"a\":1}\n{[\n1]:1}":        `line 2: invalid JSON near "\[": .*must be a string`,
		"[\n,]":                       `line 2: invalid JSON`,
		"[\n1,,]":                     `line 2: invalid JSON`,
		"{\"a\":1},,\n{\"a\":1}":      `line 1: invalid JSON`,
		"{\"a\":1}\n{NaN:1}":          `line 2: invalid JSON .*must be a string`,
		"{\"a\":1}\n{\"a\":\"\\x\"}":  `line 2: invalid JSON .*escape`,
		"{\"a\":1}\n{\"a\":\"b\nc\"}": `line 2: invalid JSON: a string runs past the end of the line`,
		"{\"a\":1}\n{\"a\":[1,":       `line 2: .*is the file cut short`,
		"[1,\n2]\n\nx":                `line 4: invalid JSON near "x": the file should end`,
		`[1,2,03]`:                    `record \d: invalid JSON`,
	} {
		if _, err := readJSON(text); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

// A long line reaches the filter in pieces, which may end within a word or an escape.
func TestJSONIsReadAlikeWhereverItsLineIsCut(t *testing.T) {
	const text = `["a\\\\\"b\\",NaN,-Infinity,[12345,],]`
	want, _, _ := firstValue(text)
	for shift := range 16 {
		d := newJSONDecoder(bufio.NewReaderSize(strings.NewReader(strings.Repeat(" ", shift)+text), 16))
		if got := d.value(1); d.err != nil || len(got.Items) != 4 || !reflect.DeepEqual(got, want) {
			t.Errorf("shifted by %d: got %v, %v", shift, got, d.err)
		}
	}
}
