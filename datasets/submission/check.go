package submission

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// maxBytes is far above the size of any official file.
const maxBytes = 64 << 20

// A Report is what a check found in one file.
type Report struct {
	File string `json:"file"`
	Rows int    `json:"rows"`

	// Problems would get the file refused or wrongly scored. Warnings might.
	Problems []string `json:"problems,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	findings []finding
}

// A finding is one kind of fault, told once by its first case.
type finding struct {
	kind, text string
	warning    bool
	more       int
}

// Check checks a file against the test file. Its error is for a file that cannot be opened.
func (t *Test) Check(path string) (*Report, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	r := &Report{File: path}
	if err := t.check(r, filepath.Base(path), content); err != nil {
		return nil, err
	}
	for _, f := range r.findings {
		if f.more > 0 {
			f.text += fmt.Sprintf(" (and %d more like it)", f.more)
		}
		if f.warning {
			r.Warnings = append(r.Warnings, f.text)
		} else {
			r.Problems = append(r.Problems, f.text)
		}
	}
	return r, nil
}

func (t *Test) check(r *Report, name string, content []byte) error {
	inner, isZip := name, bytes.HasPrefix(content, []byte("PK\x03\x04")) || bytes.HasPrefix(content, []byte("PK\x05\x06"))
	if isZip {
		var err error
		if inner, content, err = unzip(r, content); err != nil {
			r.problem("%v", err)
			return nil
		}
	}
	content, marked := bytes.CutPrefix(content, []byte("\ufeff"))
	all := layouts()
	l := all[slices.IndexFunc(all, func(l layout) bool { return l.format == t.format && (l.claims == nil || l.claims(inner, content)) })]

	switch official, member, err := l.names(t, ""); {
	case err != nil:
		return err
	case member == "" && isZip:
		r.problem("it is zipped, and this file is handed in as it is")
	case member != "" && !isZip:
		r.problem("it must be named %s and zipped as %s", member, official)
	case member != "" && inner != member:
		r.problem("the file in the zip is %s, and must be %s, in no folder", records.Quote(inner), member)
	case member != "" && name != official:
		r.warning("the zip is usually named %s", official)
	}
	first, _, _ := bytes.Cut(content, []byte("\n"))
	switch nul := bytes.IndexByte(content, 0); {
	case len(bytes.TrimSpace(content)) == 0:
		r.problem("it is empty")
	case !utf8.Valid(content) || nul == 0 || nul == 1: // UTF-16 has a NUL in its first letter
		r.problem("it is not UTF-8 text: save it as that")
	case nul > 0:
		r.problem("line %d holds a NUL character, at which scorers cut the text or stop", 1+bytes.Count(content[:nul], []byte("\n")))
	case bytes.ContainsRune(bytes.TrimRight(first, "\r"), '\r'): // the first line is a header, or has no free text
		r.problem("its lines end in a carriage return alone: save it with LF or CRLF line ends")
	default:
		if marked {
			r.warning("it starts with a byte-order mark, which some scorers read as part of the first field")
		}
		l.check(r, t, content)
	}
	return nil
}

func (r *Report) problem(format string, args ...any) { r.note(false, format, args...) }
func (r *Report) warning(format string, args ...any) { r.note(true, format, args...) }

func (r *Report) note(warning bool, format string, args ...any) {
	if i := slices.IndexFunc(r.findings, func(f finding) bool { return f.kind == format }); i >= 0 {
		r.findings[i].more++
	} else {
		r.findings = append(r.findings, finding{kind: format, text: fmt.Sprintf(format, args...), warning: warning})
	}
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s", path)
	} else if err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name the files in it", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(path, file)
}

func readAll(name string, from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	} else if len(content) > maxBytes {
		return nil, fmt.Errorf("%s has more than %d MiB, which no submission has", name, maxBytes>>20)
	}
	return content, nil
}

func zipped(name string, content []byte) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(0o644)
	member, err := archive.CreateHeader(header)
	if err == nil {
		_, err = member.Write(content)
	}
	err = errors.Join(err, archive.Close())
	return out.Bytes(), err
}

func unzip(r *Report, content []byte) (string, []byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so any path is safe
		return "", nil, fmt.Errorf("the zip is damaged: %w", err)
	}
	var members []*zip.File
	for _, member := range archive.File {
		if strings.HasPrefix(member.Name, "__MACOSX/") || strings.HasSuffix(member.Name, ".DS_Store") {
			r.warning("the zip also holds %s, which macOS added", records.Quote(member.Name))
		} else if !member.FileInfo().IsDir() {
			members = append(members, member)
		}
	}
	if len(members) != 1 {
		return "", nil, fmt.Errorf("the zip holds %d files, and must hold one", len(members))
	}
	member, err := members[0].Open()
	if err != nil {
		return "", nil, fmt.Errorf("the zip is damaged: %w", err)
	}
	defer member.Close()
	content, err = readAll(records.Quote(members[0].Name), member)
	return members[0].Name, content, err
}

// A row is one record of a table, with the line on which it starts.
type row struct {
	line   int
	fields []string
}

// table reads the rows under a header, if one is given, and checks that there is
// one of the right width for each test item. It returns nil if they cannot be paired.
func (r *Report) table(t *Test, content []byte, delimiter rune, header []string, width int) []row {
	reader := csv.NewReader(bytes.NewReader(content))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	var rows []row
	for next := 1; ; {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.problem("its quoting is broken: %v", err)
			return nil
		}
		line, _ := reader.FieldPos(0)
		if line > next {
			r.problem("line %d is blank: scorers skip it, which shifts the later rows if it stands for a prediction", next)
		}
		last, _ := reader.FieldPos(len(fields) - 1)
		rows, next = append(rows, row{line, fields}), last+strings.Count(fields[len(fields)-1], "\n")+1
	}
	if header != nil && len(rows) > 0 {
		if want := strings.Join(header, string(delimiter)); !slices.Equal(rows[0].fields, header) {
			r.problem("the first line must be the header %q, and is %s", want, records.Quote(strings.Join(rows[0].fields, string(delimiter))))
			if len(rows) == len(t.Split.Items) { // there is no header at all
				rows = slices.Insert(rows, 0, row{})
			}
		}
		rows = rows[1:]
	}
	r.Rows = len(rows)
	paired := len(rows) == len(t.Split.Items)
	if !paired {
		r.problem("it has %d rows, and %s has %d", len(rows), filepath.Base(t.path), len(t.Split.Items))
	}
	for _, row := range rows {
		if len(rows) > len(t.Split.Items) && strings.TrimSpace(strings.Join(row.fields, "")) == "" {
			r.problem("line %d holds no text, and still counts as a row", row.line)
		} else if len(row.fields) != width {
			r.problem("line %d has %d fields, and must have %d, with %q between fields", row.line, len(row.fields), width, delimiter)
			paired = false
		}
	}
	if !paired {
		return nil
	}
	return rows
}

// label checks that a label is spelled exactly as the task spells it.
func (r *Report) label(t *Test, line int, label string) {
	if !slices.Contains(t.Split.Labels, label) {
		r.problem("line %d: the label %s is not exactly one of %s", line, records.Quote(label), records.Listed(t.Split.Labels))
	}
}

// oneLabel warns of a file that gives every item the same label.
func (r *Report) oneLabel(labels []string) {
	if len(labels) >= 10 && !slices.ContainsFunc(labels, func(label string) bool { return label != labels[0] }) {
		r.warning("every item has the label %s", records.Quote(labels[0]))
	}
}

func writeTable(out *bytes.Buffer, delimiter rune, header []string, n int, row func(i int) []string) error {
	var rows [][]string
	if header != nil {
		rows = append(rows, header)
	}
	for i := range n {
		rows = append(rows, row(i))
	}
	writer := csv.NewWriter(out)
	writer.Comma = delimiter
	return writer.WriteAll(rows)
}
