package cli_test

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
)

func TestAResumedCellIsNotSaidToBeDisplaced(t *testing.T) {
	args := serving(t, "verify", askingSystem)
	args = append([]string{"run", "--out", filepath.Join(t.TempDir(), "out")}, args[1:len(args)-2]...) // without --addr
	cli.Main(t.Context(), append(args, "--offline"), nil, io.Discard, io.Discard)
	var stderr bytes.Buffer
	status := cli.Main(t.Context(), args, nil, io.Discard, &stderr)
	if status != 0 || !strings.Contains(stderr.String(), "This is run 2") || strings.Contains(stderr.String(), "no longer") {
		t.Errorf("status %d and %q", status, &stderr)
	}
}
