package cache

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// format1 is what the released program wrote: a cache in each form, and an export of the same replies.
const format1 = "../../cli/testdata/formats/1"

func copyOfFormat1(t *testing.T, name string) (dir string, entries []Entry) {
	dir = t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(format1, name))))
	export, err := os.ReadFile(filepath.Join(format1, "replies.jsonl"))
	must(t, err)
	must(t, readExport(bytes.NewReader(export), maxImport, func(e Entry) error {
		entries = append(entries, e)
		return nil
	}))
	return dir, entries
}

func TestFormat1IsReadAsItIs(t *testing.T) {
	for name, marked := range map[string]string{"cache": databaseFile, "shared-cache": "shared/format"} {
		dir, entries := copyOfFormat1(t, name)
		before, _ := os.ReadFile(filepath.Join(dir, marked))
		s, err := OpenToRead(dir, func(notice string) { t.Error(notice) })
		must(t, err)
		lost := lacking(t, s, entries)
		must(t, s.Close())
		if after, _ := os.ReadFile(filepath.Join(dir, marked)); lost > 0 || !bytes.Equal(before, after) {
			t.Errorf("%s: reading it lost %d replies or changed it", name, lost)
		}
	}
}

func TestFormat1IsMigratedByCachesThatOpenItTogether(t *testing.T) {
	for _, name := range []string{"cache", "shared-cache"} {
		dir, entries := copyOfFormat1(t, name)
		var stores sync.WaitGroup
		for i := range 8 {
			entry := chat(fmt.Sprint(i), "new")
			entry[0].Served = "w"
			entries = append(entries, entry[0])
			stores.Go(func() {
				s, err := Open(dir, func(notice string) { t.Error(notice) })
				if err == nil {
					err = errors.Join(s.Put(entry), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		stores.Wait()
		var export strings.Builder
		s := opened(t, dir)
		_, err := s.Export(&export, nil)
		must(t, err)
		imported := opened(t, t.TempDir())
		_, _, err = imported.Import(strings.NewReader(export.String()))
		must(t, err)
		if lost := lacking(t, s, entries) + lacking(t, imported, entries); lost > 0 {
			t.Errorf("%s: %d replies are lost", name, lost)
		}
		if found, _ := readFormat(dir); isShared(dir) && found != version {
			t.Errorf("the shared cache has format %d", found)
		}
	}
}

// A kill leaves a part of the write-ahead log, so every length of it is tried.
func TestAKilledMigrationLosesNothing(t *testing.T) {
	dir, entries := copyOfFormat1(t, "cache")
	s := opened(t, dir)
	defer s.Close()
	file, err := os.ReadFile(filepath.Join(format1, "cache", databaseFile))
	must(t, err)
	log, err := os.ReadFile(filepath.Join(dir, databaseFile+logSuffix))
	must(t, err)
	for length := len(log); length >= 0; length -= 500 {
		killed := cacheOf(t, file)
		must(t, os.WriteFile(filepath.Join(killed, databaseFile+logSuffix), log[:length], 0o666))
		again := opened(t, killed)
		if lost := lacking(t, again, entries); lost > 0 {
			t.Errorf("with %d bytes of the log, %d replies are lost", length, lost)
		}
		must(t, errors.Join(again.Put(chat("a", "1")), again.Close()))
	}
}

func TestARunOfFormat1GoesOnWritingDuringTheMigration(t *testing.T) {
	dir, _ := copyOfFormat1(t, "cache")
	old, err := sql.Open("sqlite", filepath.Join(dir, databaseFile))
	must(t, err)
	defer old.Close()
	put, err := old.Prepare(`INSERT INTO replies (key, model, kind, ` + answerColumns1 + `) VALUES (?, 'm', 'chat', '', '1', '', NULL, 1, 1, 1)`)
	must(t, err)
	s := opened(t, dir)
	_, err = put.Exec(chat("a", "")[0].Key[:])
	must(t, err)
	expect(t, s, "a", "1")
}

func TestADamagedFileOfFormat1IsSalvaged(t *testing.T) {
	dir, entries := copyOfFormat1(t, "cache")
	file, err := os.ReadFile(filepath.Join(dir, databaseFile))
	must(t, err)
	if lost := lacking(t, opened(t, cacheOf(t, zeroed(file, 0))), entries); lost > 0 {
		t.Errorf("%d replies are lost", lost)
	}
}
