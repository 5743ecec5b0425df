package stages

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAReproducibleStageNeedsNoWritableCache(t *testing.T) {
	g := NewGraph(t.Context(), t.TempDir())
	var built []string
	build := func(_ context.Context, dir string) error {
		built = append(built, dir)
		if len(built) == 1 { // as fill fails in a read-only cache, which the superuser cannot make
			return cacheError(fs.ErrPermission)
		}
		return os.WriteFile(filepath.Join(dir, "value"), []byte("kept"), 0o666)
	}
	open := func(dir string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, "value")) }
	for range 2 {
		if value, err := Reproducible(t.Context(), g, NewKey("index"), build, open); string(value) != "kept" || err != nil {
			t.Fatalf("got %q, %v", value, err)
		}
	}
	if err := g.Close(); err != nil || len(built) != 2 {
		t.Fatalf("built in %q: %v", built, err)
	}
	if _, err := os.Stat(built[1]); err == nil {
		t.Errorf("%s is left behind", built[1])
	}
}
