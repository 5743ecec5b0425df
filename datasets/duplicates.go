package datasets

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// A dataset may count duplicates as one document. The first of them in the corpus is the original, and stands for
// its copies everywhere: the corpus loses the copies, and judgments and rankings that name one name the original.

// DuplicatesKey returns the key with which a dataset of any format counts duplicates as one document.
func DuplicatesKey() settings.Key {
	return settings.Key{
		Name: "merge_duplicates", Kind: settings.Bool,
		Help: "count documents whose texts differ only in case, spacing and quotation marks as one, " +
			"which is relevant if any of them is; the scores are then not the official ones",
	}
}

// MergesDuplicates reports whether the settings of a split count duplicates as one document.
func MergesDuplicates(spec *settings.Spec) bool { return spec.Bool(DuplicatesKey().Name) }

// Originals holds the id of the first document with each text. It keeps only hashes of the texts.
type Originals map[[16]byte]string

// Add notes the next document of a corpus. If that is a copy, it returns the id of its original.
// A document without a letter or a digit is no copy, since nothing shows what it is about.
func (o Originals) Add(d Document) (original string, isCopy bool) {
	if !strings.ContainsFunc(d.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return "", false
	}
	sum := sha256.Sum256([]byte(wording.Loosen(strings.Map(dropQuotationMark, d.Text))))
	text := [16]byte(sum[:])
	original, isCopy = o[text]
	if !isCopy {
		o[text] = strings.Clone(d.ID) // the id may share its memory with the text
	}
	return original, isCopy
}

func dropQuotationMark(r rune) rune {
	if r == '`' || r == '´' || unicode.Is(unicode.Quotation_Mark, r) {
		return -1
	}
	return r
}

// mergeDuplicates takes the copies out of the items' corpora, and gives their judgments to their originals.
func (s *Split) mergeDuplicates(name string) error {
	merged := map[*Corpus]*Corpus{}
	for i := range s.Items {
		item := &s.Items[i]
		corpus := item.Input.Corpus
		if len(item.Gold.EvidenceGroups)+len(item.Gold.Documents) > 0 {
			return fault.Inputf(`key "merge_duplicates": the gold of %s is sets of sentences, which can't be merged: remove the key`, name)
		}
		if corpus == nil {
			continue
		}
		if merged[corpus] == nil {
			var err error
			merged[corpus], err = corpus.withoutCopies()
			if err != nil {
				return err
			}
		}
		item.Input.Corpus = merged[corpus]
		item.Gold.Relevance = merged[corpus].mergeGrades(item.Gold.Relevance)
	}
	if len(merged) == 0 {
		return fault.Inputf(`key "merge_duplicates": %s has no corpus to find duplicates in: name it with the key "corpus"`, name)
	}
	return nil
}

// withoutCopies reads the whole corpus. One that has no copies is returned as it is, and so keeps its indexes.
func (c *Corpus) withoutCopies() (*Corpus, error) {
	originals, originalOf := Originals{}, map[string]string{}
	for d, err := range c.Documents {
		if err != nil {
			return nil, err
		}
		if original, isCopy := originals.Add(d); isCopy {
			originalOf[strings.Clone(d.ID)] = original
		}
	}
	if len(originalOf) == 0 {
		return c, nil
	}
	merged := *c
	merged.Key, merged.originalOf = stages.NewKey("corpus without copies", c.Key, originalOf), originalOf
	merged.Documents = func(yield func(Document, error) bool) {
		for d, err := range c.Documents {
			if originalOf[d.ID] == "" && !yield(d, err) {
				return
			}
		}
	}
	return &merged, nil
}

// mergeGrades gives each original the highest grade that it or a copy has.
func (c *Corpus) mergeGrades(grades map[string]int) map[string]int {
	if c.originalOf == nil || grades == nil {
		return grades
	}
	merged := make(map[string]int, len(grades))
	for id, grade := range grades {
		id = cmp.Or(c.originalOf[id], id)
		if other, judged := merged[id]; !judged || grade > other {
			merged[id] = grade
		}
	}
	return merged
}

// MergeCopies returns a ranking as the corpus counts its documents. Where duplicates count as one, they take
// one rank, with the id of the original and the best of their scores. The corpus may be nil.
func (c *Corpus) MergeCopies(ranking []answers.Hit) []answers.Hit {
	isCopy := func(hit answers.Hit) bool { return c.originalOf[hit.ID] != "" }
	if c == nil || c.originalOf == nil || !slices.ContainsFunc(ranking, isCopy) {
		return ranking
	}
	merged, seen := make([]answers.Hit, 0, len(ranking)), make(map[string]bool, len(ranking))
	for _, hit := range slices.SortedFunc(slices.Values(ranking), answers.Compare) {
		hit.ID = cmp.Or(c.originalOf[hit.ID], hit.ID)
		if !seen[hit.ID] {
			seen[hit.ID], merged = true, append(merged, hit)
		}
	}
	slices.SortFunc(merged, answers.Compare) // another id may take another place in a tie
	return merged
}
