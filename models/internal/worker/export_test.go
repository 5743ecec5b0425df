//go:build python && linux

package worker

// Install gives the tests the interpreter of the locked environment.
var Install = install
