package worker

import "syscall"

// tether has the kernel kill a child whose parent dies. The child's own process
// group keeps Ctrl-C from it, so that claimgrid alone decides when it stops.
func tether() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
