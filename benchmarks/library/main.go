// Command library times claimgrid as a Go library, and prints the seconds.
//
//	library run|plan CONFIG FOLDER
//
// It loads the config and runs or plans it, with its results and its cache in
// FOLDER. It fails if an item does. The config may use the provider "stand-in".
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models"
)

func main() {
	if len(os.Args) != 4 || os.Args[1] != "run" && os.Args[1] != "plan" {
		log.Fatal("usage: library run|plan CONFIG FOLDER")
	}
	start := time.Now()
	if err := perform(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}

func perform(ctx context.Context, action, config, folder string) error {
	registry := components.Builtins()
	registry.Providers = append(registry.Providers, models.Provider{Name: "stand-in", Open: openStandIn})
	experiment, err := experiments.Load(config, registry, experiments.Options{})
	if err != nil {
		return err
	}
	cache := filepath.Join(folder, "cache")
	if action == "plan" {
		_, err := experiment.Plan(ctx, cache)
		return err
	}
	summary, err := experiment.Run(ctx, experiments.RunOptions{Out: filepath.Join(folder, "results"), Cache: cache})
	if err != nil {
		return err
	}
	for _, cell := range summary.Cells {
		if cell.Failed > 0 {
			return fmt.Errorf("%s: %d of %d items failed", cell.Label(), cell.Failed, cell.Items)
		}
	}
	return nil
}
