package worker

import "syscall"

// diesWithParent has the kernel kill a child whose parent dies. The child's own process
// group keeps Ctrl-C from it, so that claimgrid alone decides when it stops.
func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
