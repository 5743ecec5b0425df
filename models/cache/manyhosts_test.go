package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t *testing.T, dir string) *Cache {
	t.Helper()
	s, err := Open(dir, nil)
	must(t, err)
	return s
}

func sharedDir(t *testing.T) string {
	dir := t.TempDir()
	must(t, convertToShared(dir, nil))
	return dir
}

func chat(question, answer string) []Entry {
	return []Entry{{sha256.Sum256([]byte(question)), "m", endpoint.Chat, endpoint.Answer{Text: answer}}}
}

// expect checks the answers to questions, with "-" for none.
func expect(t *testing.T, s *Cache, questions, want string) {
	t.Helper()
	must(t, s.Refresh())
	var got []string
	for question := range strings.FieldsSeq(questions) {
		answers, err := s.Get([]Key{chat(question, "")[0].Key})
		must(t, err)
		if answers[0] == nil {
			answers[0] = &endpoint.Answer{Text: "-"}
		}
		got = append(got, answers[0].Text)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s: got %v, want %s", questions, got, want)
	}
}

func journals(t *testing.T, dir string) []string {
	found, err := filepath.Glob(filepath.Join(dir, sharedFolder, journalPrefix+"*"))
	must(t, err)
	return found
}

func TestSharingKeepsRepliesAndNeverWritesTheDatabase(t *testing.T) {
	dir, killed := t.TempDir(), t.TempDir()
	local := opened(t, dir)
	must(t, local.Put(chat("a", "1")))
	if err := convertToShared(dir, nil); err == nil || !strings.Contains(err.Error(), "another process has it open") || isShared(dir) {
		t.Fatalf("sharing a cache in use gave %v", err)
	}
	must(t, os.CopyFS(killed, os.DirFS(dir))) // the reply is in the log alone
	must(t, local.Close())

	for _, dir := range []string{dir, killed} {
		must(t, convertToShared(dir, nil))
		before, err := os.ReadFile(filepath.Join(dir, databaseFile))
		must(t, err)
		one, two := opened(t, dir), opened(t, dir)
		must(t, one.Put(chat("b", "2")))
		expect(t, two, "a b c", "1 2 -")
		late := chat("b", "other")
		must(t, two.Put(late))
		if late[0].Text != "2" {
			t.Errorf("the second answer stood: %q", late[0].Text)
		}
		after, _ := os.ReadFile(filepath.Join(dir, databaseFile))
		if logs, _ := filepath.Glob(filepath.Join(dir, databaseFile+"-*")); !bytes.Equal(before, after) || len(logs) > 0 {
			t.Errorf("the database was opened to write: %v", logs)
		}
		must(t, rewrite(dir, func(*database) error { return nil }))
		expect(t, two, "a b c", "1 2 -")
		must(t, one.Close())
		must(t, two.Close())
	}
}

func TestAKilledWritersRepliesCount(t *testing.T) {
	dir := sharedDir(t)
	killed := opened(t, dir)
	must(t, killed.Put(chat("a", "1")))
	_, err := killed.replies.(*manyHosts).writer.file.WriteString(`{"key":"0f`)
	must(t, err)

	s := opened(t, dir)
	expect(t, s, "a", "1")
	must(t, s.Put(chat("b", "2")))
	must(t, s.Close())
	left := journals(t, dir)
	if len(left) != 1 {
		t.Fatalf("after a compaction, the journals are %v: want only the one that may have a writer", left)
	}
	must(t, os.Chtimes(left[0], time.Time{}, time.Now().Add(-2*abandonedAfter)))
	must(t, rewrite(dir, func(*database) error { return nil }))
	if left := journals(t, dir); len(left) > 0 {
		t.Errorf("%v is still there", left)
	}
	expect(t, opened(t, dir), "a b", "1 2")
}

func TestPrunedRepliesStayGoneWhileTheirWriterGoesOn(t *testing.T) {
	dir := sharedDir(t)
	writer, keeper := opened(t, dir), opened(t, dir)
	must(t, writer.Put(chat("a", "1")))
	var export bytes.Buffer
	if n, err := keeper.Export(&export, nil); n != 1 || err != nil {
		t.Fatalf("exported %d, %v", n, err)
	}
	if n, err := keeper.Prune(Selection{Model: "m"}); n != 1 || err != nil {
		t.Fatalf("deleted %d, %v", n, err)
	}
	must(t, writer.Put(chat("b", "2")))
	expect(t, keeper, "a b", "- 2")
	expect(t, writer, "a b", "- 2")
	if added, _, err := keeper.Import(&export); added != 1 || err != nil {
		t.Fatalf("imported %d, %v", added, err)
	}
	expect(t, writer, "a b", "1 2")
}

func TestLaterPinsAndAnswersToTooLongReplace(t *testing.T) {
	dir := sharedDir(t)
	for round, text := range []string{"old", "new"} {
		s := opened(t, dir)
		pin, long := chat("pin", text), chat("long", text)
		pin[0].Kind = endpoint.Pin
		if round == 0 {
			long[0].Finish = endpoint.TooLong
		}
		must(t, s.Put(append(pin, long...)))
		expect(t, s, "pin long", text+" "+text)
		must(t, rewrite(dir, func(*database) error { return nil }))
		expect(t, s, "pin long", text+" "+text)
		must(t, s.Close())
	}
}

// The compactions take no lock here, as on a file system without locks.
func TestRacingCompactionsLoseNothing(t *testing.T) {
	const writers, rounds = 4, 6
	dir := sharedDir(t)
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for round := range rounds {
				s, err := Open(dir, nil)
				if err != nil {
					t.Error(err)
					return
				}
				if err := s.Put(chat(fmt.Sprint(w, ".", round), "x")); err != nil {
					t.Error(err)
				}
				_ = rewriteLocked(dir, func(*database) error { return nil })
				if err := s.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	groups, err := opened(t, dir).Stats(Selection{})
	if err != nil || len(groups) != 1 || groups[0].Replies != writers*rounds {
		t.Errorf("got %+v, %v", groups, err)
	}
}

func TestADamagedJournalIsNamed(t *testing.T) {
	dir := sharedDir(t)
	must(t, os.WriteFile(filepath.Join(dir, sharedFolder, journalPrefix+"1.jsonl"), []byte("junk\n"), 0o666))
	if _, err := Open(dir, nil); err == nil || !strings.Contains(err.Error(), "journal-1.jsonl is damaged at byte 0") {
		t.Errorf("got %v", err)
	}
}
