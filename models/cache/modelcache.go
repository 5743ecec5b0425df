// Package cache is the upkeep of a cache of model replies: counting, exporting,
// importing and pruning them.
package cache

import (
	"errors"
	"io"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/store"
)

// A Cache is the stored replies in a cache folder. Other processes, and a Hub,
// may use the folder while it is open.
type Cache struct {
	store    *store.Store
	salvages []string
}

// OpenCache opens the replies in dir, and creates an empty cache if there is
// none. A cache of an earlier format is migrated, and one of a newer format is
// refused and left as it is.
func OpenCache(dir string) (*Cache, error) { return open(dir, store.Open) }

// ReadCache opens the replies in dir for Export and Stats. It leaves the cache in its format,
// and changes it only to salvage it. If there is none, the error is fs.ErrNotExist.
func ReadCache(dir string) (*Cache, error) { return open(dir, store.OpenToRead) }

func open(dir string, openStore func(dir string, notify func(string)) (*store.Store, error)) (*Cache, error) {
	c := new(Cache)
	var err error
	c.store, err = openStore(dir, func(notice string) { c.salvages = append(c.salvages, notice) })
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Salvages tells, once the cache is closed, of each damaged file that its methods met and salvaged.
func (c *Cache) Salvages() []string { return c.salvages }

// HasCache reports whether replies have ever been stored in dir.
func HasCache(dir string) bool { return store.Exists(dir) }

// CheckCache refuses a cache of a newer format. It changes nothing, and passes
// a folder that holds no cache.
func CheckCache(dir string) error { return store.CheckVersion(dir) }

// ShareCache gives the cache in dir, for good, the form that is safe for
// several hosts. One on a network file system takes it when first opened.
// If it is damaged, it is salvaged and notify is told.
func ShareCache(dir string, notify func(string)) error {
	if err := store.Share(dir, notify); err != nil {
		return err
	}
	shared, err := store.Open(dir, notify)
	if err != nil {
		return err
	}
	return errors.Join(shared.Verify(), shared.Close())
}

// Close closes the cache.
func (c *Cache) Close() error { return c.store.Close() }

// Export writes the replies with the given keys, or all of them if keys is nil,
// and returns how many it wrote. Keys are those of trace.Call; one that has no
// reply is passed over. The form is JSON Lines: a header with the format's
// version, then the replies in key order.
func (c *Cache) Export(w io.Writer, keys []string) (int, error) {
	wanted := make(map[store.Key]bool, len(keys))
	for _, text := range keys {
		key, err := store.ParseKey(text)
		if err != nil {
			return 0, fault.Input(err)
		}
		wanted[key] = true
	}
	return c.store.Export(w, func(key store.Key) bool { return keys == nil || wanted[key] })
}

// Import adds the replies that Export wrote. Where the cache has a key already,
// its own reply is kept. The input is not trusted: if any line is invalid or
// longer than 64 MiB, or the whole is longer than 8 GiB, nothing is added.
func (c *Cache) Import(r io.Reader) (added, kept int, err error) { return c.store.Import(r) }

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

// Stats sums the selected replies, in order of model and kind.
func (c *Cache) Stats(selection Selection) ([]Stats, error) {
	groups, err := c.store.Groups(store.Filter(selection))
	stats := make([]Stats, len(groups))
	for i, group := range groups {
		stats[i] = Stats(group)
	}
	return stats, err
}

// Prune deletes the selected replies for good, and returns how many there
// were. It refuses the zero Selection: to delete all, select those before now.
func (c *Cache) Prune(selection Selection) (int, error) {
	if selection == (Selection{}) {
		return 0, fault.Inputf("no replies are selected for pruning")
	}
	return c.store.Delete(store.Filter(selection))
}
