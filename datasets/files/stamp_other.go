//go:build !unix

package files

// stampOf gives no stamp where a program can set back every time of a file.
func stampOf(string) (_ stamp, ok bool) { return stamp{}, false }
