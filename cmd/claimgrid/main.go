// Command claimgrid runs fact-checking experiments. See `claimgrid help`.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/claimgrid/claimgrid/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Main(ctx, os.Args[1:], nil, os.Stdout, os.Stderr))
}
