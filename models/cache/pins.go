package cache

import (
	"database/sql"
	"strings"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// From joins the identity of a derived model to the weights that it came from.
const From = " from "

// pinsBehind returns the keys of the pins that name the weights of the wanted
// entries, or the weights that those were derived from.
func pinsBehind(tx *sql.Tx, wanted func(Key) bool) (map[Key]bool, error) {
	rows, err := tx.Query(`SELECT key, model, kind = ? FROM replies WHERE length(key) = ?`, string(endpoint.Pin), len(Key{}))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	pinned, used := map[Key]string{}, map[string]bool{}
	for rows.Next() {
		var key []byte
		var model string
		var isPin bool
		if err := rows.Scan(&key, &model, &isPin); err != nil {
			return nil, err
		}
		if isPin {
			pinned[Key(key)] = model
		} else if wanted(Key(key)) {
			parts := strings.Split(model, From)
			used[parts[len(parts)-1]] = true
		}
	}
	pins := map[Key]bool{}
	for key, weights := range pinned {
		pins[key] = used[weights]
	}
	return pins, rows.Err()
}
