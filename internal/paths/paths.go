// Package paths spells file paths for use beyond the working directory.
package paths

import "path/filepath"

// Absolute returns path from the root, or as it is if the working directory is unknown.
func Absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
