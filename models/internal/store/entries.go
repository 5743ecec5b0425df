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

// Get returns the answer stored under each key, or nil where there is none.
func (s *Store) Get(keys []Key) ([]*endpoint.Answer, error) {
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

// A commit is the entries of all the callers that share one transaction.
type commit struct {
	groups [][]Entry
	done   chan struct{}
	err    error
}

// Put returns once the entries are committed. Callers that arrive during one
// transaction share the next.
//
// The first answer to a key stands, unless it is TooLong or a Pin. If another process
// stored one meanwhile, Put copies it over the caller's, so that this run and
// every later one see the same.
func (s *Store) Put(entries []Entry) error {
	s.mu.Lock()
	c, leads := s.waiting, s.waiting == nil
	if leads {
		c = &commit{done: make(chan struct{})}
		s.waiting = c
	}
	c.groups = append(c.groups, entries)
	s.mu.Unlock()

	if leads {
		s.writing.Lock()
		s.mu.Lock()
		s.waiting = nil
		s.mu.Unlock()
		c.err = s.failure("writing to", s.transact(func(tx *sql.Tx) error { return s.write(tx, c.groups) }))
		s.writing.Unlock()
		close(c.done)
	}
	<-c.done
	return c.err
}

func (s *Store) write(tx *sql.Tx, groups [][]Entry) error {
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
func (s *Store) reconcile(tx *sql.Tx, entry *Entry, now time.Time) error {
	first, err := read(tx.Stmt(s.get), entry.Key)
	if err != nil {
		return err
	}
	if first.Finish != endpoint.TooLong && entry.Kind != endpoint.Pin {
		entry.Answer = *first
		return nil
	}
	_, err = tx.Exec(`REPLACE INTO replies (`+columns+`) VALUES (`+slots+`)`, entry.row(now)...)
	return err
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
	case endpoint.Complete, endpoint.Refused, endpoint.Filtered, endpoint.CutOff, endpoint.TooLong, endpoint.Shortened:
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
