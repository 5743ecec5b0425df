// Package interrupt turns Ctrl-C into the end of a context.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// exitInterrupted is the status that shells give a process that Ctrl-C has ended.
const exitInterrupted = 130

// SameSignal is the time after the first signal within which another is taken for a copy of it.
// timeout, for one, signals a process and then its group. No person types that fast.
const SameSignal = 50 * time.Millisecond

// Context returns a context that the first Ctrl-C, SIGTERM or SIGHUP cancels.
// A later Ctrl-C or SIGTERM ends the process at once.
func Context() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		first := time.Now()
		// The signal has also ended whatever reads the output, such as tee. A write
		// to it must not kill the process while paid calls are in flight.
		signal.Ignore(syscall.SIGPIPE)
		cancel()
		for next := range signals {
			if next != syscall.SIGHUP && time.Since(first) > SameSignal { // a terminal and its shell each send SIGHUP
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx
}
