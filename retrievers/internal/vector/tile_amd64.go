//go:build !purego

package vector

import "golang.org/x/sys/cpu"

func hasKernel() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

// tile multiplies tileRows consecutive rows by a panel of queries. It reports
// whether any product reaches its query's floor, and fills estimates only then.
// dim is at least 1.
//
//go:noescape
func tile(rows, panel *float32, dim int, floors *[tileQueries]float32, estimates *[tileRows][tileQueries]float32) bool
