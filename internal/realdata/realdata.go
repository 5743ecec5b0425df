// Package realdata finds the benchmark files that some tests read, and holds the figures expected on them.
// The files cannot be shipped, so a test that needs one is skipped when it is not at hand.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file under the folder that CLAIMGRID_DATA names.
func Path(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("CLAIMGRID_DATA")
	if root == "" {
		t.Skip("needs the real data: set CLAIMGRID_DATA to its folder")
	}
	return filepath.Join(root, filepath.FromSlash(name))
}
