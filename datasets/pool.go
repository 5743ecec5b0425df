package datasets

// NewPool is NewCorpus for documents that only one item searches.
func NewPool(name string, documents []Document) *Corpus {
	pool := NewCorpus(name, documents)
	pool.OfItem = true
	return pool
}

// IsPool reports whether the corpus is one item's own, so that no other searches it.
func (c *Corpus) IsPool() bool { return c.OfItem || c.Whole != nil }
