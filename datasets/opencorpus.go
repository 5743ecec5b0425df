package datasets

import (
	"slices"

	"github.com/claimgrid/claimgrid/settings"
)

// OpenCorpus opens a file of documents as a dataset's key "corpus" does, and
// returns warnings too. Columns is like "corpus_columns", and may be nil. No encoding can be named.
func OpenCorpus(file settings.Source, columns map[string]any) (*Corpus, []string, error) {
	table := map[string]any{"corpus": file}
	if columns != nil {
		table["corpus_columns"] = columns
	}
	keys := slices.DeleteFunc(layoutKeys(corpusKeys(true)...), func(key settings.Key) bool { return key.Name == EncodingKey().Name })
	spec, err := settings.Decode("corpus", keys, table, nil)
	if err != nil {
		return nil, nil, err
	}
	return openCorpus(spec)
}
