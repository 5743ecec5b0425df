package slug

import (
	"strings"
	"testing"
)

func TestMake(t *testing.T) {
	for text, want := range map[string]string{
		"claims/deu dev FICL b 0.75": "claims-deu-dev-ficl-b-0.75",
		"../../Gómez.txt":            "gomez-txt",
		"ทดสอบ":                      "none",
		strings.Repeat("abc ", 30):   strings.Repeat("abc-", 19) + "abc",
	} {
		if got := Make(text, "none"); got != want {
			t.Errorf("Make(%q) = %q, want %q", text, got, want)
		}
	}
}
