package cli_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/realdata"
)

// TestFetchScript runs fetch against a loopback mirror that has only wrong files.
func TestFetchScript(t *testing.T) {
	var requests atomic.Int64
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte("a sign-in page"))
	}))
	t.Cleanup(mirror.Close)
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/data-fetch.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("MIRROR", mirror.URL)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status,
			"asked": func(ts *testscript.TestScript, not bool, _ []string) {
				if n := requests.Swap(0); (n == 0) != not {
					ts.Fatalf("the mirror got %d requests", n)
				}
			},
		},
	})
}

func TestFetchRealFiles(t *testing.T) {
	mirror := httptest.NewServer(http.FileServer(http.Dir(realdata.Path(t, ""))))
	defer mirror.Close()
	dir := t.TempDir()
	fetch := func(status int, want string) {
		t.Helper()
		var out bytes.Buffer
		got := cli.Main(t.Context(), []string{"data", "fetch", "check-covid", "--yes", "--data", dir, "--mirror", mirror.URL}, nil, &out, &out)
		if got != status || !strings.Contains(out.String(), want) {
			t.Errorf("exit status %d, want %d and %q:\n%s", got, status, want, &out)
		}
	}
	fetch(0, "11 fetched, 0 there already")
	fetch(0, "0 fetched, 11 there already")
	if err := os.WriteFile(filepath.Join(dir, "check-covid", "corpus.json"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	fetch(2, "corpus.json is not the catalog's file")
}
