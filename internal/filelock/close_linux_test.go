package filelock

import (
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestCloseFreesALockWhoseFileAChildShares(t *testing.T) {
	path := filepath.Join(t.TempDir(), "locks")
	first, second := New(path), New(path)
	defer second.Close()
	if !first.Try("write") || second.Try("write") {
		t.Fatal("the lock is not held by the first alone")
	}
	shared, err := unix.Dup(int(first.file.Fd())) // as a child has it between fork and exec
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(shared)
	first.Close()
	if !second.Try("write") {
		t.Error("the lock outlived Close")
	}
}
