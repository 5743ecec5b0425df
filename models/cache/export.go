package cache

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

const (
	exportFormat = "claimgrid-replies"
	maxLine      = 64 << 20
	maxImport    = 8 << 30
	maxIdentity  = 2000
)

// A header is the first line of an export. Its count shows whether the file was cut short.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Entries int    `json:"entries"`
}

// A line is an entry in an export. It has no date, so that the same replies
// always make the same bytes.
type line struct {
	Key          string          `json:"key"`
	Model        string          `json:"model"`
	Kind         endpoint.Kind   `json:"kind"`
	Finish       endpoint.Finish `json:"finish,omitempty"`
	Text         string          `json:"text,omitempty"`
	Reasoning    string          `json:"reasoning,omitempty"`
	Vector       []byte          `json:"vector,omitempty"`
	InputTokens  int             `json:"input_tokens"`
	OutputTokens int             `json:"output_tokens"`

	// Format 1 has none of these.
	Served           string `json:"served,omitempty"`
	Reason           string `json:"reason,omitempty"`
	CacheReadTokens  int    `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int    `json:"cache_write_tokens,omitempty"`
	PromptCut        bool   `json:"prompt_cut,omitempty"`
}

func (e *Entry) line() line {
	return line{
		e.Key.String(), e.Model, e.Kind, e.Finish, e.Text, e.Reasoning, pack(e.Vector), e.InputTokens, e.OutputTokens,
		e.Served, e.Reason, e.CacheReadTokens, e.CacheWriteTokens, e.PromptCut,
	}
}

// Export writes the replies with the given keys, or all of them if keys is nil, and returns how many it wrote.
// Keys are those of trace.Call, and one that has no reply is passed over. The form is JSON Lines: a header
// with the format's version, then in key order the replies and the pins without which they could not be found.
func (c *Cache) Export(w io.Writer, keys []string) (n int, err error) {
	wanted := make(map[Key]bool, len(keys))
	for _, text := range keys {
		key, err := parseKey(text)
		if err != nil {
			return 0, fault.Input(err)
		}
		wanted[key] = true
	}
	err = c.view(func(d *database) (err error) {
		n, err = d.export(w, func(key Key) bool { return keys == nil || wanted[key] })
		return err
	})
	return n, err
}

func (d *database) export(w io.Writer, wanted func(Key) bool) (int, error) {
	tx, err := d.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return 0, d.failure("reading", err)
	}
	defer func() { _ = tx.Rollback() }()
	keys, err := allKeys(tx)
	if err != nil {
		return 0, d.failure("reading", err)
	}
	pins, err := pinsBehind(tx, wanted)
	if err != nil {
		return 0, d.failure("reading", err)
	}
	keys = slices.DeleteFunc(keys, func(key Key) bool { return !wanted(key) && !pins[key] })
	get, err := tx.Prepare(`SELECT model, kind, ` + answerColumns + ` FROM ` + d.rows + ` WHERE key = ?`)
	if err != nil {
		return 0, d.failure("reading", err)
	}

	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(header{exportFormat, version, len(keys)}); err != nil {
		return 0, err
	}
	for _, key := range keys {
		entry := Entry{Key: key}
		var r answerRow
		if err := get.QueryRow(key[:]).Scan(append([]any{&entry.Model, &entry.Kind}, r.targets()...)...); err != nil {
			return 0, d.failure("reading", err)
		}
		entry.Answer = r.Answer
		l := entry.line()
		l.Vector = r.vector
		if err := encoder.Encode(l); err != nil {
			return 0, err
		}
	}
	return len(keys), out.Flush()
}

func allKeys(tx *sql.Tx) ([]Key, error) {
	rows, err := tx.Query(`SELECT key FROM replies WHERE length(key) = ? ORDER BY key`, len(Key{}))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var keys []Key
	for rows.Next() {
		var key sql.RawBytes
		if err := rows.Scan(&key); err != nil {
			return nil, err
		}
		keys = append(keys, Key(key))
	}
	return keys, rows.Err()
}

// Import adds the replies that Export wrote. Where the cache has a key already, its own reply is kept.
// The input is not trusted: if any line is invalid or longer than 64 MiB, or the whole is longer
// than 8 GiB, nothing is added.
func (c *Cache) Import(r io.Reader) (added, kept int, err error) {
	err = c.edit(func(d *database) (err error) {
		added, kept, err = d.importFrom(r)
		return err
	})
	return added, kept, err
}

// importFrom gathers the entries in a temporary table first, so a bad file adds
// nothing and a slow one holds up no other process.
func (d *database) importFrom(r io.Reader) (added, kept int, err error) {
	ctx := context.Background()
	conn, err := d.db.Conn(ctx)
	if err != nil {
		return 0, 0, d.failure("writing to", err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, migration("temp.incoming", 0)); err != nil {
		return 0, 0, d.failure("writing to", err)
	}
	defer func() { _, _ = conn.ExecContext(ctx, `DROP TABLE temp.incoming`) }()

	total, err := collect(ctx, conn, r)
	if err == nil {
		added, err = affected(conn.ExecContext(ctx, `INSERT OR IGNORE INTO replies (`+columns+`) SELECT `+columns+` FROM temp.incoming`))
	}
	if err != nil {
		return 0, 0, d.failure("writing to", err)
	}
	return added, total - added, nil
}

func collect(ctx context.Context, conn *sql.Conn, r io.Reader) (total int, err error) {
	put, err := conn.PrepareContext(ctx, `INSERT OR IGNORE INTO temp.incoming (`+columns+`) VALUES (`+slots+`)`)
	if err != nil {
		return 0, err
	}
	defer put.Close()
	if _, err := conn.ExecContext(ctx, `BEGIN DEFERRED`); err != nil {
		return 0, err
	}
	now := time.Now()
	err = readExport(r, maxImport, func(entry Entry) error {
		total++
		added, err := affected(put.Exec(entry.row(now)...))
		if err == nil && added == 0 {
			return fault.Inputf("the key %s comes twice", entry.Key)
		}
		return err
	})
	_, commitErr := conn.ExecContext(ctx, `COMMIT`)
	return total, cmp.Or(err, commitErr)
}

// readExport checks an export of at most limit bytes and passes on its entries.
func readExport(r io.Reader, limit int64, each func(Entry) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	var head header
	var size int64
	number, entries := 0, 0
	for lines.Scan() {
		number++
		var err error
		size += int64(len(lines.Bytes())) + 1
		switch {
		case size > limit:
			return fault.Inputf("the replies take more than %d MiB: export them in parts", limit>>20)
		case number == 1:
			head, err = parseHeader(lines.Bytes())
		case len(bytes.TrimSpace(lines.Bytes())) > 0:
			entries++
			var entry Entry
			entry, err = parseEntry(lines.Bytes())
			if err == nil {
				err = each(entry)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.Inputf("line %d is longer than %d MiB", number+1, maxLine>>20)
	case err != nil:
		return fault.Input(err)
	case number == 0:
		return fault.Inputf("it is empty, not an export of a claimgrid cache")
	case entries != head.Entries:
		return fault.Inputf("it announces %d replies but holds %d: it was cut short or edited, so copy it again", head.Entries, entries)
	}
	return nil
}

func parseHeader(text []byte) (header, error) {
	var head header
	switch err := json.Unmarshal(text, &head); {
	case err != nil || head.Format != exportFormat || head.Version < 1:
		return head, fault.Inputf("not an export of a claimgrid cache: make one with `claimgrid cache export`")
	case head.Version > version:
		return head, fault.Inputf("the export has format %d, and this claimgrid reads format %d: upgrade claimgrid", head.Version, version)
	}
	return head, nil
}

func parseEntry(text []byte) (Entry, error) {
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		return Entry{}, fault.Inputf("not a reply: %.200s", err)
	}
	return l.entry()
}

func (l line) entry() (Entry, error) {
	key, err := parseKey(l.Key)
	if err != nil {
		return Entry{}, fault.Input(err)
	}
	entry := Entry{key, l.Model, l.Kind, endpoint.Answer{
		Finish: l.Finish, Text: l.Text, Reasoning: l.Reasoning, Vector: unpack(l.Vector),
		InputTokens: l.InputTokens, OutputTokens: l.OutputTokens,
		Served: l.Served, Reason: l.Reason, PromptCut: l.PromptCut,
		CacheReadTokens: l.CacheReadTokens, CacheWriteTokens: l.CacheWriteTokens,
	}}
	if len(l.Vector)%4 != 0 {
		return Entry{}, fault.Inputf("its vector is not a whole number of 32-bit floats")
	}
	if err := CheckIdentity(l.Model); err != nil {
		return Entry{}, fault.Input(err)
	}
	return entry, fault.Input(Check(entry.Kind, entry.Answer))
}

// CheckIdentity returns an error for an identity that is unfit to print.
func CheckIdentity(identity string) error {
	if identity == "" || !oneLine(identity) {
		return fmt.Errorf("a model's name or identity must be one line of 1 to %d bytes", maxIdentity)
	}
	return nil
}

func oneLine(text string) bool {
	return len(text) <= maxIdentity && !strings.ContainsFunc(text, unicode.IsControl)
}
