package store

import (
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A Group sums the entries of one kind from one model.
type Group struct {
	Model                     string
	Kind                      endpoint.Kind
	Replies                   int
	Failed                    int
	InputTokens, OutputTokens int64
	Bytes                     int64
	Newest                    time.Time
}

// A Filter selects the entries that meet all of its conditions.
type Filter struct {
	Model  string
	Served string
	Before time.Time
	Failed bool
}

// failed holds for an entry that is no usable answer.
const failed = `(prompt_cut OR finish NOT IN ('', '` + string(endpoint.Shortened) + `'))`

func (f Filter) where() (string, []any) {
	return ` WHERE (? = '' OR model = ?) AND (? = '' OR served = ?) AND (? OR created < ?) AND (NOT ? OR ` + failed + `)`,
		[]any{f.Model, f.Model, f.Served, f.Served, f.Before.IsZero(), f.Before.Unix(), f.Failed}
}

// Groups sums the selected entries, in order of model and kind.
func (s *Store) Groups(filter Filter) (groups []Group, err error) {
	err = s.view(func(d *database) (err error) {
		groups, err = d.groups(filter)
		return err
	})
	return groups, err
}

func (s *database) groups(filter Filter) ([]Group, error) {
	where, args := filter.where()
	rows, err := s.db.Query(`SELECT model, kind, count(*), sum(`+failed+`), sum(input_tokens), sum(output_tokens),
		sum(octet_length(text) + octet_length(reasoning) + coalesce(length(vector), 0)), max(created)
		FROM `+s.rows+where+` GROUP BY model, kind ORDER BY model, kind`, args...)
	if err != nil {
		return nil, s.failure("reading", err)
	}
	defer rows.Close()
	var groups []Group
	for rows.Next() {
		var g Group
		var newest int64
		if err := rows.Scan(&g.Model, &g.Kind, &g.Replies, &g.Failed, &g.InputTokens, &g.OutputTokens, &g.Bytes, &newest); err != nil {
			return nil, s.failure("reading", err)
		}
		g.Newest = time.Unix(newest, 0)
		groups = append(groups, g)
	}
	return groups, s.failure("reading", rows.Err())
}

// Delete removes the selected entries and gives their space back.
func (s *Store) Delete(filter Filter) (n int, err error) {
	err = s.edit(func(d *database) (err error) {
		n, err = d.delete(filter)
		return err
	})
	return n, err
}

func (s *database) delete(filter Filter) (int, error) {
	where, args := filter.where()
	deleted, err := affected(s.db.Exec(`DELETE FROM replies`+where, args...))
	if err == nil && deleted > 0 {
		// Compacting needs room for a copy. Without it, new replies reuse the space.
		_, _ = s.db.Exec(`VACUUM`)
	}
	return deleted, s.failure("writing to", err)
}
