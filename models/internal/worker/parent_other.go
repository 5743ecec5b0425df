//go:build !linux

package worker

import "syscall"

// diesWithParent has nothing to add here to the worker's watch on its standard input.
func diesWithParent() *syscall.SysProcAttr { return nil }
