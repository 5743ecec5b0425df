package datasets

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// checkedAhead is how much of a corpus's text is read when its split is
// loaded. Faults beyond it show on the first pass, so that a run whose index
// is cached never reads a large corpus.
const checkedAhead = 8 << 20

func corpusKeys(required bool) []settings.Key {
	return []settings.Key{
		{
			Name: "corpus", Kind: settings.File, Required: required,
			Help: "the documents to search: a table, JSON Lines, TREC's documents, or a JSON object from id to text",
		},
		{Name: "corpus_columns", Kind: settings.Table, Help: "the corpus's column or path for id, and one or a list of them for text"},
		SheetKey("corpus"),
		{
			Name: "join_columns", Kind: settings.Bool,
			Help: "search all the columns of a table of documents or queries, even if one is plainly the text",
		},
	}
}

// readWithCorpus is read for a format that has corpusKeys.
func (l layout) readWithCorpus(task Task, spec *settings.Spec) (*Split, error) {
	split, err := l.read(task, spec)
	if err != nil {
		return nil, err
	}
	return split, attachCorpus(split, spec)
}

// attachCorpus gives each item the corpus of the key "corpus", if it is set.
func attachCorpus(split *Split, spec *settings.Spec) error {
	if !spec.Has("corpus") {
		return nil
	}
	corpus, warnings, err := openCorpus(spec)
	split.setCorpus(corpus, warnings)
	return err
}

func (s *Split) setCorpus(corpus *Corpus, warnings []string) {
	for i := range s.Items {
		s.Items[i].Input.Corpus = corpus
	}
	s.Warnings = append(s.Warnings, warnings...)
}

// openCorpus opens the key "corpus" as a file with a document in each row.
func openCorpus(spec *settings.Spec) (*Corpus, []string, error) {
	idNames := records.Named("docno", "docid", "pid", "corpus_id", "passage_id")
	file, err := newTextFile(spec, "corpus", "corpus_columns", idNames, records.Field{})
	if err != nil {
		return nil, nil, err
	}
	return streamCorpus(spec, file)
}

// A documentFile is the file of the key "corpus", in some layout.
type documentFile interface {
	// scan yields each document in order, with its row, and returns the warnings. With check, it refuses repeated ids.
	scan(check bool, yield func(Document, *records.Row) bool) ([]string, error)

	// firstPassDone returns all that decides the documents, beside the file's bytes. It is told whether that pass stopped early.
	firstPassDone(early bool) (identity []any)
}

func (f *textFile) firstPassDone(early bool) []any {
	f.refuseDamage = early
	identity := []any{f.spec.Table("corpus_columns"), f.spec.Text("quoting")}
	if f.spec.Has("encoding") || f.irregular {
		identity = append(identity, f.spec.Text("encoding"))
	}
	if f.spec.Has("corpus_sheet") {
		identity = append(identity, "sheet "+f.spec.Text("corpus_sheet"))
	}
	if f.hasMetadata {
		identity = append(identity, "without metadata")
	}
	return identity
}

// streamCorpus returns a corpus that streams from its file on each pass.
func streamCorpus(spec *settings.Spec, file documentFile) (*Corpus, []string, error) {
	source := spec.Source("corpus")
	var size int64
	var ids records.IDStyle
	fields := NewDocumentFieldReader(spec)
	warnings, err := file.scan(true, func(d Document, row *records.Row) bool {
		fields.Read(row)
		ids.Add(d.ID)
		size += int64(len(d.ID) + len(d.Text))
		return size <= checkedAhead || slices.Contains(fields.found, false) // a rare field may come late
	})
	if err != nil {
		return nil, nil, err
	}
	if err := fields.Check(source.Name); err != nil {
		return nil, nil, err
	}
	identity := append([]any{source.SHA256}, file.firstPassDone(size > checkedAhead)...)
	for i, name := range fields.names {
		identity = append(identity, []string{name, fields.columns[i].Name()})
	}
	corpus := &Corpus{
		Key:  stages.NewKey("corpus file", identity...),
		Name: source.Name,
		Size: size,

		HasFields: len(fields.names) > 0,
		idStyle:   ids,
	}
	var checked atomic.Bool // a whole pass has found nothing wrong
	checked.Store(size <= checkedAhead)
	if size > checkedAhead {
		corpus.Size = max(size, source.Stamp.Size)
	}
	corpus.Documents = func(yield func(Document, error) bool) {
		err := source.CheckUnchanged()
		if err != nil {
			yield(Document{}, err)
			return
		}
		going := true
		_, err = file.scan(!checked.Load(), func(d Document, row *records.Row) bool {
			d.Fields = fields.Read(row)
			going = yield(d, nil)
			return going
		})
		if !going {
			return
		}
		if err := cmp.Or(source.CheckUnchanged(), err); err != nil {
			yield(Document{}, err)
			return
		}
		checked.Store(true)
	}
	return corpus, warnings, nil
}

// CorpusFileKeys returns the keys that say how OpenCorpus reads a file.
func CorpusFileKeys() []settings.Key {
	return []settings.Key{
		{Name: "corpus_columns", Kind: settings.Table, Help: "that file's column for id, and its column or list of columns for text"},
		{Name: "join_columns", Kind: settings.Bool, Help: "search all the columns of that file, even if one is plainly the text"},
		{Name: "corpus_sheet", Kind: settings.Text, Help: "the sheet to read, if that file is a workbook with rows in several"},
		{Name: "encoding", Kind: settings.Text, Help: "the encoding of that file, such as windows-1250, if it is not UTF-8"},
		{Name: "document_fields", Kind: settings.Texts, Help: "further columns of that file that prompts may show"},
		{Name: "field_columns", Kind: settings.Table, Help: "the column or path for each of those whose name is not that of its column"},
	}
}

// OpenCorpus opens a file of documents as a dataset's key "corpus" does, and
// returns warnings too. The CorpusFileKeys that are set in how say how to read it.
func OpenCorpus(file settings.Source, how *settings.Spec) (*Corpus, []string, error) {
	table := map[string]any{"corpus": file}
	for key, value := range how.All() {
		if _, applies := settings.Find(CorpusFileKeys(), key.Name); applies {
			table[key.Name] = value
		}
	}
	spec, err := settings.Decode("corpus", append(layoutKeys(corpusKeys(true)...), FieldKeys()...), table, nil)
	if err != nil {
		return nil, nil, err
	}
	if err := checkFieldKeys(spec); err != nil {
		return nil, nil, err
	}
	return openCorpus(spec)
}
