package trust

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/settings"
)

// FolderVariable names the store's folder, in place of the one in the user's config folder.
const FolderVariable = "CLAIMGRID_GRANTS"

const (
	grantsFolder = "remembered"
	runsFolder   = "runs"
)

// A Store is the private folder that holds a user's grants. Each is a file of its
// own, so commands need no lock. The zero value holds nothing and takes nothing.
type Store struct{ Dir string }

// UserStore returns the store of the user who runs the program.
func UserStore() Store {
	dir, err := os.UserConfigDir()
	if err == nil {
		dir = filepath.Join(dir, "claimgrid", "grants")
	}
	return Store{cmp.Or(os.Getenv(FolderVariable), dir)}
}

func keyOf(grant settings.Grant) string {
	return fmt.Sprintf("%q %q %q", grant.Kind, grant.Name, grant.Place)
}

func digest(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

// ID returns the short name by which a grant is withdrawn.
func ID(grant settings.Grant) string { return digest(keyOf(grant))[:8] }

func (s Store) path(folder, key string) string {
	return filepath.Join(s.Dir, folder, digest(key)+".json")
}

// read decodes what is stored under a key. What is missing or damaged grants nothing.
func (s Store) read(folder, key string, value any) {
	if s.Dir != "" {
		readJSON(s.path(folder, key), value)
	}
}

func readJSON(path string, value any) {
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, value)
}

func (s Store) write(folder, key string, value any) error {
	if s.Dir == "" {
		return fmt.Errorf("there is no home folder to keep grants in: name a folder in %s", FolderVariable)
	}
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(s.Dir, folder), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.path(folder, key), text, 0o600)
}

// Has reports whether a grant is remembered.
func (s Store) Has(grant settings.Grant) bool {
	var stored settings.Grant
	s.read(grantsFolder, keyOf(grant), &stored)
	return stored == grant
}

// Add remembers grants.
func (s Store) Add(grants ...settings.Grant) error {
	for _, grant := range grants {
		if err := s.write(grantsFolder, keyOf(grant), grant); err != nil {
			return fmt.Errorf("cannot remember the grant: %w", err)
		}
	}
	return nil
}

// List returns the remembered grants, sorted.
func (s Store) List() ([]settings.Grant, error) {
	if s.Dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(filepath.Join(s.Dir, grantsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var grants []settings.Grant
	for _, entry := range entries {
		var grant settings.Grant
		readJSON(filepath.Join(s.Dir, grantsFolder, entry.Name()), &grant)
		if s.Has(grant) && grant.Kind != "" {
			grants = append(grants, grant)
		}
	}
	slices.SortFunc(grants, func(a, b settings.Grant) int { return cmp.Compare(keyOf(a), keyOf(b)) })
	return grants, nil
}

// Withdraw forgets a remembered grant.
func (s Store) Withdraw(grant settings.Grant) error {
	return os.Remove(s.path(grantsFolder, keyOf(grant)))
}

// Clear forgets every grant, and what earlier runs were allowed.
func (s Store) Clear() error {
	if s.Dir == "" {
		return nil
	}
	return errors.Join(os.RemoveAll(filepath.Join(s.Dir, grantsFolder)), os.RemoveAll(filepath.Join(s.Dir, runsFolder)))
}
