package cache

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A journal is a file of replies, one a line, that one process appends to and
// any other may read. An empty line ends it. One that lacks it is still being
// written, or is a killed process's.
type journal struct {
	path    string
	read    int64 // the length of the lines that have been seen
	ended   bool
	damaged bool     // lines have been passed over
	file    *os.File // from which entries are fetched; nil until there is one
}

// A writer starts a new journal if it has been idle for longestIdle. So a journal
// that has not changed for abandonedAfter has no writer.
const (
	longestIdle    = time.Hour
	abandonedAfter = 24 * time.Hour
)

// A record is a line of a journal.
type record struct {
	line
	Created int64 `json:"created"`
}

func parseRecord(text []byte) (Entry, time.Time, error) {
	var r record
	if err := json.Unmarshal(text, &r); err != nil {
		return Entry{}, time.Time{}, err
	}
	entry, err := r.entry()
	return entry, time.Unix(r.Created, 0), err
}

// A span is the place of a record.
type span struct {
	offset int64
	length int32
}

// scan passes on the entries that have been added since the last scan. It opens
// the file anew, which is what makes a network file system show another host's writes.
func (j *journal) scan(each func(Entry, time.Time, span) error) error {
	if j.ended {
		return nil
	}
	file, err := os.Open(j.path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, j.read, 1<<62))
	for {
		text, err := lines.ReadBytes('\n')
		zeroed := bytes.IndexByte(text, 0) >= 0
		switch {
		case zeroed && err == nil && finished(file):
			j.damaged, j.read = true, j.read+int64(len(text))
			continue
		case errors.Is(err, io.EOF), zeroed:
			// A line is on its way, or its writer died. Parts may arrive out of order, with zeros between.
			return nil
		case err != nil:
			return err
		case len(text) == 1:
			j.ended = true
			return nil
		}
		entry, created, err := parseRecord(text)
		if err != nil {
			return fault.Fatal(fmt.Errorf("the cache %s is damaged at byte %d (%s): cut the file there, or move it aside",
				j.path, j.read, err.Error()))
		}
		if err := each(entry, created, span{j.read, int32(len(text))}); err != nil {
			return err
		}
		j.read += int64(len(text))
	}
}

// hasMore reports whether a journal may have entries that scan has not passed on.
func (j *journal) hasMore() bool {
	return j.scan(func(Entry, time.Time, span) error { return errRewritten }) != nil
}

// finished reports whether a journal has no writer, so that zeros in it will never be filled in.
func finished(file *os.File) bool {
	var end [2]byte
	info, err := file.Stat()
	if err == nil {
		_, err = file.ReadAt(end[:], info.Size()-int64(len(end)))
	}
	return err == nil && string(end[:]) == "\n\n" || isAbandoned(file.Name())
}

// isAbandoned reports whether nothing has written to a file for so long that nothing will.
func isAbandoned(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}

// fetch reads the entry at a place that scan gave.
func (j *journal) fetch(at span) (Entry, error) {
	text := make([]byte, at.length)
	if _, err := j.file.ReadAt(text, at.offset); err != nil {
		return Entry{}, err
	}
	entry, _, err := parseRecord(text)
	return entry, err
}

// A journalWriter appends to this process's journal.
type journalWriter struct {
	dir  string
	file *os.File // nil until there is something to write
	last time.Time
}

// append returns when the entries are on the disk, and so visible to other hosts.
func (w *journalWriter) append(entries []*Entry) (err error) {
	now := time.Now().Round(0) // by the wall's clock, which runs on while the machine sleeps
	if w.file != nil && now.Sub(w.last) > longestIdle {
		_ = w.end() // the file may have been merged and removed
	}
	w.last = now
	if w.file == nil {
		name := journalPrefix + now.UTC().Format("20060102T150405.000000") + "-" + rand.Text()[:8] + ".jsonl"
		w.file, err = os.OpenFile(filepath.Join(w.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, e := range entries {
		if err := encoder.Encode(record{e.line(), now.Unix()}); err != nil {
			return err
		}
	}
	_, err = w.file.Write(text.Bytes())
	if err == nil {
		err = w.file.Sync()
	}
	if err != nil { // nothing may follow a part of a line
		_ = w.file.Close()
		w.file = nil
	}
	return err
}

func (w *journalWriter) end() error {
	if w.file == nil {
		return nil
	}
	file := w.file
	w.file = nil
	_, err := file.WriteString("\n")
	return errors.Join(err, file.Close())
}
