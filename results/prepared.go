package results

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
)

const preparedFolder, preparedSuffix = "prepared", ".jsonl"

// A PreparedSplit says what the steps of a dataset made of one split.
type PreparedSplit struct {
	Dataset  string `json:"dataset"`
	Language string `json:"language"`
	Split    string `json:"split"`

	// Before and After count the rows that went in and came out.
	Before int `json:"before"`
	After  int `json:"after"`

	Dropped map[string]int `json:"dropped,omitempty"` // rows, by reason
	Changed int            `json:"changed,omitempty"` // rows kept with another text

	// File has a PreparedRow for each row that was dropped or changed. It is a
	// path under the results folder.
	File string `json:"file,omitempty"`
}

// A PreparedRow is a row that a dataset's steps dropped or changed.
type PreparedRow struct {
	ID    string `json:"id"`
	Input string `json:"input"` // as in the file, like Gold
	Gold  string `json:"gold,omitempty"`

	Dropped string `json:"dropped,omitempty"` // the reason
	Step    string `json:"step,omitempty"`    // that dropped it
	Detail  string `json:"detail,omitempty"`

	// NewInput and NewGold are set if they differ from the file's.
	NewInput string `json:"new_input,omitempty"`
	NewGold  string `json:"new_gold,omitempty"`
}

// CountPrepared returns the counts of a split that had some rows before its steps.
func CountPrepared(before int, rows []PreparedRow) PreparedSplit {
	counts := PreparedSplit{Before: before, After: before, Dropped: map[string]int{}}
	for _, row := range rows {
		if row.Dropped == "" {
			counts.Changed++
		} else {
			counts.Dropped[row.Dropped]++
			counts.After--
		}
	}
	return counts
}

// PreparedFile returns the File of a PreparedSplit with the given id.
func PreparedFile(id string) string { return path.Join(preparedFolder, id+preparedSuffix) }

// StorePrepared writes the rows of those splits whose File is a key of rows,
// and sets aside the files of an earlier run that no split names.
func (f *Folder) StorePrepared(splits []PreparedSplit, rows map[string][]PreparedRow) error {
	entries, _ := os.ReadDir(filepath.Join(f.dir, preparedFolder)) // most runs have none
	for _, entry := range entries {
		file := path.Join(preparedFolder, entry.Name())
		if path.Ext(file) == preparedSuffix && !slices.ContainsFunc(splits, func(s PreparedSplit) bool { return s.File == file }) {
			if err := f.supersede(filepath.FromSlash(file)); err != nil {
				return err
			}
		}
	}
	for _, split := range splits {
		if list, made := rows[split.File]; made {
			if err := writeRows(filepath.Join(f.dir, filepath.FromSlash(split.File)), list); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeRows(file string, rows []PreparedRow) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for _, row := range rows {
			if err := encoder.Encode(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// MergePrepared joins lists into the order of a summary: by dataset, with train
// first. Of the records of one split it keeps that which covers most rows.
func MergePrepared(lists ...[]PreparedSplit) []PreparedSplit {
	var merged []PreparedSplit
	for _, record := range slices.Concat(lists...) {
		i := slices.IndexFunc(merged, func(m PreparedSplit) bool { return m.Dataset == record.Dataset && m.Split == record.Split })
		if i < 0 {
			merged = append(merged, record)
		} else if merged[i].Before < record.Before {
			merged[i] = record
		}
	}
	order := func(split string) int { return -slices.Index([]string{"test", "dev", "train"}, split) }
	slices.SortFunc(merged, func(a, b PreparedSplit) int {
		return cmp.Or(cmp.Compare(a.Dataset, b.Dataset), order(a.Split)-order(b.Split), cmp.Compare(a.Split, b.Split))
	})
	return merged
}
