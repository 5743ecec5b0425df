//go:build unix

package cli_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnotherExecutableComputesAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	own, err := exec.LookPath("claimgrid")
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), filepath.Base(own))
	run := func(program string, flags ...string) string {
		t.Helper()
		output, err := exec.CommandContext(t.Context(), program, p.runArgs("out", flags...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}
	install := func(added string) {
		t.Helper()
		// The shell writes it, since a child that another test forks would hold a file of this process open, and busy.
		if err := exec.CommandContext(t.Context(), "sh", "-c", `{ cat "$0"; printf "$2"; } > "$1"; chmod +x "$1"`, own, program, added).Run(); err != nil {
			t.Fatal(err)
		}
	}

	run(own)
	install("")
	contains(t, run(program), "cells are unchanged", "0 calls made")
	install("x")
	contains(t, run(program), "computed again: the claimgrid executable is another", "0 calls made")
	contains(t, run(program), "cells are unchanged")
	if output := run(program, "--recompute"); strings.Contains(output, "unchanged") {
		t.Errorf("with --recompute:\n%s", output)
	}
}
