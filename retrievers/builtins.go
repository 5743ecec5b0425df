package retrievers

// Builtins returns the retrieval methods that come with claimgrid.
func Builtins() []Definition {
	return lexicalMethods()
}
