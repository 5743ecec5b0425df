package cache

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"modernc.org/sqlite"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// keysAtOnce is how many keys one query looks up, since a query costs more than a row.
const keysAtOnce = 32

func (d *database) find(keys []Key) ([]*endpoint.Answer, error) {
	answers := make([]*endpoint.Answer, len(keys))
	var err error
	if len(keys) == 1 {
		answers[0], err = read(d.get, keys[0])
		return answers, d.failure("reading", err)
	}
	for start := 0; start < len(keys) && err == nil; start += keysAtOnce {
		err = d.readSeveral(keys[start:min(start+keysAtOnce, len(keys))], answers[start:])
	}
	return answers, d.failure("reading", err)
}

// readSeveral puts the answer to each of at most keysAtOnce keys at its key's place.
func (d *database) readSeveral(keys []Key, answers []*endpoint.Answer) error {
	arguments := make([]any, keysAtOnce) // those left over are NULL, which matches no key
	for i := range keys {
		arguments[i] = keys[i][:]
	}
	rows, err := d.getSeveral.Query(arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var found sql.RawBytes
		var r answerRow
		if err := rows.Scan(append(r.targets(), &found)...); err != nil {
			return scanError(err)
		}
		answer, err := r.answer()
		if err != nil {
			return err
		}
		for i := range keys {
			if bytes.Equal(keys[i][:], found) {
				answers[i] = answer
			}
		}
	}
	return rows.Err()
}

func read(get *sql.Stmt, key Key) (*endpoint.Answer, error) {
	var r answerRow
	err := get.QueryRow(key[:]).Scan(r.targets()...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, scanError(err)
	}
	return r.answer()
}

// scanError takes an error that is not SQLite's own, such as a value of the wrong kind, for damage.
func scanError(err error) error {
	if _, ok := errors.AsType[*sqlite.Error](err); ok {
		return err
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}

// An answerRow takes the values of answerColumns.
type answerRow struct {
	endpoint.Answer
	vector        []byte
	created, seal int64
}

func (r *answerRow) targets() []any {
	return []any{
		(*string)(&r.Finish), &r.Text, &r.Reasoning, &r.vector, &r.InputTokens, &r.OutputTokens, &r.created,
		&r.Served, &r.Reason, &r.CacheReadTokens, &r.CacheWriteTokens, &r.PromptCut, &r.seal,
	}
}

// answer refuses a row whose end is damaged.
func (r *answerRow) answer() (*endpoint.Answer, error) {
	if r.seal != seal || r.created < 1 {
		return nil, errDamaged
	}
	r.Vector, r.vector = unpack(r.vector), nil
	return &r.Answer, nil
}

func (d *database) keep(groups [][]Entry) error {
	return d.failure("writing to", d.transact(func(tx *sql.Tx) error {
		put, now := tx.Stmt(d.put), time.Now()
		for _, entries := range groups {
			for i := range entries {
				if err := d.add(tx, put, &entries[i], now); err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

// add stores an entry. If an earlier one with its key stands, the entry gets that answer.
func (d *database) add(tx *sql.Tx, put *sql.Stmt, entry *Entry, created time.Time) error {
	added, err := affected(put.Exec(entry.row(created)...))
	if err != nil || added > 0 {
		return err
	}
	first, err := read(tx.Stmt(d.get), entry.Key)
	if err != nil {
		return err
	}
	if !entry.replaces(first) {
		entry.Answer = *first
		return nil
	}
	_, err = tx.Exec(`REPLACE INTO replies (`+columns+`) VALUES (`+slots+`)`, entry.row(created)...)
	return err
}

// replaces reports whether the entry takes the place of an earlier answer to its key, which may be nil.
func (e *Entry) replaces(earlier *endpoint.Answer) bool {
	return earlier == nil || Provisional(*earlier) || e.Kind == endpoint.Pin || e.PromptCut && !earlier.PromptCut
}

// Provisional reports whether an answer is a server's refusal of an input for
// its length. That cost nothing, and a later answer takes its place.
func Provisional(a endpoint.Answer) bool { return a.Finish == endpoint.TooLong && a.InputTokens == 0 }

// row returns the entry's values in the order of columns.
func (e *Entry) row(created time.Time) []any {
	return []any{
		e.Key[:], e.Model, string(e.Kind),
		string(e.Finish), e.Text, e.Reasoning, pack(e.Vector), e.InputTokens, e.OutputTokens, created.Unix(),
		e.Served, e.Reason, e.CacheReadTokens, e.CacheWriteTokens, e.PromptCut, seal,
	}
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

var (
	knownKinds = []endpoint.Kind{
		endpoint.Chat, endpoint.Embed, endpoint.Classify, endpoint.ClassifyPair, endpoint.Rerank, endpoint.Tag, endpoint.Pin,
		endpoint.Program,
	}
	knownFinishes = []endpoint.Finish{
		endpoint.Complete, endpoint.Refused, endpoint.Filtered, endpoint.CutOff, endpoint.TooLong,
		endpoint.Shortened, endpoint.ShortenedCutOff,
	}
)

// Check returns an error for an answer that no call of the given kind can have.
// Nothing enters the cache without passing it.
func Check(kind endpoint.Kind, a endpoint.Answer) error {
	counts := []int{a.InputTokens, a.OutputTokens, a.CacheReadTokens, a.CacheWriteTokens}
	switch {
	case !slices.Contains(knownFinishes, a.Finish):
		return errors.New("its finish is not a known one")
	case !slices.Contains(knownKinds, kind):
		return errors.New("its kind is not a known one")
	case slices.Min(counts) < 0 || slices.Max(counts) > maxTokens || a.CacheReadTokens+a.CacheWriteTokens > a.InputTokens:
		return errors.New("a token count is out of range")
	case !oneLine(a.Served) || !oneLine(a.Reason):
		return fmt.Errorf("its model's name and its finish reason must each be one line of at most %d bytes", maxIdentity)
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
