// Command claimgrid runs fact-checking experiments. See `claimgrid help`.
package main

import (
	"os"

	"github.com/claimgrid/claimgrid/cli"
	_ "github.com/claimgrid/claimgrid/internal/heapfloor"
	"github.com/claimgrid/claimgrid/internal/interrupt"
)

func main() {
	os.Exit(cli.Main(interrupt.Context(), os.Args[1:], nil, os.Stdout, os.Stderr))
}
