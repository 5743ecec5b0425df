// Package datasets turns files into items. Each built-in format is in a file format_*.go.
// Package records under it reads the rows of any file, and package predictions reads files of answers.
//
// Nothing is dropped or guessed in silence. A file is read whole, with a
// warning for anything odd, or refused with its name, the row and the cause.
package datasets

import (
	"fmt"
	"iter"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/stages"
)

// Input is all that a method may know of an item. It holds no gold.
type Input struct {
	ID       string
	Text     string     // the query, post or claim
	Language string     // the dataset's code for it, such as "deu"; may be empty
	Evidence []Document // what came with the item, if anything
	Corpus   *Corpus    // where the item is searched, if anywhere

	// Fields are the columns that the dataset's key "fields" names, and no others, since some hold the gold.
	Fields Fields `json:",omitempty"`
}

// LanguageName returns the English name of the input's language, for a prompt.
// It is empty if the dataset states no language.
func (in Input) LanguageName() string { return languages.Name(in.Language) }

// BadInputf returns the error for data or settings that a component finds
// unusable while it works on an item. Any other error fails that one item, but
// this one stops the run with exit status 2. It should say where, what, and what to do.
func BadInputf(format string, args ...any) error { return fault.Inputf(format, args...) }

// An Item is one row of a split.
type Item struct {
	Input Input
	Gold  answers.Gold

	// Group names the document that the item shares with others, if the file
	// says. Cross-validation keeps a group in one fold.
	Group string

	// Slices are the columns that the dataset's key "slices" names. Scores are reported by them, and methods don't see them.
	Slices Fields `json:"-"`
}

// A Split is the items of one file, in order, with distinct ids. Rows without
// ids are numbered from 0.
type Split struct {
	Items    []Item
	Labels   []string // the fixed label set, if the items have labels
	HasGold  bool     // false for a test file whose answers are withheld
	Warnings []string // each names its file

	// GoldHint may end a message about a split without gold. It says where the gold was looked for.
	GoldHint string

	// LabelsInferred is set when Labels is what the file's rows happen to hold,
	// since neither the format nor the config lists them.
	LabelsInferred bool

	// LabelAliases maps other spellings to members of Labels. Label applies it.
	LabelAliases map[string]string

	// EvidenceForm is the form in which the evidence of a verdict is scored and submitted.
	EvidenceForm EvidenceForm
	sources      map[string]string // the URLs of the items' own documents, by id

	// ScoreOnly is set when the files hold gold but not the inputs, as qrels
	// do, and says what is missing. No method should run on such a split.
	ScoreOnly string

	// SliceFault says why scores can't be reported by the dataset's slices, if the file lacks one.
	SliceFault error

	// These three serve to pair a prediction file's rows with the items. A format may leave them unset.
	Numbered    bool                        // the ids are only row numbers
	IDsWithheld bool                        // the predictions' ids say nothing, since the file lacks them
	FileColumns func() (FileColumns, error) // reads the whole file, once
}

// IDs returns the ids of the items, in order.
func (s *Split) IDs() []string {
	ids := make([]string, len(s.Items))
	for i, item := range s.Items {
		ids[i] = item.Input.ID
	}
	return ids
}

func (s *Split) warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// A Document is a text that can be retrieved or shown as evidence.
type Document struct {
	ID   string `json:"id"`
	Text string `json:"text"`

	// Fields are the columns that the dataset's key "document_fields" names, if the document has columns.
	Fields Fields `json:"fields,omitempty"`
}

// A Corpus is a set of documents with distinct ids. It may be too large to
// hold in memory, so it is read anew on each pass.
type Corpus struct {
	Key       stages.Key // equal keys mean equal documents
	Name      string     // for messages
	Size      int64      // roughly the bytes of its text
	Documents iter.Seq2[Document, error]
	HasFields bool // its documents have Fields

	// Whole is set when the corpus is one item's pool, such as a rumor's
	// timeline. It is the union of the split's pools.
	Whole *Corpus

	// Parents may be set when the documents are sentences or passages. It has the whole documents, with their titles.
	Parents *Corpus

	// OfItem is set when the corpus was made for one item, such as from its own documents. A pool with a Whole need not set it.
	OfItem bool

	idStyle    records.IDStyle   // of the ids that were read when it was opened
	originalOf map[string]string // by the id of each copy that was taken out, if duplicates count as one
}

// NewCorpus returns a corpus of documents in memory, keyed by their content.
func NewCorpus(name string, documents []Document) *Corpus {
	c := &Corpus{Key: stages.NewKey("corpus", documents), Name: name}
	for _, d := range documents {
		c.Size += int64(len(d.Text))
		c.HasFields = c.HasFields || d.Fields != nil
	}
	c.Documents = func(yield func(Document, error) bool) {
		for _, d := range documents {
			if !yield(d, nil) {
				return
			}
		}
	}
	return c
}
