// Package languages names languages and tells writing systems apart.
package languages

import (
	"slices"
	"strings"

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

// Same reports whether two codes or names, such as "de", "deu" and "german", stand for one language.
// A code that Name gives as "Indonesian or Malay" stands for each of the two.
func Same(a, b string) bool {
	others := strings.Split(strings.ToLower(Name(b)), " or ")
	return slices.ContainsFunc(strings.Split(strings.ToLower(Name(a)), " or "), func(name string) bool {
		return slices.Contains(others, name)
	})
}

// IsUnknownCode reports whether code is as short as a language code, and has no name.
func IsUnknownCode(code string) bool {
	return code != "" && len(code) <= 3 && Name(code) == code
}
