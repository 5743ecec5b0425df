//go:build !darwin && !windows

package netfs

import "os"

func mountOf(dir string) Mount {
	table, _ := os.ReadFile("/proc/self/mounts") // without one, nothing is known to be remote
	return fromTable(string(table), dir)
}
