package records

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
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

// What encoding/json accepts, the parser reads alike.
func FuzzParser(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null],"b":{"c":"\\\"\u00e9\ud83d\ude00\\"}}`, `[[],{}]`, `"`, `[1,]`, `{"a" 1}`, `01`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := parserOf(text)
		got := plain(p.record())
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || strings.Count(text, "[")+strings.Count(text, "{") > MaxDepth {
			return
		}
		var want any
		peer := json.NewDecoder(strings.NewReader(text))
		peer.UseNumber()
		if err := peer.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if p.err != nil || p.peek() != 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v; want %#v", got, p.err, want)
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
