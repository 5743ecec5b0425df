package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/trace"
)

// A reply is a request's key in the cache, and then the checksum of its answer.
type reply [keySize + 8]byte

const keySize = len(cache.Key{})

// Replies lists those that some work was given. The zero value is empty.
type Replies struct {
	list []reply

	// Unsettled says that a call had no reply, or one that the next run would not take from the cache.
	Unsettled bool
}

// Add notes the replies to some calls.
func (r *Replies) Add(calls []trace.Call) {
	for i := range calls {
		call := &calls[i]
		var added reply
		key, err := hex.AppendDecode(added[:0], []byte(call.Key))
		if err != nil || len(key) != keySize || call.Checksum == 0 {
			r.Unsettled, r.list = true, nil
		}
		if r.Unsettled {
			return
		}
		binary.LittleEndian.PutUint64(added[keySize:], call.Checksum)
		r.list = append(r.list, added)
	}
}

// WriteReplies stores a list, and returns its name for Work.Replies. It is safe for concurrent use.
func (m *Manifest) WriteReplies(r *Replies) (name string, err error) {
	if len(r.list) == 0 {
		return "", nil
	}
	slices.SortFunc(r.list, func(a, b reply) int { return bytes.Compare(a[:], b[:]) })
	r.list = slices.Compact(r.list)
	data := make([]byte, 0, len(r.list)*len(reply{}))
	for i := range r.list {
		data = append(data, r.list[i][:]...)
	}
	name = nameOf(data)
	return name, m.writeFile(name, data)
}

func nameOf(list []byte) string { return fmt.Sprintf("%x", sha256.Sum256(list))[:32] }

// repliesAtOnce bounds the stored answers that are in memory while a list is checked.
const repliesAtOnce = 1024

// HasReplies reports whether the cache has all of a list's replies as they were. stored gives the cache's checksums.
func (m *Manifest) HasReplies(name string, stored func([]cache.Key) ([]uint64, error)) bool {
	data, err := os.ReadFile(filepath.Join(m.dir, filepath.Base(name)))
	if err != nil || nameOf(data) != name {
		return false
	}
	for part := range slices.Chunk(data, repliesAtOnce*len(reply{})) {
		var keys []cache.Key
		var sums []uint64
		for listed := range slices.Chunk(part, len(reply{})) {
			keys, sums = append(keys, cache.Key(listed)), append(sums, binary.LittleEndian.Uint64(listed[keySize:]))
		}
		found, err := stored(keys)
		if err != nil || !slices.Equal(found, sums) {
			return false
		}
	}
	return true
}
