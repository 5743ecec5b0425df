package trace

import (
	"context"
	"slices"
)

// A Remark is something that a method worked out on its way to an answer, such as the query that it searched with.
type Remark struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Tuned names the note of a value that was tuned on training rows. A cell lists each distinct one.
const Tuned = "tuned"

// Note adds a line to the item's record, unless that has it already.
func Note(ctx context.Context, name, text string) {
	edit(ctx, func(t *Trace) {
		note := Remark{name, text}
		if !slices.Contains(t.Notes, note) {
			t.Notes = append(t.Notes, note)
		}
	})
}

// Member does the work of one system within another, and returns the passages that it read.
// What it tuned is noted under its name, so that the outer system is not credited with it.
func Member(ctx context.Context, name string, work func(ctx context.Context) error) ([]Passage, error) {
	own, branch := Start(ctx)
	err := work(own)
	for i, note := range branch.Notes {
		if note.Name == Tuned {
			branch.Notes[i].Text = name + ": " + note.Text
		}
	}
	merge(ctx, branch)
	return branch.Evidence, err
}
