//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// guardScript waits for the end of its input, which comes however claimgrid ends, and then kills its process group.
const guardScript = `trap '' HUP INT TERM; read line; [ -z "$1" ] || rm -rf -- "$1"; kill -s KILL 0`

// startGroup starts a command in a process group of its own, which also keeps Ctrl-C from it.
// The group is led by a shell, since nothing else would end the command's children if claimgrid were killed.
func startGroup(cmd *exec.Cmd, scratch string) (kill func(), err error) {
	guard := exec.Command("/bin/sh", "-c", guardScript, "claimgrid-guard", scratch)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil { // it stays open until Wait
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	kill = func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}
