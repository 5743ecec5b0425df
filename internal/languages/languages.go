// Package languages names languages and tells writing systems apart.
package languages

import (
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// Name returns the English name of a language code, for a prompt. What is no
// known code, such as a name, is returned as it is.
func Name(code string) string {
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

// IsUnknownCode reports whether code is as short as a language code, and has no name.
func IsUnknownCode(code string) bool {
	return code != "" && len(code) <= 3 && Name(code) == code
}
