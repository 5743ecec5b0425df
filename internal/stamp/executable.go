package stamp

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/cespare/xxhash/v2"
)

// An Executable identifies the running program.
type Executable struct {
	Checksum string // empty if it cannot be read
	File     File
}

// OfExecutable reads the program's file, unless that still has the stamp of a known one.
func OfExecutable(known Executable) Executable {
	path, _ := os.Executable()   // without it, the file cannot be opened
	if runtime.GOOS == "linux" { // this names the running program even after an install has replaced it
		path = "/proc/self/exe"
	}
	stamp := Of(path)
	if stamp == known.File && stamp.Changed != 0 {
		return known
	}
	file, err := os.Open(path)
	if err != nil {
		return Executable{}
	}
	defer file.Close()
	hash := xxhash.New()
	size, err := io.Copy(hash, file)
	if err != nil {
		return Executable{}
	}
	return Executable{fmt.Sprintf("%d-%x", size, hash.Sum64()), stamp}
}
