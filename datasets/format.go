package datasets

import (
	"cmp"
	"slices"

	"github.com/claimgrid/claimgrid/settings"
)

// A Format is a registry row: one layout of data files.
type Format struct {
	Name  string
	Help  string
	Tasks []Task // those it can serve; the first is what `score` assumes

	// Keys are set once for a dataset, like "corpus". SplitKeys are set for
	// each split, like "qrels", which a config spells "dev_qrels".
	Keys      []settings.Key
	SplitKeys []settings.Key

	// Folder, if set, lets the key "folder" stand for the keys of all the format's files.
	Folder *Folder

	// Depth is the most documents that the task's official file may rank for
	// an item, or zero if it sets no limit.
	Depth int

	// Metrics are the benchmark's official measures, by task. They stand before
	// the task's own defaults, so the first is the one that select goes by.
	Metrics map[Task][]string

	// Question is what the format's labels answer, for a prompt to ask. It is
	// empty if only the user can know.
	Question string

	// UsualLabels gives a commoner name, such as "refutes", to each label whose meaning a method may not know.
	UsualLabels map[string]string

	// Read loads one split for a task. The spec has the keys of AllKeys.
	Read func(task Task, spec *settings.Spec) (*Split, error)

	// ReadShape, if set, loads a split for any task, a user's own included.
	ReadShape func(shape Shape, spec *settings.Spec) (*Split, error)
}

// A Folder says where a format's files lie within one folder. Each may also be gzipped, and end in .gz.
type Folder struct {
	Files  map[string]string // by the key that would name the file
	Splits map[string]string // by the split's name; a folder need not have all
}

// Serves reports whether the format can be read for a task.
func (f Format) Serves(task Task) bool { return f.ReadShape != nil || slices.Contains(f.Tasks, task) }

// Load reads one split for a task that the format serves.
func (f Format) Load(shape Shape, spec *settings.Spec) (*Split, error) {
	if err := checkFieldKeys(spec); err != nil {
		return nil, err
	}
	split, err := f.read(shape, spec)
	for _, value := range spec.All() {
		if source, ok := value.(settings.Source); ok && err == nil {
			err = source.CheckUnchanged()
		}
	}
	if err != nil {
		return nil, err
	}
	err = cmp.Or(checkFieldsKept(split, spec), refuseCopiedGold(split, shape, spec))
	if err == nil && MergesDuplicates(spec) {
		err = split.mergeDuplicates(spec.Source("path").Name)
	}
	return split, err
}

func (f Format) read(shape Shape, spec *settings.Spec) (*Split, error) {
	if f.ReadShape != nil {
		return f.ReadShape(shape, spec)
	}
	return f.Read(shape.Task, spec)
}

// AllKeys returns the keys that Read receives: "path", "language", Keys, SplitKeys, FieldKeys and DuplicatesKey.
func (f Format) AllKeys() []settings.Key {
	keys := []settings.Key{
		{Name: "path", Kind: settings.File, Required: true, Help: "the split's file"},
		{Name: "language", Kind: settings.Text, Help: "language of the texts, as a code such as eng or de"},
	}
	return slices.Concat(keys, f.Keys, f.SplitKeys, FieldKeys(), []settings.Key{DuplicatesKey()})
}

// Builtins returns the formats that come with claimgrid. Each is in a file format_*.go.
func Builtins() []Format {
	return []Format{
		rumorsFormat(), claimNormFormat(), numericalFormat(), checkWorthyFormat(), liarFormat(), fncFormat(),
		subjectivityFormat(), sourcesFormat(), climateFeverFormat(), beirFormat(), feverFormat(), sciFactFormat(), averitecFormat(),
		checkCovidFormat(), exClaimFormat(), collectionFormat(), trecFormat(), tableFormat(),
	}
}
