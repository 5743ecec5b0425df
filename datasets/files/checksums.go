package files

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

const (
	// minRememberedBytes is the size from which a file's checksum is stored. A smaller file is read in a few milliseconds.
	minRememberedBytes = 16 << 20

	// settling is how long a file must have been left alone before its checksum is stored. A file
	// system's clock may tick that slowly, and a second edit within a tick would leave the same stamp.
	settling = 2 * time.Second
)

// storedSource is settings.FileSource, but reads a large file only if the folder of stages has no checksum for its stamp.
func storedSource(path, stagesDir string, now time.Time) (settings.Source, error) {
	before := stamp.Fresh(path)
	if stagesDir == "" || before.Changed == 0 || before.Size < minRememberedBytes {
		return settings.FileSource(path)
	}
	key := stages.NewKey("checksum", paths.Real(path), before)
	record := filepath.Join(stagesDir, string(key), "sha256")
	line := func(sum string) string { return sum + " " + digest.Of(key, sum) + "\n" } // damage shows in its second word
	stored, _ := os.ReadFile(record)
	if sum, _, _ := strings.Cut(string(stored), " "); string(stored) == line(sum) {
		return settings.Source{Name: path, Path: path, SHA256: sum, Stamp: before}, nil
	}
	source, err := settings.FileSource(path)
	if err == nil && stamp.Fresh(path) == before && now.Sub(time.Unix(0, before.Changed)) > settling {
		_ = atomicfile.WriteFile(record, []byte(line(source.SHA256))) // without it, the next run reads the file again
	}
	return source, err
}
