// Package stamp tells whether claimgrid's own files, and the program itself, are as they were.
// Stamps are kept only where losing one costs no more than time.
package stamp

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// Files stands for the paths, sizes and times of change of some files. An empty file counts as an absent one.
func Files(paths ...string) string {
	hash := sha256.New()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			fmt.Fprintf(hash, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// Executable stands for the content of the running program.
func Executable() (string, error) { return executable() }

var executable = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if runtime.GOOS == "linux" { // this names the running program even after an install has replaced it
		path, err = "/proc/self/exe", nil
	}
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxhash.New()
	size, err := io.Copy(hash, file)
	return fmt.Sprintf("%d-%x", size, hash.Sum64()), err
})
