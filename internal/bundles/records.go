package bundles

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/folders"
	"github.com/claimgrid/claimgrid/results"
)

// A record is one line of a cell's files.
type record struct {
	name  string
	facts facts
}

// items yields a cell's item records.
func (s *storedRun) items(cellID string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for item, err := range results.ItemsFS[results.Item](s.name, s.folder, cellID) {
			status, answered := failure(item.Status)
			all := facts{"status": status, "input": item.Input, "gold": fmt.Sprint(item.Gold), "text": item.Prediction.Text, "label": item.Prediction.Label}
			for name, score := range item.Scores {
				all[name] = score
			}
			for i, hit := range item.Prediction.Ranking {
				all[fmt.Sprint("hit ", i+1)] = hit.ID
			}
			if answered {
				all["reply"] = item.Reply
				for i, step := range item.Steps {
					all[fmt.Sprint("prompt ", i+1)], all[fmt.Sprint("reply ", i+1)] = fmt.Sprint(step.Messages), step.Reply
				}
			}
			if !yield(record{"item " + item.ID, all}, err) {
				return
			}
		}
	}
}

// hits yields the lines of a cell's TREC run, if it has one.
func (s *storedRun) hits(cellID string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		run, err := s.folder.Open(folders.RunFile(cellID))
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(record{}, fault.Inputf("%s: %w", s.name, err))
			}
			return
		}
		defer run.Close()
		lines := bufio.NewScanner(run)
		lines.Buffer(nil, 64<<20)
		for lines.Scan() {
			fields := append(strings.Fields(lines.Text()), make([]string, 5)...)
			score, _ := strconv.ParseFloat(fields[4], 64) // what is no number then differs
			if !yield(record{"rank " + fields[3] + " of query " + fields[0], facts{"document": fields[2], "score": score}}, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(record{}, fault.Inputf("%s: %s: %w", s.name, folders.RunFile(cellID), err))
		}
	}
}

// firstDifference words the first record that differs, or returns "".
func firstDifference(stored, repeated iter.Seq2[record, error]) (string, error) {
	next, stop := iter.Pull2(stored)
	defer stop()
	for after, err := range repeated {
		before, storedErr, _ := next()
		if err := cmp.Or(err, storedErr); err != nil {
			return "", err
		}
		if before.name != after.name {
			return after.name + " is not in its place in the stored results", nil
		}
		if lines := before.facts.differences(after.facts); len(lines) > 0 {
			return after.name + ": " + lines[0], nil
		}
	}
	if extra, err, more := next(); more {
		return extra.name + " is stored, but the replay does not give it", err
	}
	return "", nil
}
