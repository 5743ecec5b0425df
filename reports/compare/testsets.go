package compare

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/catalog"
)

// NotOnTest ends every refusal to select on a test set.
const NotOnTest = "a system that is chosen on a test set has no honest score on it. Run the grid on dev, and select there"

// A role is what a name says that a split is for.
type role int

const (
	unnamed role = iota
	forDevelopment
	forTesting
)

// roleOf takes a name with both "dev" and "test" for development, since shared tasks mean their dev-test splits for tuning.
func roleOf(name string) role {
	found := unnamed
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "dev", "devtest", "development", "val", "valid", "validation", "train", "training":
			return forDevelopment
		case "test", "tests", "testset", "testing":
			found = forTesting
		}
	}
	return found
}

// IsTestName reports whether a split's name is that of a test set.
func IsTestName(split string) bool { return roleOf(split) == forTesting }

// isTestPath goes by a file's name or, if that says nothing, by its folder's.
func isTestPath(file string) bool {
	file = filepath.ToSlash(file)
	if own := roleOf(path.Base(file)); own != unnamed {
		return own == forTesting
	}
	return roleOf(path.Base(path.Dir(file))) == forTesting
}

// TestFile returns a reason to take a file for a test set, or "". A published
// file is known by its checksum, whatever it is called here.
func TestFile(name, checksum string) string {
	for _, set := range catalog.Sets() {
		i := slices.IndexFunc(set.Files, func(f catalog.File) bool { return f.SHA256 == checksum && checksum != "" })
		if i >= 0 {
			if isTestPath(set.Files[i].Path) {
				return fmt.Sprintf("%s is the test file %s of %s", name, set.Files[i].Path, set.Name)
			}
			return ""
		}
	}
	if isTestPath(name) {
		return fmt.Sprintf("the name of %s says that it is a test file (rename it if it is none)", name)
	}
	return ""
}

// TestItems returns a reason to take items for those of a test split, or "".
// Real splits share a few texts, so it takes more than half of them.
func TestItems(inputs []string, test *datasets.Split) string {
	known := map[string]bool{}
	for _, item := range test.Items {
		known[strings.TrimSpace(item.Input.Text)] = true
	}
	shared := 0
	for _, input := range inputs {
		text := strings.TrimSpace(input)
		if text != "" && known[text] {
			shared++
		}
	}
	if 2*shared <= len(inputs) {
		return ""
	}
	return fmt.Sprintf("%d of its %d items are in the test split", shared, len(inputs))
}
