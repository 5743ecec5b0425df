// Package portabletest checks that a package's arithmetic gives the same bits on every processor.
package portabletest

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Check fails if the package under test has a fused multiply-add. It reads the code for arm64, where Go fuses all it may.
func Check(t *testing.T) {
	t.Helper()
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".")
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	assembly, err := build.CombinedOutput()
	if err != nil || !strings.Contains(string(assembly), "FMULD") {
		t.Fatalf("no assembly: %v\n%.500s", err, assembly)
	}
	for _, line := range regexp.MustCompile(`.*\sFN?M(ADD|SUB)D\s.*`).FindAll(assembly, -1) {
		t.Errorf("fused: %s", line)
	}
}
