package datasets_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func zipped(name, content string) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	member, _ := archive.Create(name)
	_, _ = member.Write([]byte(content))
	_ = archive.Close()
	return buffer.String()
}

func gzipped(content string) string {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return buffer.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		header = "Sentence_id,Text,class_label\n"
		rows   = "12345678901234567890123,\"Café, \"\"they\"\" say\nagain\",Yes\n7,Plain; so,No\n"
		clean  = header + rows
		first  = `{"Sentence_id":12345678901234567890123,"Text":"Caf\u00e9, \"they\" say\nagain","class_label":true}`
		second = `{"class label":false,"TEXT":"Plain; so","sentence_id":7.0,"extra":{"a":[1]}}`
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	for name, c := range map[string]struct{ content, warning string }{
		"clean.csv":        {content: clean},
		"mark.csv":         {content: "\ufeff" + clean},
		"crlf.csv":         {content: strings.ReplaceAll(clean, "\n", "\r\n")},
		"cr.csv":           {content: strings.ReplaceAll(clean, "\n", "\r")},
		"utf16.csv":        {content: utf16},
		"gzip.csv":         {content: gzipped(clean)},
		"a.zip":            {content: zipped("a.csv", clean)},
		"unended.csv":      {content: strings.TrimSpace(clean)},
		"title.csv":        {"Debates, 2020\nExported by,Ann,\n\n" + clean, `starts on line 4, and what stands above it is skipped as a title: "Debates, 2020"`},
		"bracket.csv":      {"[draft] sentences\n" + clean, "skipped as a title"},
		"blank.csv":        {content: "\n" + header + "\n,,\n  \n" + rows + "\n\n"},
		"header.csv":       {content: " SENTENCE ID ,text\u00a0,Class-Label\n" + rows},
		"labels.csv":       {content: strings.NewReplacer("Yes", " YES ", "No", "no").Replace(clean)},
		"semicolon.csv":    {content: "sep=;\nSentence_id;Text;class_label\n12345678901234567890123;\"Café, \"\"they\"\" say\nagain\";Yes\n7;\"Plain; so\";No\n"},
		"tab.csv":          {content: "Sentence_id\tText\tclass_label\n12345678901234567890123\t\"Café, \"\"they\"\" say\nagain\"\tYes\n7\tPlain; so\tNo\n"},
		"padded.csv":       {content: "Sentence_id, Text, class_label\n12345678901234567890123, \"Café, \"\"they\"\" say\nagain\", Yes\n7, Plain; so, No\n"},
		"reordered.csv":    {content: ",class_label,note,Text,Sentence_id,\n0,Yes,x,\"Café, \"\"they\"\" say\nagain\",12345678901234567890123,\n1,No,,Plain; so,7\n"},
		"lines.json":       {content: first + "\n\n" + second},
		"joined.jsonl":     {content: "\ufeff" + first + "\n\ufeff" + second},
		"array.jsonl":      {content: "[\n" + first + ",\n" + second + ",\n]\n"},
		"json-by-luck.csv": {content: "[" + first + "," + second + "]"},
	} {
		t.Run(name, func(t *testing.T) {
			split := load(t, "ct23-checkworthy", "", keys{"path": write(t, name, c.content)})
			equal(t, brief(split), []string{"12345678901234567890123|Café, \"they\" say\nagain|Yes", "7|Plain; so|No"})
			if c.warning == "" {
				warned(t, split.Warnings)
			} else {
				warned(t, split.Warnings, c.warning)
			}
		})
	}
}

func TestAmbiguousAndDamagedFilesAreRefused(t *testing.T) {
	const header, record = "id,text,label\n", `{"id":1,"text":"a","label":"No"}`
	for content, want := range map[string]string{
		" \n":                                    "is empty",
		header:                                   "has no rows",
		header + "1,caf\xe9,No\n":                "line 2: the text is not UTF-8",
		"[]":                                     "has no rows",
		"key,words\n1,a\n":                       `no header row with a column "Text"`,
		header + "1,a, b,No\n":                   "line 2: the table has 3 columns",
		header + "1,\"a\nb\",No\n2,b\n":          "line 4: the table has 3 columns",
		header + "1,a,No\n2,\"b,No\n3,c,No\n":    "line 3: a quoted cell is never closed",
		header + "1,\"a\" b,No\n":                "line 2: text follows the closing quote",
		header + "1,a,No\n1,b,No\n":              `line 3: the id "1" is also that of line 2`,
		header + ",a,No\n":                       "line 2: the id is empty",
		header + "1.55660E+18,a,No\n":            "line 2: the id is 1.55660E+18, a long number that has been rounded",
		header + "1,a,No\n2,b,\n":                "line 3: the label is missing",
		header + "1,a,Noo\n":                     `line 2: unknown label "Noo" (did you mean "No"?)`,
		header + "1,a,No\n" + header:             "line 3: the header stands here again",
		"id,text,Text,label\n1,a,b,No\n":         `two fields are named "text"`,
		`{"id":1,"text":"a","text":"b"}`:         `two fields are named "text"`,
		record + "\n" + `{"id":2}`:               `line 2: there is no field "Text"`,
		record + "\n" + `{"text":"b"}`:           "line 2: some records have an id and some have none",
		record + "\n" + `{"id":2,"text":{}}`:     "line 2: the text is an object, not text",
		record + "\n" + `{"id":2,"text":"b`:      "line 2: a JSON string is never closed",
		record + "\n" + `{'id':2}`:               "line 2: invalid JSON",
		"[\n" + record + ",\n":                   "is the file cut short?",
		"[" + record + "]\n[" + record + "]":     "line 2: invalid JSON",
		"[" + record + "," + record + "]":        `record 2: the id "1" is also that of record 1`,
		zipped("[Content_Types].xml", "<x></x>"): "save it as CSV",
	} {
		_, err := read(t, "ct23-checkworthy", "", keys{"path": write(t, "bad.txt", content)})
		refused(t, err, "bad.txt", want)
	}
}

func TestLimits(t *testing.T) {
	const mib = 1 << 20
	for content, want := range map[string]string{
		"post\n" + strings.Repeat("a", 17*mib):                          "line 2: the record is longer than 16 MiB",
		"post\n\"" + strings.Repeat(strings.Repeat("a", mib)+"\n", 17):  "line 2: the record is longer than 16 MiB",
		`{"post":"` + strings.Repeat("a", 17*mib):                       "longer than 16 MiB",
		`{"post":` + strings.Repeat("[", mib):                           "nested more than 64 deep",
		`{"post":"a","b":[` + strings.Repeat("0,", 1_000_000) + "0]}":   "more than 1000000 values",
		"post\n" + strings.Repeat("\n", 2_000_001):                      "more than 2000000 blank rows",
		"post,normalized claim\na" + strings.Repeat(",", 10_000) + "\n": "more than 10000 columns",
	} {
		_, err := read(t, "ct25-claimnorm", "", keys{"path": write(t, "big.txt", content)})
		refused(t, err, want)
	}
}
