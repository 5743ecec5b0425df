package cache

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

const (
	prunedFile  = "pruned"    // is written anew whenever replies are deleted
	damagedMark = ".damaged-" // is in the name of each file that a salvage has kept
)

// A Stamp shows whether a cache has changed, without opening it.
type Stamp struct {
	Replies string // changes with any reply
	Losses  string // changes when replies are pruned or salvaged
}

// StampOf returns the stamp of the cache in dir, which need not exist.
func StampOf(dir string) Stamp {
	var replies, losses []string
	for _, folder := range []string{dir, filepath.Join(dir, sharedFolder)} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			switch name, path := entry.Name(), filepath.Join(folder, entry.Name()); {
			case name == prunedFile || strings.Contains(name, damagedMark):
				losses = append(losses, path)
			case name == databaseFile+logSuffix && stamp.Of(path).Size == 0: // a reader makes an empty one
			case name == databaseFile || name == databaseFile+logSuffix || strings.HasPrefix(name, journalPrefix):
				replies = append(replies, path)
			case generationOf(name) > 0:
				replies = append(replies, filepath.Join(path, databaseFile))
			}
		}
	}
	return Stamp{stamp.Files(replies...), stamp.Files(losses...)}
}

// notePruned tells the runs under way that replies which they have used may be gone.
func notePruned(dir string) error {
	return failure("writing to", dir, os.WriteFile(filepath.Join(dir, prunedFile), []byte(time.Now().UTC().String()+"\n"), 0o666))
}

// Checksum tells an answer from any other that its request may get. It is never 0.
func Checksum(a *endpoint.Answer) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	buffer := make([]byte, 0, 512)
	for _, text := range []string{string(a.Finish), a.Text, a.Reasoning, a.Served, a.Reason} {
		_, _ = hash.WriteString(text)
		buffer = binary.AppendVarint(buffer, int64(len(text)))
	}
	for _, count := range []int{a.InputTokens, a.OutputTokens, a.CacheReadTokens, a.CacheWriteTokens} {
		buffer = binary.AppendVarint(buffer, int64(count))
	}
	if a.PromptCut {
		buffer = append(buffer, 1)
	}
	for _, x := range a.Vector {
		if len(buffer)+4 > cap(buffer) {
			_, _ = hash.Write(buffer)
			buffer = buffer[:0]
		}
		buffer = binary.LittleEndian.AppendUint32(buffer, math.Float32bits(x))
	}
	_, _ = hash.Write(buffer)
	return max(hash.Sum64(), 1)
}
