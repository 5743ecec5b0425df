package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

func (s *database) find(keys []Key) ([]*endpoint.Answer, error) {
	get := s.get
	if len(keys) > 1 { // one transaction takes the file's lock once
		tx, err := s.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return nil, s.failure("reading", err)
		}
		defer func() { _ = tx.Rollback() }()
		get = tx.Stmt(get)
	}
	answers := make([]*endpoint.Answer, len(keys))
	for i, key := range keys {
		var err error
		if answers[i], err = read(get, key); err != nil {
			return nil, s.failure("reading", err)
		}
	}
	return answers, nil
}

func read(get *sql.Stmt, key Key) (*endpoint.Answer, error) {
	var a endpoint.Answer
	var vector []byte
	err := get.QueryRow(key[:]).Scan((*string)(&a.Finish), &a.Text, &a.Reasoning, &vector, &a.InputTokens, &a.OutputTokens)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	a.Vector = unpack(vector)
	return &a, err
}

func (s *database) keep(groups [][]Entry) error {
	return s.failure("writing to", s.transact(func(tx *sql.Tx) error { return s.write(tx, groups) }))
}

// refresh does nothing, since a reader sees each commit at once.
func (s *database) refresh() error { return nil }

func (s *database) view(work func(*database) error) error { return work(s) }

func (s *database) edit(work func(*database) error) error { return work(s) }

func (s *database) write(tx *sql.Tx, groups [][]Entry) error {
	put, now := tx.Stmt(s.put), time.Now()
	for _, entries := range groups {
		for i := range entries {
			added, err := affected(put.Exec(entries[i].row(now)...))
			if err == nil && added == 0 {
				err = s.reconcile(tx, &entries[i], now)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// reconcile decides between an entry and the one that has its key already.
func (s *database) reconcile(tx *sql.Tx, entry *Entry, now time.Time) error {
	first, err := read(tx.Stmt(s.get), entry.Key)
	if err != nil {
		return err
	}
	if !replaces(entry.Kind, first.Finish) {
		entry.Answer = *first
		return nil
	}
	_, err = tx.Exec(`REPLACE INTO replies (`+columns+`) VALUES (`+slots+`)`, entry.row(now)...)
	return err
}

// replaces reports whether an entry takes the place of an earlier one with its key.
func replaces(kind endpoint.Kind, earlier endpoint.Finish) bool {
	return earlier == endpoint.TooLong || kind == endpoint.Pin
}

// row returns the entry's values in the order of columns.
func (e *Entry) row(created time.Time) []any {
	return []any{e.Key[:], e.Model, string(e.Kind), string(e.Finish), e.Text, e.Reasoning, pack(e.Vector), e.InputTokens, e.OutputTokens, created.Unix()}
}

func affected(result sql.Result, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// pack writes a vector as little-endian 32-bit floats.
func pack(vector []float32) []byte {
	packed := make([]byte, 0, 4*len(vector))
	for _, x := range vector {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(x))
	}
	return packed
}

func unpack(packed []byte) []float32 {
	if len(packed) == 0 {
		return nil
	}
	vector := make([]float32, len(packed)/4)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:]))
	}
	return vector
}

// maxTokens is above any real count, and low enough that sums cannot overflow.
const maxTokens = 1 << 30

// Check returns an error for an answer that no call of the given kind can have.
// Nothing enters the cache without passing it.
func Check(kind endpoint.Kind, a endpoint.Answer) error {
	switch a.Finish {
	case endpoint.Complete, endpoint.Refused, endpoint.Filtered, endpoint.CutOff, endpoint.TooLong, endpoint.Shortened, endpoint.ShortenedCutOff:
	default:
		return errors.New("its finish is not a known one")
	}
	switch {
	case !slices.Contains([]endpoint.Kind{endpoint.Chat, endpoint.Embed, endpoint.Classify, endpoint.ClassifyPair, endpoint.Rerank, endpoint.Tag, endpoint.Pin}, kind):
		return errors.New("its kind is not a known one")
	case min(a.InputTokens, a.OutputTokens) < 0 || max(a.InputTokens, a.OutputTokens) > maxTokens:
		return errors.New("a token count is out of range")
	case kind == endpoint.Embed && a.Finish == endpoint.Complete && len(a.Vector) == 0:
		return errors.New("its vector is empty")
	}
	for _, x := range a.Vector {
		if x := float64(x); math.IsNaN(x) || math.IsInf(x, 0) {
			return errors.New("its vector holds a number that is not finite")
		}
	}
	return nil
}
