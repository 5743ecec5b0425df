package catalog

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
)

const content = "hello\n"

// A host is a loopback server with one good file and many ways of failing.
type host struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func newHost(t *testing.T) *host {
	var archive bytes.Buffer
	members := zip.NewWriter(&archive)
	for _, member := range [][2]string{{"../outside", "other\n"}, {"v1/any name", content}} {
		w, _ := members.Create(member[0])
		_, _ = io.WriteString(w, member[1])
	}
	_ = members.Close()
	h := new(host)
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.asked = append(h.asked, r.URL.Path)
		h.mu.Unlock()
		switch r.URL.Path {
		case "/good", "/m/set/dev/a.csv":
			_, _ = io.WriteString(w, content)
		case "/changed", "/page.zip":
			_, _ = io.WriteString(w, "hullo\n")
		case "/good.zip":
			_, _ = w.Write(archive.Bytes())
		case "/cut":
			w.Header().Set("Content-Length", "6")
			_, _ = io.WriteString(w, "hel")
		case "/stalled":
			_, _ = io.WriteString(w, "hel")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case "/endless":
			for chunk := make([]byte, 1<<20); r.Context().Err() == nil; {
				_, _ = w.Write(chunk)
			}
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *host) requests() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.asked)
}

func (h *host) file(paths ...string) File {
	file := File{Path: "dev/a.csv", Bytes: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	for _, path := range paths {
		file.Sources = append(file.Sources, h.URL+path)
	}
	return file
}

func newFetcher(t *testing.T, mirror string) *Fetcher {
	t.Helper()
	f, err := NewFetcher(mirror)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// mustFetch fetches into a new folder, and checks the file and where it came from.
func mustFetch(t *testing.T, f *Fetcher, file File, wantSource string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	source, err := f.Fetch(t.Context(), dir, Set{Name: "set"}, file)
	got, _ := os.ReadFile(filepath.Join(dir, "set", "dev", "a.csv"))
	if err != nil || source != wantSource || string(got) != content {
		t.Fatalf("got %q from %s, %v; want it from %s", got, source, err, wantSource)
	}
	return dir
}

func TestOfficialHomeComesFirstAndOnlyOnce(t *testing.T) {
	h, f := newHost(t), newFetcher(t, "")
	file := h.file("/good", "/good.zip")
	dir := mustFetch(t, f, file, h.URL+"/good")
	if source, err := f.Fetch(t.Context(), dir, Set{Name: "set"}, file); source != "" || err != nil || len(h.requests()) != 1 {
		t.Errorf("again: %q, %v, after the requests %v", source, err, h.requests())
	}
}

func TestEachFailureFallsBackAndKeepsNothing(t *testing.T) {
	h := newHost(t)
	for path, cause := range map[string]string{
		"/gone": "HTTP 404", "/changed": "checksum differs", "/cut": "unexpected EOF", "/page.zip": "not a valid zip",
		"/stalled": "stopped answering", "/endless": "larger than 64 MiB",
	} {
		f, dir := newFetcher(t, ""), t.TempDir()
		if path == "/stalled" {
			f.patience = 50 * time.Millisecond
		}
		_, err := f.Fetch(t.Context(), dir, Set{Name: "set"}, h.file(path))
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), cause) || len(left) > 0 {
			t.Errorf("%s: got %v, leaving %v; want %s", path, err, left, cause)
		}
		if path != "/stalled" && path != "/endless" {
			mustFetch(t, f, h.file(path, "/good"), h.URL+"/good")
		}
	}
}

func TestAHostThatIsDownIsTriedOnce(t *testing.T) {
	down := new(host)
	down.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		down.mu.Lock()
		defer down.mu.Unlock()
		down.asked = append(down.asked, r.URL.Path)
		panic(http.ErrAbortHandler)
	}))
	defer down.Close()
	h, f := newHost(t), newFetcher(t, "")
	file := h.file("/good")
	file.Sources = slices.Insert(file.Sources, 0, down.URL+"/a.csv")
	mustFetch(t, f, file, h.URL+"/good")
	mustFetch(t, f, file, h.URL+"/good")
	if len(down.requests()) != 1 {
		t.Errorf("it was asked for %v", down.requests())
	}
}

func TestMemberOfAnArchive(t *testing.T) {
	h, f := newHost(t), newFetcher(t, "")
	file := h.file("/good.zip")
	mustFetch(t, f, file, h.URL+"/good.zip")
	file.Bytes, file.SHA256, file.GitBlob = 0, "", "ce013625030ba8dba906f756967f9e9ca394464a" // by git hash-object
	mustFetch(t, f, file, h.URL+"/good.zip")
	file.GitBlob = strings.Repeat("0", 40)
	if _, err := f.Fetch(t.Context(), t.TempDir(), Set{}, file); err == nil || len(h.requests()) != 1 {
		t.Errorf("another checksum gave %v, after the requests %v", err, h.requests())
	}
}

func TestTheUsersFileStays(t *testing.T) {
	h, f := newHost(t), newFetcher(t, "")
	set, file := Set{Name: "set"}, h.file("/good")
	dir := mustFetch(t, f, file, h.URL+"/good")
	if err := os.WriteFile(set.Place(dir, file), []byte("edited"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := f.Fetch(t.Context(), dir, set, file)
	if got, _ := os.ReadFile(set.Place(dir, file)); !fault.IsInput(err) || string(got) != "edited" {
		t.Errorf("got %v, and the file has %q", err, got)
	}
}

func TestOnlyTheMirrorIsAsked(t *testing.T) {
	origin, mirror := newHost(t), newHost(t)
	address := strings.TrimPrefix(mirror.URL, "http://")
	mustFetch(t, newFetcher(t, "http://me:secret@"+address+"/m/"), origin.file("/good"), "http://me:xxxxx@"+address+"/m/set/dev/a.csv")
	want := []string{"/m/" + strings.TrimPrefix(origin.URL, "http://") + "/good", "/m/set/dev/a.csv"}
	if !slices.Equal(mirror.requests(), want) || len(origin.requests()) > 0 {
		t.Errorf("the mirror got %v and the origin %v", mirror.requests(), origin.requests())
	}
}

func TestAFileThatIsKeptGzipped(t *testing.T) {
	h, set := newHost(t), Set{Name: "set"}
	file := h.file("/good")
	file.Path += ".gz"
	first, second := t.TempDir(), t.TempDir()
	mirror := httptest.NewServer(http.FileServer(http.Dir(first)))
	defer mirror.Close()
	// The source has the plain file, and the mirror has what the first fetch saved.
	for _, c := range [][2]string{{first, ""}, {second, mirror.URL}} {
		if _, err := newFetcher(t, c[1]).Fetch(t.Context(), c[0], set, file); err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(set.Place(c[0], file))
		r, err := gzip.NewReader(bytes.NewReader(saved))
		if err != nil {
			t.Fatal(err)
		}
		state, _ := set.State(c[0], file)
		if got, _ := io.ReadAll(r); string(got) != content || state != Present {
			t.Errorf("the file is %s, and unpacks to %q", state, got)
		}
		if file.matches(saved[:len(saved)-1]) {
			t.Error("a file that is cut short passes for whole")
		}
	}
}
