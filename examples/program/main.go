// This program is claimgrid with one more metric. It has all of claimgrid's
// commands, and its configs can name the metric "short".
package main

import (
	"context"
	"os"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/metrics"
)

func main() {
	registry := components.Builtins()
	registry.Metrics = append(registry.Metrics, metrics.Mean("short", "share of claims under 100 bytes", metrics.Text, short))
	os.Exit(cli.Main(context.Background(), os.Args[1:], registry, os.Stdout, os.Stderr))
}

func short(c metrics.Case) float64 {
	if len(c.Prediction.Text) < 100 {
		return 1
	}
	return 0
}
