package stamp

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/cespare/xxhash/v2"
)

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
