package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A listing is what a shared cache locks at one moment.
type listing struct {
	generation int      // of the newest snapshot; 0 is the database from before the cache was shared
	journals   []string // their names, oldest first
}

func list(dir string) (listing, error) {
	var found listing
	entries, err := os.ReadDir(filepath.Join(dir, sharedFolder))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), journalPrefix) {
			found.journals = append(found.journals, entry.Name())
		}
		found.generation = max(found.generation, generationOf(entry.Name()))
	}
	return found, err
}

// generationOf returns 0 for a name that is no snapshot's.
func generationOf(name string) int {
	if number, ok := strings.CutPrefix(name, snapshotPrefix); ok {
		generation, _ := strconv.Atoi(number)
		return generation
	}
	return 0
}

func snapshotPath(dir string, generation int) string {
	if generation == 0 {
		return filepath.Join(dir, databaseFile)
	}
	return filepath.Join(dir, sharedFolder, fmt.Sprint(snapshotPrefix, generation), databaseFile)
}

// A snapshot is a database that no process changes.
type snapshot struct {
	dir        string
	generation int
	database   *database        // nil for a cache that began empty
	merged     map[string]int64 // how much of each journal it holds, by name
}

func openSnapshot(dir string, generation int) (*snapshot, error) {
	s := &snapshot{dir: dir, generation: generation, merged: map[string]int64{}}
	path := snapshotPath(dir, generation)
	_, err := os.Stat(path)
	if err == nil {
		s.database, err = openDatabase(path, frozen)
	}
	if generation == 0 && errors.Is(err, fs.ErrNotExist) {
		if now, listErr := list(dir); listErr == nil && now.generation == 0 { // else a compaction has just removed it
			return s, nil
		}
	}
	if err == nil && generation > 0 {
		err = s.readMerged()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) readMerged() error {
	rows, err := s.database.db.Query(`SELECT journal, length FROM folded`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		var length int64
		if err := rows.Scan(&name, &length); err != nil {
			return err
		}
		s.merged[name] = length
	}
	return rows.Err()
}

// journal returns a journal that is read from where the snapshot leaves off.
func (s *snapshot) journal(name string) *journal {
	return &journal{path: filepath.Join(s.dir, sharedFolder, name), read: s.merged[name]}
}

func (s *snapshot) find(keys []Key) ([]*endpoint.Answer, error) {
	if s.database == nil {
		return make([]*endpoint.Answer, len(keys)), nil
	}
	return s.database.find(keys)
}

func (s *snapshot) close() {
	if s.database != nil {
		_ = s.database.close() // it was only read
	}
}
