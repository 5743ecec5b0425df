package cache

import (
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A Selection is the replies that meet all of its conditions. The zero value is every reply.
type Selection struct {
	Model  string    // has this identity
	Served string    // gave this as its model's name
	Before time.Time // was stored or imported before this
	Failed bool      // was refused, filtered, cut off or too long
}

// Stats sums the stored replies of one kind from one model.
type Stats struct {
	Model                     string // its identity
	Kind                      endpoint.Kind
	Replies                   int
	Failed                    int // of the replies, as in Selection
	InputTokens, OutputTokens int64
	Bytes                     int64 // of texts and vectors
	Newest                    time.Time
}

// failed is the SQL condition for an entry that is no usable answer.
const failed = `(prompt_cut OR finish NOT IN ('', '` + string(endpoint.Shortened) + `'))`

func (s Selection) where() (string, []any) {
	return ` WHERE (? = '' OR model = ?) AND (? = '' OR served = ?) AND (? OR created < ?) AND (NOT ? OR ` + failed + `)`,
		[]any{s.Model, s.Model, s.Served, s.Served, s.Before.IsZero(), s.Before.Unix(), s.Failed}
}

// Stats sums the selected entries, in order of model and kind.
func (c *Cache) Stats(selection Selection) (groups []Stats, err error) {
	err = c.view(func(d *database) (err error) {
		groups, err = d.stats(selection)
		return err
	})
	return groups, err
}

func (d *database) stats(selection Selection) ([]Stats, error) {
	where, args := selection.where()
	rows, err := d.db.Query(`SELECT model, kind, count(*), sum(`+failed+`), sum(input_tokens), sum(output_tokens),
		sum(octet_length(text) + octet_length(reasoning) + coalesce(length(vector), 0)), max(created)
		FROM `+d.rows+where+` GROUP BY model, kind ORDER BY model, kind`, args...)
	if err != nil {
		return nil, d.failure("reading", err)
	}
	defer rows.Close()
	var groups []Stats
	for rows.Next() {
		var g Stats
		var newest int64
		if err := rows.Scan(&g.Model, &g.Kind, &g.Replies, &g.Failed, &g.InputTokens, &g.OutputTokens, &g.Bytes, &newest); err != nil {
			return nil, d.failure("reading", err)
		}
		g.Newest = time.Unix(newest, 0)
		groups = append(groups, g)
	}
	return groups, d.failure("reading", rows.Err())
}

// Prune deletes the selected replies for good, and returns how many there were.
// It refuses the zero Selection: to delete all, select those before now.
func (c *Cache) Prune(selection Selection) (n int, err error) {
	if selection == (Selection{}) {
		return 0, fault.Inputf("no replies are selected for pruning")
	}
	err = c.edit(func(d *database) (err error) {
		n, err = d.delete(selection)
		return err
	})
	if n > 0 && err == nil {
		err = notePruned(c.dir)
	}
	return n, err
}

func (d *database) delete(selection Selection) (int, error) {
	where, args := selection.where()
	deleted, err := affected(d.db.Exec(`DELETE FROM replies`+where, args...))
	if err == nil && deleted > 0 {
		// Compacting needs room for a copy. Without it, new replies reuse the space.
		_, _ = d.db.Exec(`VACUUM`)
	}
	return deleted, d.failure("writing to", err)
}
