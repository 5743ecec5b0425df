//go:build !linux

package worker

import "syscall"

// tether has nothing to add here to the worker's watch on its standard input.
func tether() *syscall.SysProcAttr { return nil }
