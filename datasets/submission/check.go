package submission

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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

// A finding is one kind of fault. Only its first case is described, and the others are counted.
type finding struct {
	kind    string // the format of its message
	text    string
	warning bool // it is no problem
	more    int
}

// Check checks a file against the test file. Its error is for a file that cannot be opened.
func (t *Test) Check(path string) (*Report, error) {
	if t.layouts[0].check == nil {
		return &Report{File: path, Rows: len(t.Split.Items)}, nil
	}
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

// check checks a file's name and packing, and then its content as the layout that it looks like.
func (t *Test) check(r *Report, name string, content []byte) error {
	inner, zipped := name, isZip(content)
	if zipped {
		var err error
		inner, content, err = unzip(r, content)
		if err != nil {
			r.problem("%v", err)
			return nil
		}
	}
	content, marked := bytes.CutPrefix(content, []byte("\ufeff"))
	l := t.layoutOf(inner, content)
	official, member, err := l.names(t, "")
	if err != nil {
		return err
	}
	switch {
	case member == "" && zipped:
		r.problem("it is zipped, and this file is handed in as it is")
	case member != "" && !zipped:
		r.problem("it must be named %s and zipped as %s", member, official)
	case member != "" && inner != member:
		r.problem("the file in the zip is %s, and must be %s, in no folder", records.Quote(inner), member)
	case member != "" && name != official:
		r.warning("the zip is usually named %s", official)
	}
	if err := checkText(content); err != nil {
		r.problem("%v", err)
		return nil
	}
	if marked {
		r.warning("it starts with a byte-order mark, which some scorers read as part of the first field")
	}
	l.check(r, t, content)
	return nil
}

// layoutOf returns the first of the test's layouts that recognizes a file. The last one takes any file.
func (t *Test) layoutOf(name string, content []byte) layout {
	i := slices.IndexFunc(t.layouts, func(l layout) bool { return l.recognizes != nil && l.recognizes(name, content) })
	if i < 0 {
		i = len(t.layouts) - 1
	}
	return t.layouts[i]
}

// checkText refuses content that a scorer could not read as lines of text.
func checkText(content []byte) error {
	first, _, _ := bytes.Cut(content, []byte("\n"))
	nul := bytes.IndexByte(content, 0)
	switch {
	case len(bytes.TrimSpace(content)) == 0:
		return errors.New("it is empty")
	case !utf8.Valid(content) || nul == 0 || nul == 1: // UTF-16 has a NUL in its first letter
		return errors.New("it is not UTF-8 text: save it as that")
	case nul > 0:
		line := 1 + bytes.Count(content[:nul], []byte("\n"))
		return fmt.Errorf("line %d holds a NUL character, at which scorers cut the text or stop", line)
	case bytes.ContainsRune(bytes.TrimRight(first, "\r"), '\r'): // the first line is a header, or has no free text
		return errors.New("its lines end in a carriage return alone: save it with LF or CRLF line ends")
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
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s", path)
	}
	if err == nil && info.IsDir() {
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
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("%s has more than %d MiB, which no submission has", name, maxBytes>>20)
	}
	return content, nil
}

// checkLabel checks that a label is spelled exactly as the task spells it.
func (r *Report) checkLabel(t *Test, line int, label string) {
	if !slices.Contains(t.Split.Labels, label) {
		r.problem("line %d: the label %s is not exactly one of %s", line, records.Quote(label), records.Listed(t.Split.Labels))
	}
}

// warnOfOneLabel warns of a file that gives every item the same label.
func (r *Report) warnOfOneLabel(labels []string) {
	if len(labels) >= 10 && !slices.ContainsFunc(labels, func(label string) bool { return label != labels[0] }) {
		r.warning("every item has the label %s", records.Quote(labels[0]))
	}
}
