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
