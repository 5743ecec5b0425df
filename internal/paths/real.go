package paths

import "path/filepath"

// Real returns the path from the root at which a file lies, with every link
// followed. For a file that is not there, it is Absolute.
func Real(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Absolute(path)
	}
	if filepath.IsAbs(target) {
		return target
	}
	// The working directory may be spelled with a link, which ".." would leave by another way.
	here, err := filepath.EvalSymlinks(Absolute("."))
	if err != nil {
		return Absolute(target)
	}
	return filepath.Join(here, target)
}
