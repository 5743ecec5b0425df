package datasets

import "github.com/claimgrid/claimgrid/settings"

// CorpusFileKeys returns the keys that say how OpenCorpus reads a file.
func CorpusFileKeys() []settings.Key {
	return []settings.Key{
		{Name: "corpus_columns", Kind: settings.Table, Help: "that file's column for id, and its column or list of columns for text"},
		{Name: "join_columns", Kind: settings.Bool, Help: "search all the columns of that file, even if one is plainly the text"},
		{Name: "encoding", Kind: settings.Text, Help: "the encoding of that file, such as windows-1250, if it is not UTF-8"},
	}
}

// OpenCorpus opens a file of documents as a dataset's key "corpus" does, and
// returns warnings too. It is read by the CorpusFileKeys that are set in how.
func OpenCorpus(file settings.Source, how *settings.Spec) (*Corpus, []string, error) {
	table := map[string]any{"corpus": file}
	for key, value := range how.All() {
		if _, applies := settings.Find(CorpusFileKeys(), key.Name); applies {
			table[key.Name] = value
		}
	}
	spec, err := settings.Decode("corpus", layoutKeys(corpusKeys(true)...), table, nil)
	if err != nil {
		return nil, nil, err
	}
	return openCorpus(spec)
}
