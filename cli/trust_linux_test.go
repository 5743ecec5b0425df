package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// atTerminal runs a command on a terminal at which a line is typed, and returns its exit status and what it showed.
func atTerminal(t *testing.T, typed string, args ...string) (int, string) {
	t.Helper()
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer user.Close()
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command("claimgrid", args...)
	command.Stdin, command.Stderr = terminal, terminal
	err = command.Start()
	terminal.Close()
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(user, typed)
	shown, _ := io.ReadAll(user) // it ends in an error when the command has left
	_ = command.Wait()
	return command.ProcessState.ExitCode(), string(shown)
}

func TestATerminalAsksForAGrant(t *testing.T) {
	r := newReview(t, sendsFile)
	r.replace("theirs/grid.toml", `provider    = "far"`, `provider = "openai"`) // the program lacks "far", and no system uses the table
	for _, c := range []struct {
		typed         string
		status, later int
	}{{"", 2, 2}, {"no", 2, 2}, {"y", 0, 2}, {"a", 0, 0}} {
		status, shown := atTerminal(t, c.typed, "run", "grid.toml", "--out", "out")
		contains(t, shown, r.path("private/credentials"), "Allow it?")
		if status != c.status || status != 0 && len(r.server.Requests()) > 0 {
			t.Errorf("after %q, the exit status is %d: %s", c.typed, status, shown)
		}
		r.run(c.later)
	}
}
