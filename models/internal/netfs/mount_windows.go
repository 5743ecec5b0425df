package netfs

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func mountOf(dir string) Mount {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	return Mount{Network: err == nil && windows.GetDriveType(root) == windows.DRIVE_REMOTE}
}
