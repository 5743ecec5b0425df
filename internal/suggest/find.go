package suggest

import "fmt"

// Find returns the one row of a registry with the given name.
func Find[Row any](what, name string, rows []Row, nameOf func(Row) string) (Row, error) {
	var found []Row
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = nameOf(row)
		if names[i] == name {
			found = append(found, row)
		}
	}
	var none Row
	switch len(found) {
	case 0:
		return none, Unknown(what, name, names)
	case 1:
		return found[0], nil
	}
	return none, fmt.Errorf("the registry has %d rows for the %s %q: give yours a name of its own", len(found), what, name)
}
