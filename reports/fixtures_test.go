package reports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/results"
)

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// draw returns what Draw prints.
func draw(t *testing.T, dir string, summary *results.Summary, choices map[string]any) (printed string, warnings []string) {
	t.Helper()
	var out strings.Builder
	warnings, err := Draw(&out, dir, summary, Options{Choices: choices})
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), warnings
}

func reportOf(t *testing.T, summary *results.Summary, choices map[string]any) *report {
	t.Helper()
	r, err := newReport(summary, Options{Choices: choices})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// markdown returns the tables that need no items, by their names.
func markdown(t *testing.T, summary *results.Summary, choices map[string]any) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, f := range reportOf(t, summary, choices).summaryTables() {
		var out strings.Builder
		if err := f.write(&out); err != nil {
			t.Fatal(err)
		}
		texts[strings.TrimSuffix(filepath.Base(f.path), ".md")] = out.String()
	}
	return texts
}

func write(t testing.TB, dir string, summary *results.Summary) []string {
	t.Helper()
	paths, err := Options{}.Write(dir, summary)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
