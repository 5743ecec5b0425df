package cache

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// varied returns replies of every size: short ones, and texts and vectors that take several pages.
func varied(n int) (entries []Entry) {
	for i := range n {
		e := chat(fmt.Sprint(i), fmt.Sprint("reply ", i))[0]
		e.Served, e.InputTokens, e.OutputTokens, e.CacheReadTokens, e.PromptCut = "w", 300*i, i, i, i%7 == 0
		switch i % 40 {
		case 1:
			e.Text = strings.Repeat(e.Text, 400+3*i)
		case 2:
			e.Kind, e.Vector = endpoint.Embed, slices.Repeat([]float32{0.5}, 1536)
		}
		entries = append(entries, e)
	}
	return entries
}

func filled(t *testing.T, entries []Entry) []byte {
	dir := t.TempDir()
	s := opened(t, dir)
	must(t, s.Put(slices.Clone(entries)))
	must(t, s.Close())
	file, err := os.ReadFile(filepath.Join(dir, databaseFile))
	must(t, err)
	return file
}

func cacheOf(t *testing.T, file []byte) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, databaseFile), file, 0o666))
	return dir
}

func zeroed(file []byte, page int) []byte {
	file = bytes.Clone(file)
	clear(file[page*pageSize:][:pageSize])
	return file
}

// lacking returns how many of the entries the store lacks, and checks that it has the others unchanged.
func lacking(t *testing.T, s *Cache, entries []Entry) (lost int) {
	t.Helper()
	var keys []Key
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	answers, err := s.Get(keys)
	if err != nil {
		t.Error(err)
		return len(entries)
	}
	for i, answer := range answers {
		if answer == nil {
			lost++
		} else if !reflect.DeepEqual(*answer, entries[i].Answer) {
			t.Errorf("%.20q came back as %.20q", entries[i].Text, answer.Text)
		}
	}
	return lost
}

func TestDamageToAnyPageLosesOnlyItsOwnReplies(t *testing.T) {
	entries := varied(200)
	whole := filled(t, entries)
	random := rand.NewChaCha8([32]byte{})
	for page := range len(whole) / pageSize {
		var own int // the rows on the page, or the one row that overflows onto it
		switch content := whole[page*pageSize:]; content[0] {
		case tableLeaf:
			own = int(binary.BigEndian.Uint16(content[3:]))
		case 0:
			own = 1
		}
		scrambled := bytes.Clone(whole)
		_, _ = random.Read(scrambled[page*pageSize:][:pageSize])
		for _, file := range [][]byte{zeroed(whole, page), scrambled} {
			notices := 0
			s, err := Open(cacheOf(t, file), func(string) { notices++ })
			must(t, err)
			if lost := lacking(t, s, entries); lost != own || notices != 1 {
				t.Errorf("page %d locks %d replies, but %d are lost after %d salvages", page, own, lost, notices)
			}
			must(t, s.Close())
		}
	}
}

func TestATruncatedFileIsSalvaged(t *testing.T) {
	entries := varied(200)
	whole := filled(t, entries)
	if lost := lacking(t, opened(t, cacheOf(t, whole[:len(whole)-pageSize-100])), entries); lost == 0 || lost > 60 {
		t.Errorf("%d replies are lost", lost)
	}
}

// The other store stands for a process that has the file open during the salvage, with replies in the log alone.
func TestASalvageLosesNothingOfAnotherWriter(t *testing.T) {
	entries := varied(200)
	dir := cacheOf(t, zeroed(filled(t, entries), 4))
	other, s := opened(t, dir), opened(t, dir)
	must(t, other.Put(chat("before", "1")))
	_, err := s.Stats(Selection{})
	must(t, err)
	if kept, _ := filepath.Glob(filepath.Join(dir, "*.damaged-*"+logSuffix)); len(kept) != 1 {
		t.Errorf("the log is not kept: %v", kept)
	}
	must(t, other.Put(chat("after", "2")))
	must(t, s.Put(chat("own", "3")))
	expect(t, other, "before after own", "1 2 3")
	must(t, other.Close())
	must(t, s.Close())
	expect(t, opened(t, dir), "before after own", "1 2 3")
}

func TestStoresThatMeetDamageTogetherSalvageItOnce(t *testing.T) {
	entries := varied(200)
	for page := range 3 {
		dir := cacheOf(t, zeroed(filled(t, entries), page))
		var stores sync.WaitGroup
		for i := range 6 {
			stores.Go(func() {
				s, err := Open(dir, nil)
				if err == nil {
					err = s.Put(chat(fmt.Sprint("new", i), "x"))
				}
				if err != nil || lacking(t, s, entries) > 0 || s.Close() != nil {
					t.Errorf("page %d: a store failed or lost replies: %v", page, err)
				}
			})
		}
		stores.Wait()
		expect(t, opened(t, dir), "new0 new1 new2 new3 new4 new5", "x x x x x x")
		if kept, _ := filepath.Glob(filepath.Join(dir, "*.damaged-*[0-9]")); len(kept) != 1 {
			t.Errorf("page %d: kept %v", page, kept)
		}
	}
}

// Each case is the files that a kill leaves at one step of a salvage.
func TestAKilledSalvageIsFinished(t *testing.T) {
	entries := varied(50)
	whole := filled(t, entries)
	damaged := zeroed(whole, 0)
	for _, files := range []map[string][]byte{
		{salvagingFile: damaged},
		{salvagingFile: damaged, rebuiltFile: whole[:pageSize]},
		{salvagingFile: damaged, databaseFile: whole},
	} {
		dir := t.TempDir()
		for name, content := range files {
			must(t, os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
		s, err := OpenToRead(dir, nil)
		must(t, err)
		if kept, _ := filepath.Glob(filepath.Join(dir, "*.damaged-*")); lacking(t, s, entries) > 0 || len(kept) != 1 {
			t.Errorf("replies are lost, or the damaged file is: %v", kept)
		}
		must(t, s.Close())
	}
}

func TestZerosInAFinishedJournalLoseOnlyTheirOwnLines(t *testing.T) {
	dir := sharedDir(t)
	writer := journalWriter{dir: filepath.Join(dir, sharedFolder)}
	must(t, writer.append([]*Entry{&chat("a", "1")[0], &chat("b", "two")[0], &chat("c", "3")[0]}))
	must(t, writer.end())
	path := journals(t, dir)[0]
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(text, []byte("two"), make([]byte, 3), 1), 0o666))

	expect(t, opened(t, dir), "a b c", "1 - 3")
	must(t, rewrite(dir, func(*database) error { return nil }))
	expect(t, opened(t, dir), "a b c", "1 - 3")
	if kept, _ := filepath.Glob(filepath.Join(dir, journalPrefix+"*.damaged-*")); len(kept) != 1 {
		t.Errorf("kept %v", kept)
	}
}
