package paths

import "os"

// IsFile reports whether there is a regular file at path, or a link to one.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
