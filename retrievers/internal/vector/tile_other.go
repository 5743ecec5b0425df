//go:build !amd64 || purego

package vector

func hasKernel() bool { return false }

func tile(_, _ *float32, _ int, _ *[tileQueries]float32, _ *[tileRows][tileQueries]float32) bool {
	panic("vector: this build has no kernel")
}
