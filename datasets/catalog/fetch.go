package catalog

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
)

const (
	// largest bounds a download, and all that is unpacked from one, in bytes. It
	// is some eight times the largest file in the catalog.
	largest = 64 << 20

	// patience is how long a server may send nothing.
	patience = 30 * time.Second
)

var (
	errSilent   = errors.New("the server stopped answering")
	errChecksum = errors.New("it is not the catalog's file: the checksum differs")
	errTooLarge = fmt.Errorf("it is larger than %d MiB", largest>>20)
)

// A Fetcher downloads files, one at a time.
type Fetcher struct {
	mirror   *url.URL
	patience time.Duration
	down     map[string]error  // hosts that could not be reached, and are not tried again
	archives map[string][]byte // by URL, since one holds several files
}

// NewFetcher returns a fetcher that asks the catalog's sources or, if mirror is
// not empty, that URL alone. A mirror has each file either as MIRROR/HOST/PATH
// of a source, as a caching proxy does, or as MIRROR/SET/FILE, as a data folder does.
func NewFetcher(mirror string) (*Fetcher, error) {
	f := &Fetcher{patience: patience, down: map[string]error{}, archives: map[string][]byte{}}
	if mirror == "" {
		return f, nil
	}
	parsed, err := url.Parse(mirror)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fault.Inputf("a mirror is a URL that starts with http:// or https://")
	}
	f.mirror = parsed
	return f, nil
}

// Fetch puts a file of a set in its place under dir, from the first source that
// has it with the right checksum, and returns that source. It returns "" if the
// file is there already, and refuses if anything else is.
func (f *Fetcher) Fetch(ctx context.Context, dir string, set Set, file File) (source string, err error) {
	place := set.Place(dir, file)
	switch state, err := set.State(dir, file); {
	case err != nil || state == Present:
		return "", err
	case state == Differs:
		return "", fault.Inputf("%s is not the catalog's file, and is left as it is: move it away to fetch that one", place)
	}
	sources, err := f.sources(set, file)
	if err != nil {
		return "", err
	}
	var failures strings.Builder
	for _, source := range sources {
		content, err := f.content(ctx, source, file)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if err != nil {
			fmt.Fprintf(&failures, "\n  %s: %v", source.Redacted(), err)
			continue
		}
		return source.Redacted(), fault.Fatal(atomicfile.WriteFile(place, file.packed(content)))
	}
	return "", fmt.Errorf("%s was not fetched:%s", place, &failures)
}

func (f *Fetcher) sources(set Set, file File) ([]*url.URL, error) {
	var sources []*url.URL
	for _, text := range file.Sources {
		source, err := url.Parse(text)
		if err != nil {
			return nil, err
		}
		if f.mirror != nil {
			source = f.mirror.JoinPath(source.Host, source.Path)
		}
		sources = append(sources, source)
	}
	if f.mirror != nil {
		sources = append(sources, f.mirror.JoinPath(set.Name, file.Path))
	}
	return sources, nil
}

// content returns the file's own bytes, checked.
func (f *Fetcher) content(ctx context.Context, source *url.URL, file File) ([]byte, error) {
	if archive, ok := f.archives[source.String()]; ok {
		return unpack(archive, file)
	}
	content, err := f.download(ctx, source)
	switch {
	case err != nil:
		return nil, err
	case isArchive(source.Path):
		f.archives[source.String()] = content
		return unpack(content, file)
	case !file.matches(content):
		return nil, errChecksum
	}
	return content, nil
}

func (f *Fetcher) download(ctx context.Context, source *url.URL) ([]byte, error) {
	if err := f.down[source.Host]; err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(f.patience, func() { cancel(errSilent) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		f.down[source.Host] = errors.Unwrap(err) // without the URL, which the caller gives
		return nil, f.down[source.Host]
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return readAtMost(largest, io.TeeReader(response.Body, timerReset{watchdog, f.patience}))
}

// A timerReset restarts a timer whenever bytes arrive.
type timerReset struct {
	timer *time.Timer
	by    time.Duration
}

func (f timerReset) Write(p []byte) (int, error) {
	f.timer.Reset(f.by)
	return len(p), nil
}

// unpack finds the file in an archive by its checksum. No member's name is ever
// used as a path.
func unpack(archive []byte, file File) ([]byte, error) {
	members, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	left := largest
	for _, member := range members.File {
		if file.Bytes > 0 && member.FileInfo().Size() != file.Bytes {
			continue
		}
		r, err := member.Open()
		if err != nil {
			return nil, err
		}
		content, err := readAtMost(left, r)
		_ = r.Close()
		if err != nil || file.matches(content) {
			return content, err
		}
		left -= len(content)
	}
	return nil, errors.New("no file in the archive has the catalog's checksum")
}

func readAtMost(limit int, r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(content) > limit {
		return nil, errTooLarge
	}
	return content, err
}
