//go:build unix

package files

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/settings"
)

func TestStoredChecksums(t *testing.T) {
	path, stagesDir, later := filepath.Join(t.TempDir(), "corpus"), t.TempDir(), time.Now().Add(time.Hour)
	file, err := os.Create(path)
	if err = errors.Join(err, file.Truncate(minRememberedBytes)); err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	// check returns the files that hold checksums.
	check := func(what string, now time.Time, wantRecords int) []string {
		t.Helper()
		got, err := storedSource(path, stagesDir, now)
		want, _ := settings.FileSource(path)
		records, _ := filepath.Glob(filepath.Join(stagesDir, "checksum-*", "*"))
		if err != nil || got != want || len(records) != wantRecords {
			t.Fatalf("%s: got %v, %v and the records %v; want %v and %d", what, got, err, records, want, wantRecords)
		}
		return records
	}
	first := stamp.Of(path)
	check("just written", time.Unix(0, first.Changed).Add(settling/2), 0)
	record := check("settled", later, 1)[0]

	written, _ := os.Stat(record)
	check("again", later, 1)
	if now, _ := os.Stat(record); !os.SameFile(written, now) {
		t.Error("the stored checksum was not used")
	}

	content, _ := os.ReadFile(record)
	content[0] ^= 1
	if err := os.WriteFile(record, content, 0o666); err != nil {
		t.Fatal(err)
	}
	check("with a damaged record", later, 1)

	for now := first; now == first; now = stamp.Of(path) { // until the file system's clock ticks
		_, err := file.WriteAt([]byte("x"), minRememberedBytes/2)
		if err = errors.Join(err, os.Chtimes(path, time.Time{}, time.Unix(0, first.Modified))); err != nil {
			t.Fatal(err)
		}
	}
	check("edited, with the same size and date", later, 2)
}
