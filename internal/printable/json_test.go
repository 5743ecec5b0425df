package printable

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestJSONEscapesACharacterThatWritesCutInTwo(t *testing.T) {
	var out strings.Builder
	if _, err := io.Copy(JSON(&out), iotest.OneByteReader(strings.NewReader("[\n\t\"é\u202e\u0085😀\"]\n"))); err != nil {
		t.Fatal(err)
	}
	if want := "[\n\t" + `"é\u202e\u0085😀"]` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
