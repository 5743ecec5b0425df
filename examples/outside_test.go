package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Within this module an example could import an internal package, which a user's copy cannot.
func TestExamplesRunInAModuleOfTheirOwn(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := filepath.Abs("..")
	must(err)
	dir := t.TempDir()
	must(os.CopyFS(dir, os.DirFS(".")))
	goCommand := func(args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
		}
		return string(out)
	}

	// The module starts with our requirements, so it needs nothing that has not been downloaded.
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		must(err)
		must(os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	const ours = "github.com/claimgrid/claimgrid"
	goCommand("mod", "edit", "-module=example.org/mine", "-require="+ours+"@v0.0.0", "-replace="+ours+"="+root)
	out := goCommand("test", "-vet=off", "-v", "-run=^Example", "./...") // it also compiles the programs in the folders below

	sources, err := filepath.Glob("*_test.go")
	must(err)
	examples := 0
	for _, source := range sources {
		text, err := os.ReadFile(source)
		must(err)
		matches := regexp.MustCompile(`(?m)^func (Example\w*)\(`).FindAllSubmatch(text, -1)
		if len(matches) > 0 {
			alone := filepath.Join(dir, "alone", strings.TrimSuffix(source, "_test.go"))
			must(os.MkdirAll(alone, 0o755))
			for _, name := range []string{source, companionOf(source)} {
				must(os.Link(filepath.Join(dir, name), filepath.Join(alone, name)))
			}
		}
		for _, match := range matches {
			examples++
			if name := string(match[1]); !strings.Contains(out, "--- PASS: "+name+" ") {
				t.Errorf("%s did not run: does it state its output?\n%s", name, out)
			}
		}
	}
	if examples == 0 {
		t.Error("no example was found")
	}
	goCommand("list", "-export", "-test", "./alone/...") // it compiles each copy, and spares the linking
}

// companionOf returns the one file that the manual says to copy along with an example.
func companionOf(source string) string {
	if source == "method_test.go" {
		return "retriever_test.go"
	}
	return "shared_test.go"
}
