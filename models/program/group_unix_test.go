//go:build unix

package program_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// watchPipe makes the pipe that a program with the fault "fork" and its child hold open. The first
// function returns once both run, and the second once both have ended.
func watchPipe(t *testing.T) (started, ended func()) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("WATCHED_PIPE", path)
	var pipe *os.File
	started = func() {
		pipe, _ = os.Open(path)
		if _, err := pipe.Read(make([]byte, 100)); err != nil {
			t.Error(err)
		}
	}
	return started, func() {
		if _, err := io.ReadAll(pipe); err != nil {
			t.Error(err)
		}
		_ = pipe.Close()
	}
}

func TestAnInterruptEndsAProgramAndItsChildren(t *testing.T) {
	started, ended := watchPipe(t)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		started()
		interrupt()
	}()
	b := newBench(t, map[string]any{"fault": "fork"})
	if _, err := b.run(ctx, 4, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	ended()
}

func TestAKillEndsAProgramAndItsChildren(t *testing.T) {
	if os.Getenv("WATCHED_PIPE") != "" { // this is the process that is killed
		_, err := newBench(t, map[string]any{"fault": "fork"}).run(t.Context(), 4, 1)
		t.Fatal(err)
	}
	started, ended := watchPipe(t)
	victim := exec.Command(os.Args[0], "-test.run", t.Name())
	victim.Env = append(victim.Environ(), "TMPDIR="+t.TempDir())
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	started()
	_ = victim.Process.Kill()
	_ = victim.Wait()
	ended()
}
