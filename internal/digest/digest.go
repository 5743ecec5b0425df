// Package digest hashes the values that identify cells, splits and cluster jobs.
// Digests are stored, so the way they are made must not change.
package digest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// Of returns 32 hexadecimal digits that stand for the parts, which are compared as JSON.
func Of(parts ...any) string {
	canonical, _ := json.Marshal(parts) // callers pass only texts and finite numbers
	return fmt.Sprintf("%x", sha256.Sum256(canonical))[:32]
}
