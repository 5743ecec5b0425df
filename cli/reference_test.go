package cli_test

import (
	"os"
	"strings"
	"testing"
)

func TestReferencePageIsCurrent(t *testing.T) {
	const page = "../docs/reference.md"
	want, _ := (&project{T: t}).claimgrid(0, "reference")
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(page); string(got) != want {
		t.Error("docs/reference.md is out of date: go test ./cli -run Reference -update")
	}
}

func TestAShortNameListsTheKeysThatItTakes(t *testing.T) {
	entries, _ := (&project{T: t}).claimgrid(0, "reference", "fixed-icl")
	for key, want := range map[string]bool{"model": true, "k": true, "duplicate_overlap": true, "epsilon": false, "prompting": false} {
		if listed := strings.Contains(entries, "\n| `"+key+"` |"); listed != want {
			t.Errorf("%s is listed: %t, want %t", key, listed, want)
		}
	}
}
