// Package submission writes and checks the official files of shared tasks. A dataset
// that has none gets a TREC run or a plain table.
//
// A file holds the predictions unaltered. Checking is stricter than claimgrid's
// own reader of predictions: it wants exactly what the organizers asked for,
// since their scorers pair rows by position and stop at what they do not expect.
package submission

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// A Test is a task's test file, which submissions answer.
type Test struct {
	Split *datasets.Split

	layouts                  []layout // the files that can answer it
	path, language, encoding string
}

// A layout is one kind of file. A format may have several.
type layout struct {
	format string // whose official file it is
	tasks  []datasets.Task

	// A layout has either an official name, and is then zipped, or an extension.
	name      func(t *Test) (string, error)
	extension string

	// recognizes, if set, tells a file of this layout from those of the format's later layouts.
	recognizes func(name string, content []byte) bool

	// evidence, if set, returns as much of a prediction's ranking as the file holds.
	evidence func(answers.Prediction) []answers.Hit

	// readsBack, if set, reports whether the file's other evidence was read as it was written.
	readsBack func(read, written answers.Prediction) bool

	write func(out *bytes.Buffer, t *Test, predicted []answers.Prediction, run string) error

	// check is nil for a file that no organizers have set rules for.
	check func(r *Report, t *Test, content []byte)
}

func layouts() []layout {
	return []layout{
		claimsLayout(), localVerdictsLayout(), verdictsLayout(), rumorVerdictsLayout(), rumorRunLayout(), checkWorthyLayout(),
		subjectivityLayout(), sourcesLayout(), feverLayout(), sciFactLayout(), averitecLayout(),
	}
}

// Formats returns the formats of datasets that have official files.
func Formats() []string {
	var names []string
	for _, l := range layouts() {
		names = append(names, l.format)
	}
	return slices.Compact(names)
}

func layoutsOf(format string) []layout {
	return slices.DeleteFunc(layouts(), func(l layout) bool { return l.format != format })
}

func forTask(all []layout, task datasets.Task) []layout {
	return slices.DeleteFunc(slices.Clone(all), func(l layout) bool { return !slices.Contains(l.tasks, task) })
}

// Open reads a config's split as the test of a task.
func Open(split *splits.Split, shape datasets.Shape) (*Test, error) {
	t := &Test{
		layouts: forTask(layoutsOf(split.Format.Name), shape.Task),
		path:    split.File().Path, language: split.Dataset.FileLanguage, encoding: split.Spec.Text("encoding"),
	}
	if len(t.layouts) > 0 {
		// An official file answers the whole test file, with the organizers' ids and labels.
		var err error
		t.Split, err = split.Format.Load(shape, split.Spec.Without("columns", "labels", "label_map"))
		return t, err
	}
	loaded, err := split.Load()
	if err != nil {
		return nil, err
	}
	t.layouts, t.Split = []layout{plainLayout(shape)}, new(*loaded)
	t.Split.Labels = split.Labels(loaded)
	return t, nil
}

// OpenAs reads the test file of a format that has official files, in a named encoding or else in UTF-8.
// If the language is empty, and the official name has one in it, it is taken from the test file's name.
func OpenAs(format, path, language, encoding string) (*Test, error) {
	t := &Test{layouts: layoutsOf(format), path: path, language: language, encoding: encoding}
	if len(t.layouts) == 0 {
		return nil, fault.Inputf("the format %q has no official submission file; those that have one are %s",
			format, strings.Join(Formats(), ", "))
	}
	source, err := settings.FileSource(path)
	if err != nil {
		return nil, fault.Inputf("the test file: %w", err)
	}
	formats := datasets.Builtins()
	reader := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == format })]
	spec, err := settings.Decode(format, reader.AllKeys(), map[string]any{"path": source, "encoding": encoding}, nil)
	if err != nil {
		return nil, err
	}
	t.Split, err = reader.Load(datasets.ShapeOf(t.layouts[0].tasks[0]), spec)
	return t, err
}

// A File is one file, ready to be saved.
type File struct {
	Name    string
	Content []byte
}

// Names returns the names of the files that Files gives.
func (t *Test) Names(task datasets.Task, stem string) ([]string, error) {
	var names []string
	for _, l := range forTask(t.layouts, task) {
		name, _, err := l.names(t, stem)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// Files returns the task's files for a prediction of each test item.
// The stem names those that the organizers leave unnamed, and run is the tag
// of those that carry one. The same predictions give the same bytes.
func (t *Test) Files(task datasets.Task, predicted []answers.Prediction, stem, run string) ([]File, error) {
	if len(predicted) != len(t.Split.Items) {
		return nil, fault.Inputf("there are %d predictions for the %d items of %s", len(predicted), len(t.Split.Items), t.path)
	}
	var files []File
	for _, l := range forTask(t.layouts, task) {
		name, member, err := l.names(t, stem)
		if err != nil {
			return nil, err
		}
		var out bytes.Buffer
		if err := l.write(&out, t, predicted, run); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		file := File{name, out.Bytes()}
		if member != "" {
			file.Content, err = zipOf(member, file.Content)
			if err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	return files, nil
}

// names returns the name of the file and, if that is a zip, of the file in it.
func (l layout) names(t *Test, stem string) (name, member string, err error) {
	if l.name == nil {
		return stem + l.extension, "", nil
	}
	member, err = l.name(t)
	return strings.TrimSuffix(member, filepath.Ext(member)) + ".zip", member, err
}

// Verify reads a saved file as `score` would, and returns an error unless it gives back what was predicted.
func (t *Test) Verify(path string, shape datasets.Shape, predicted []answers.Prediction) error {
	read, err := predictions.Read(path, shape, t.Split, predictions.Options{})
	if err != nil {
		return err
	}
	own := forTask(t.layouts, shape.Task)
	for i, got := range read.Rows {
		want := predicted[i]
		lostEvidence := func(l layout) bool {
			return l.evidence != nil && !slices.EqualFunc(got.Ranking, l.evidence(want), isSameDocument) ||
				l.readsBack != nil && !l.readsBack(got.Prediction, want)
		}
		if shape.Label && got.Label != want.Label || shape.Text && !readsBack(got.Text, want.Text) || slices.ContainsFunc(own, lostEvidence) {
			return fmt.Errorf("%s does not read back as it was written, at item %s", path, t.Split.Items[i].Input.ID)
		}
	}
	return nil
}

// isSameDocument leaves out the scores, which some files lack and no metric reads.
func isSameDocument(a, b answers.Hit) bool {
	return records.UnescapeID(a.ID) == records.UnescapeID(b.ID)
}

// readsBack reports whether a text that was read is the one that was written.
func readsBack(read, written string) bool {
	// Readers of CSV differ on whether a quoted line end keeps its carriage return.
	same := strings.ReplaceAll(read, "\r\n", "\n") == strings.ReplaceAll(written, "\r\n", "\n")
	return same || read == "" && records.IsNoValue(written)
}
