package bundle

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A recordKind is a kind of file with a record on each line.
type recordKind struct {
	name   string
	decode func(line string) (object, error)
	label  func(record object) string
}

var (
	items = recordKind{itemRecord, decodeItem, func(item object) string { return fmt.Sprint("item ", item["id"]) }}
	rows  = recordKind{rowRecord, decodeObject, func(row object) string { return fmt.Sprint("row ", row["id"]) }}
	hits  = recordKind{hitRecord, decodeHit, func(hit object) string { return fmt.Sprint("rank ", hit["rank"], " of query ", hit["query"]) }}
)

func decodeObject(line string) (record object, err error) {
	err = json.Unmarshal([]byte(line), &record)
	return record, err
}

func decodeItem(line string) (object, error) {
	item, err := decodeObject(line)
	ignoreCausesInItem(item)
	return item, err
}

func decodeHit(line string) (object, error) {
	hit := object{}
	names := []string{"query", "iteration", "document", "rank", "score", "tag"}
	for i, text := range strings.SplitN(line, " ", len(names)) {
		hit[names[i]] = text
	}
	if score, err := strconv.ParseFloat(fmt.Sprint(hit["score"]), 64); err == nil {
		hit["score"] = score
	}
	return hit, nil
}

// lines yields the lines of one of the run's files, and none if it has no such file.
func (s *storedRun) lines(name string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		file, err := s.folder.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if err == nil {
			defer file.Close()
			lines := bufio.NewScanner(file)
			lines.Buffer(nil, math.MaxInt) // open has checked a bundle's lines
			for lines.Scan() {
				if !yield(lines.Text(), nil) {
					return
				}
			}
			err = lines.Err()
		}
		if err != nil {
			yield("", fault.Inputf("%s: %s: %w", s.name, name, err))
		}
	}
}

// compareRecords compares a stored file with the replay's, line by line. It
// returns the first difference in words, or "", and calls each with every
// record that differs.
func (c *comparison) compareRecords(kind recordKind, storedFile, replayedFile string, each func(change)) (string, error) {
	replayedLines := c.replayed.lines(replayedFile)
	if kind.name == hitRecord && c.stored.isOlder() {
		replayedLines = ofQueriesIn(c.stored.lines(storedFile), replayedLines)
	}
	nextStored, stop := iter.Pull2(c.stored.lines(storedFile))
	defer stop()
	first, differing := "", 0
	note := func(found change, words string) {
		each(found)
		differing++
		if differing == 1 {
			first = words
		}
	}
	for replayedLine, err := range replayedLines {
		storedLine, storedErr, more := nextStored()
		if err := errors.Join(err, storedErr); err != nil {
			return "", err
		}
		if storedLine == replayedLine {
			continue
		}
		replayed, err := kind.decode(replayedLine)
		if err != nil {
			return "", err
		}
		if !more {
			note(change{replayed: replayed}, kind.label(replayed)+" is not in the stored results")
			continue
		}
		stored, err := kind.decode(storedLine)
		if err != nil {
			return "", fault.Inputf("%s: %s: %w", c.stored.name, storedFile, err)
		}
		if found := c.differences(kind.name, stored, replayed); len(found) > 0 {
			note(change{stored, replayed, found}, fmt.Sprintf("%s: %s", kind.label(replayed), found[0]))
		}
	}
	_, err, more := nextStored()
	if err != nil {
		return "", err
	}
	if more {
		note(change{}, storedFile+" has more lines than the replay gives")
	}
	if differing > 1 {
		first += fmt.Sprintf(" (the first of %d lines that differ)", differing)
	}
	return first, nil
}
