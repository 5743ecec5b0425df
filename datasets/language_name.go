package datasets

import "github.com/claimgrid/claimgrid/internal/languages"

// LanguageName returns the English name of the input's language, for a prompt.
// It is empty if the dataset states no language.
func (in Input) LanguageName() string { return languages.Name(in.Language) }
