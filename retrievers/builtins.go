package retrievers

// Builtins returns the retrieval methods that come with claimgrid.
func Builtins() []Definition {
	return append(lexicalMethods(),
		denseDefinition(), crossEncoderDefinition(),
		rerankDefinition(), fuseDefinition(), runFileDefinition(),
		listwiseDefinition(), pointwiseDefinition(), pickDefinition(),
		randomDefinition(),
	)
}
