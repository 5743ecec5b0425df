package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A manyHosts is the shared form of a cache: a snapshot, which is an SQLite file
// that nobody changes, and a journal for each process that has written since.
// Now and then one process compacts the journals into a new snapshot. No step
// relies on a lock.
type manyHosts struct {
	dir    string // the cache's folder
	writer journalWriter

	mu       sync.RWMutex
	base     *snapshot
	journals []*journal
	known    map[string]*journal // by name
	index    map[shortKey]place  // of the entries that the snapshot lacks

	refreshing  sync.Mutex
	began       time.Time // when the last refresh that succeeded began
	nextRefresh time.Time // the earliest time for another
}

// A shortKey is the first half of a Key, which takes less memory and is still unique.
type shortKey [len(Key{}) / 2]byte

// A place is where an entry stands among the journals.
type place struct {
	span
	journal int32
}

// attempts is how often a reading is tried, since a compaction may take its files away.
const attempts = 5

func newManyHosts(dir string) *manyHosts {
	return &manyHosts{dir: dir, writer: journalWriter{dir: filepath.Join(dir, sharedFolder)}}
}

func (m *manyHosts) open() error {
	if _, err := readFormat(m.dir); err != nil {
		return err
	}
	return m.refresh()
}

// refresh catches up with the folder. Callers that wait together share one
// pass, and passes take at most a fifth of the time, to spare the file server.
func (m *manyHosts) refresh() error {
	asked := time.Now()
	m.refreshing.Lock()
	defer m.refreshing.Unlock()
	if m.began.After(asked) {
		return nil
	}
	time.Sleep(min(time.Until(m.nextRefresh), time.Second))
	began := time.Now()
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.catchUp()
	for try := 1; err != nil && !fault.IsInput(err) && try < attempts; try++ {
		m.forget()
		err = m.catchUp()
	}
	if err == nil {
		m.began, m.nextRefresh = began, time.Now().Add(4*time.Since(began))
	}
	return failure("reading", m.dir, err)
}

func (m *manyHosts) catchUp() error {
	found, err := list(m.dir)
	if err != nil {
		return err
	}
	if m.base == nil || m.base.generation != found.generation {
		m.forget()
		m.base, err = openSnapshot(m.dir, found.generation)
		if err != nil {
			return err
		}
		m.known, m.index = map[string]*journal{}, map[shortKey]place{}
	}
	for _, name := range found.journals {
		if err := m.follow(name); err != nil {
			return err
		}
	}
	return nil
}

// follow adds to the index what is new in a journal.
func (m *manyHosts) follow(name string) error {
	j := m.known[name]
	if j == nil {
		j = m.base.journal(name)
		m.known[name], m.journals = j, append(m.journals, j)
	}
	number := -1
	return j.scan(func(entry Entry, _ time.Time, at span) (err error) {
		if number < 0 {
			number = slices.Index(m.journals, j)
		}
		if j.file == nil {
			j.file, err = os.Open(j.path)
			if err != nil {
				return err
			}
		}
		earlier, err := m.journaled(entry.Key)
		if err == nil && (earlier == nil || entry.replaces(&earlier.Answer)) {
			m.index[shortKey(entry.Key[:])] = place{at, int32(number)}
		}
		return err
	})
}

// journaled returns the entry that the journals have under a key, or nil.
func (m *manyHosts) journaled(key Key) (*Entry, error) {
	at, found := m.index[shortKey(key[:])]
	if !found {
		return nil, nil
	}
	entry, err := m.journals[at.journal].fetch(at.span)
	return &entry, err
}

// forget closes all that has been read.
func (m *manyHosts) forget() {
	for _, j := range m.journals {
		if j.file != nil {
			_ = j.file.Close()
		}
	}
	if m.base != nil {
		m.base.close()
	}
	m.base, m.journals, m.known, m.index = nil, nil, nil, nil
}

func (m *manyHosts) find(keys []Key) ([]*endpoint.Answer, error) {
	answers, err := m.lookUp(keys)
	for try := 1; err != nil && !isDamage(err) && try < attempts; try++ {
		if err := m.refresh(); err != nil {
			return nil, err
		}
		answers, err = m.lookUp(keys)
	}
	return answers, failure("reading", m.dir, err)
}

func (m *manyHosts) lookUp(keys []Key) ([]*endpoint.Answer, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.base == nil {
		return nil, fs.ErrClosed
	}
	answers, err := m.base.find(keys)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		entry, err := m.journaled(key)
		if err != nil {
			return nil, err
		}
		if entry != nil && entry.replaces(answers[i]) {
			answers[i] = &entry.Answer
		}
	}
	return answers, nil
}

// keep is called by one goroutine at a time.
func (m *manyHosts) keep(groups [][]Entry) error {
	var fresh []*Entry
	for _, entries := range groups {
		keys := make([]Key, len(entries))
		for i, entry := range entries {
			keys[i] = entry.Key
		}
		earlier, err := m.find(keys)
		if err != nil {
			return err
		}
		for i := range entries {
			if entries[i].replaces(earlier[i]) {
				fresh = append(fresh, &entries[i])
			} else {
				entries[i].Answer = *earlier[i]
			}
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if err := m.writer.append(fresh); err != nil {
		return failure("writing to", m.dir, err)
	}
	m.mu.Lock()
	followed := m.base != nil && m.follow(filepath.Base(m.writer.file.Name())) == nil
	m.mu.Unlock()
	if !followed {
		return m.refresh()
	}
	return nil
}

// close ends this process's journal, and compacts the journals if that is due.
func (m *manyHosts) close() error {
	wrote := !m.writer.last.IsZero()
	err := m.writer.end()
	m.mu.Lock()
	m.forget()
	m.mu.Unlock()
	if wrote && err == nil {
		compactIfDue(m.dir)
	}
	return failure("closing", m.dir, err)
}

func (m *manyHosts) verify() error { return verifySnapshot(m.dir, quickCheck) }

// repair replaces a damaged snapshot by one with the replies that are whole.
func (m *manyHosts) repair(bool) (notice string, err error) {
	notice, err = salvageSnapshot(m.dir)
	if err != nil {
		return "", err
	}
	return notice, m.refresh()
}

func (m *manyHosts) view(work func(*database) error) error {
	// The copy is made in the cache, which is known to have room, unless that is read-only.
	d, err := newDraft(m.dir, filepath.Join(m.dir, sharedFolder), (*draft).copySnapshot)
	if err != nil && !fault.IsInput(err) {
		d, err = newDraft(m.dir, os.TempDir(), (*draft).copySnapshot)
	}
	if err != nil {
		return err
	}
	defer d.discard()
	return work(d.database)
}

func (m *manyHosts) edit(work func(*database) error) error {
	if err := rewrite(m.dir, work); err != nil {
		return err
	}
	return m.refresh()
}
