package prompting

import (
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// LanguageName returns the English name of a language code, for a prompt.
// What is no code, such as a name, is returned as it is.
func LanguageName(code string) string {
	if code == "msa" { // the code of Malay, which CheckThat! 2025 uses for Indonesian posts
		return "Indonesian or Malay"
	}
	if tag, err := language.Parse(code); err == nil {
		if name := display.English.Languages().Name(tag); name != "" {
			return name
		}
	}
	return code
}
