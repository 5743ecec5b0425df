// Package netfs tells whether a folder is on a file system that other hosts may be using.
package netfs

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/paths"
)

// A Mount describes the file system of a folder.
type Mount struct {
	Network    bool
	LocalLocks bool // it is a network one, mounted so that other hosts don't see this one's locks
}

// Of returns the mount that holds dir, or that would if dir were made.
func Of(dir string) Mount {
	dir = paths.Absolute(dir)
	for _, err := os.Stat(dir); err != nil && filepath.Dir(dir) != dir; _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return mountOf(dir)
}

// fromTable finds the mount of dir in a table of the form of Linux's /proc/self/mounts.
func fromTable(table, dir string) Mount {
	var found []string
	longest := 0
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		point, err := strconv.Unquote(`"` + strings.ReplaceAll(fields[1], `"`, `\"`) + `"`) // a space stands as \040
		if err == nil && len(point) >= longest && strings.HasPrefix(dir+"/", strings.TrimSuffix(point, "/")+"/") {
			found, longest = fields, len(point) // a later mount hides an earlier one
		}
	}
	if found == nil || !isNetwork(found[2]) {
		return Mount{}
	}
	localLocks := []string{"nolock", "local_lock=all", "local_lock=posix", "local_lock=flock", "localflock", "noflock", "nobrl"}
	keepsLocksLocal := func(option string) bool { return slices.Contains(localLocks, option) }
	return Mount{Network: true, LocalLocks: slices.ContainsFunc(strings.Split(found[3], ","), keepsLocksLocal)}
}

// isNetwork counts all of FUSE in, but for what is known to be local: a local
// cache that is taken for a shared one is merely slower.
func isNetwork(kind string) bool {
	if driver, ok := strings.CutPrefix(kind, "fuse."); ok {
		return !strings.Contains(driver, "overlay") && !strings.Contains(driver, "crypt")
	}
	return slices.Contains([]string{
		"nfs", "nfs4", "cifs", "smb3", "smbfs", "lustre", "gpfs", "beegfs", "ceph", "glusterfs", "panfs", "wekafs", "pvfs2",
		"afs", "gfs2", "ocfs2", "dvs", "9p", "virtiofs", "vboxsf", "fuse",
	}, kind)
}
