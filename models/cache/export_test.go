package cache

import (
	"io"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// endless reads as one byte, over and over.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAnEndlessImportIsRefused(t *testing.T) {
	for filler, want := range map[endless]string{'\n': "more than 1 MiB", 'x': "line 2 is longer than 64 MiB"} {
		head := strings.NewReader(`{"format":"claimgrid-replies","version":1}` + "\n")
		if err := readExport(io.MultiReader(head, filler), 1<<20, nil); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
