package pairs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/results"
)

// A study is a folder with a config and its files.
type study struct {
	*testing.T
	dir      string
	registry *components.Registry
}

func newStudy(t *testing.T, files map[string]string) *study {
	s := &study{t, t.TempDir(), components.Builtins()}
	for name, text := range files {
		s.write(name, text)
	}
	return s
}

func (s *study) write(name, text string) {
	s.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

// run runs the config, which must end with a status, and returns all that it wrote.
func (s *study) run(want int, flags ...string) string {
	s.Helper()
	args := []string{"run", filepath.Join(s.dir, "grid.toml"), "--data", s.dir, "--cache", filepath.Join(s.dir, "cache"), "--out", filepath.Join(s.dir, "out")}
	var stdout, stderr strings.Builder
	if status := cli.Main(s.Context(), append(args, flags...), s.registry, &stdout, &stderr); status != want {
		s.Fatalf("exit status %d, want %d\n%s%s", status, want, &stdout, &stderr)
	}
	return stdout.String() + stderr.String()
}

func (s *study) cell(system string) results.Cell {
	s.Helper()
	summary, err := results.ReadSummary(filepath.Join(s.dir, "out"))
	if err != nil {
		s.Fatal(err)
	}
	for _, cell := range summary.Cells {
		if cell.System == system {
			return cell
		}
	}
	s.Fatalf("no cell of %q", system)
	return results.Cell{}
}
