//go:build unix

package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
)

func TestEveryRequirementIsPinnedByHash(t *testing.T) {
	lock, err := program.ReadFile("requirements.txt")
	if err != nil {
		t.Fatal(err)
	}
	pinned := regexp.MustCompile(`^[\w.-]+==[\w.]+ (; [^:/]+ )?( +--hash=sha256:[0-9a-f]{64} ?)+\n$`)
	for line := range strings.Lines(strings.ReplaceAll(string(lock), "\\\n", "")) {
		if !pinned.MatchString(line) {
			t.Errorf("not a version with hashes: %.100s", line)
		}
	}
}

func TestAFailedStartEndsTheRunAndIsNotRepeated(t *testing.T) {
	const brokenPython = `[ "$1" = venv ] || exit 0
for env; do :; done
mkdir -p "$env/bin"
printf '#!/bin/sh\necho Traceback >&2; echo "ImportError: no torch" >&2; exit 1' >"$env/bin/python"
chmod +x "$env/bin/python"`
	for mention, script := range map[string]string{
		"no route to the index":                                 "echo no route to the index >&2; exit 1",
		"exit status 1; its last output: ImportError: no torch": brokenPython,
	} {
		dir := t.TempDir()
		t.Setenv("HOME", dir)
		t.Setenv("XDG_CACHE_HOME", dir)
		t.Setenv("PATH", dir+":/bin:/usr/bin")
		if err := os.WriteFile(filepath.Join(dir, "uv"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		notices := 0
		w := New(func(string) { notices++ })
		for range 2 {
			err := w.Do(t.Context(), "", nil, nil)
			if _, folder, ok := strings.Cut(fmt.Sprint(err), "afresh, delete "); ok != (script == brokenPython) {
				t.Errorf("got %v", err)
			} else if _, missing := os.Stat(filepath.Join(folder, "env")); ok && missing != nil {
				t.Errorf("%s does not hold the environment", folder)
			}
			if !fault.EndsRun(err) || !strings.Contains(err.Error(), mention) || notices != 1 {
				t.Errorf("got %v after %d notices, want one notice and an error with %q", err, notices, mention)
			}
		}
		_ = w.Close()
	}
}
