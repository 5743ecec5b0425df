package predictions

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// heldBytes is how much of a run's packed hits stays in memory.
const heldBytes = 8 << 20

// A hitStore gathers a run's packed hits by query, in whatever order they come. When it holds more than
// its limit, it moves them to a temporary file. Where there can be no such file, it holds them all.
//
// The file has no name, so it goes when the store is collected or the process ends.
type hitStore struct {
	limit   int
	queries map[string]*storedHits

	holding []*storedHits // the queries that have hits in memory
	held    int           // their bytes

	file   *os.File
	size   int64 // of the file
	noFile bool  // it could not be made or written
}

// storedHits are those of one query: first the ones in the file, and then the ones in memory.
type storedHits struct {
	extents []extent
	held    []byte
}

type extent struct {
	offset int64
	length int
}

func newHitStore(limit int) *hitStore {
	return &hitStore{limit: limit, queries: map[string]*storedHits{}}
}

// add appends packed hits to those of a query.
func (s *hitStore) add(query string, packed []byte) {
	hits := s.queries[query]
	if hits == nil {
		hits = &storedHits{}
		s.queries[strings.Clone(query)] = hits // it may be a part of a long text
	}
	if hits.held == nil {
		s.holding = append(s.holding, hits)
	}
	hits.held = append(hits.held, packed...)
	s.held += len(packed)
	if s.held > s.limit && !s.noFile {
		s.noFile = s.spill() != nil
	}
}

// spill moves all that is held to the file. If it fails, nothing is moved.
func (s *hitStore) spill() (err error) {
	if s.file == nil {
		s.file, err = namelessFile()
		if err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(s.file, 256<<10)
	for _, hits := range s.holding {
		_, _ = out.Write(hits.held) // Flush returns the error
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, hits := range s.holding {
		hits.extents = append(hits.extents, extent{s.size, len(hits.held)})
		s.size += int64(len(hits.held))
		hits.held = nil
	}
	s.holding, s.held = s.holding[:0], 0
	return nil
}

// namelessFile fails on Windows, which does not remove an open file.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "claimgrid-run-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		_ = os.Remove(file.Name())
		return nil, err
	}
	return file, nil
}

// A workspace is the memory in which one query's hits are read back.
type workspace struct {
	packed []byte
	listing
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// read calls use with a query's hits, of which it may keep only the ids. Once all hits are added, calls may be concurrent.
func (s *hitStore) read(query string, use func(listing)) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	hits, packed := s.queries[query], w.packed[:0]
	for _, e := range hits.extents {
		start := len(packed)
		packed = slices.Grow(packed, e.length)[:start+e.length]
		if _, err := s.file.ReadAt(packed[start:], e.offset); err != nil {
			return fault.Fatal(fmt.Errorf("reading a run back from its temporary file: %w", err))
		}
	}
	w.packed = append(packed, hits.held...)
	w.unpack(w.packed)
	use(w.listing)
	return nil
}
