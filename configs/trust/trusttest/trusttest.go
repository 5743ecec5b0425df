// Package trusttest keeps the tests of a package that imports it away from the grants
// of the user who runs them. A test that wants grants kept sets
// trust.FolderVariable to a folder of its own.
package trusttest

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/claimgrid/claimgrid/configs/trust"
)

func init() {
	// A copy of the test program that stands in for claimgrid takes what its test has set.
	standsIn := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "claimgrid"
	if !standsIn || os.Getenv(trust.FolderVariable) == "" {
		_ = os.Setenv(trust.FolderVariable, filepath.Join(os.DevNull, "grants")) // nothing can be stored there
	}
}
