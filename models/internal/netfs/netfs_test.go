package netfs

import "testing"

func TestTheDeepestMountDecides(t *testing.T) {
	const table = `/dev/vda / ext4 rw 0 0
auto.home /home autofs rw 0 0
filer:/home /home nfs4 rw,vers=4.2,local_lock=none 0 0
/dev/sdb /home/disk xfs rw 0 0
10.0.0.1@tcp:/fs /big\040scratch lustre rw,localflock 0 0
me@host: /mnt/ssh fuse.sshfs rw 0 0
fuse-overlayfs /box fuse.fuse-overlayfs rw 0 0
`
	for dir, want := range map[string]Mount{
		"/tmp/cache":         {},
		"/home":              {Network: true},
		"/home/me/.cache":    {Network: true},
		"/homely":            {},
		"/home/disk/cache":   {},
		"/big scratch/cache": {Network: true, LocalLocks: true},
		"/mnt/ssh/cache":     {Network: true},
		"/box/cache":         {},
	} {
		if got := fromTable(table, dir); got != want {
			t.Errorf("%s: got %+v, want %+v", dir, got, want)
		}
	}
}
