// Package interrupt turns Ctrl-C into the end of a context.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// exitInterrupted is the status that shells give a process that Ctrl-C has ended.
const exitInterrupted = 130

// Context returns a context that the first Ctrl-C or SIGTERM cancels. The second ends the process at once.
func Context() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitInterrupted)
	}()
	return ctx
}
