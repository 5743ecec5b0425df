package folders

import (
	"github.com/claimgrid/claimgrid/internal/history"
)

// Home returns the folder in which to write what is made from a run, such as its
// selection. The run is named as for results.Open, which then finds those files.
func Home(name string) (string, error) {
	dir, number, numbered := history.Split(name)
	if !numbered {
		return dir, nil
	}
	return history.Home(dir, number), nil
}
