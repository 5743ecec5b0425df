// Package realdata finds the benchmark files that some tests read. They cannot
// be shipped, so a test that needs one is skipped when it is not at hand.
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

// Reference returns the content of a file of the reference tools' outputs,
// which are kept in a folder named reference beside the data.
func Reference(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, "../reference/"+name))
	if os.IsNotExist(err) {
		t.Skipf("needs reference/%s beside the CLAIMGRID_DATA folder", name)
	} else if err != nil {
		t.Fatal(err)
	}
	return data
}
