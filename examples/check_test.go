package examples_test

import (
	"context"
	"log"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func isQuoted(_ context.Context, source, text string) (float64, error) {
	if strings.Contains(source, text) {
		return 1, nil
	}
	return 0, nil
}

// A check scores a predicted text against its source, so it needs no gold.
// One that needs a model gets it from its runners.Env.
func Example_ownCheck() {
	registry := components.Builtins()
	registry.Checks = append(registry.Checks, runners.CheckDefinition{
		Name:  "quoted",
		Help:  "the share of predictions that their source holds word for word",
		Build: func(runners.Env, *settings.Spec) (runners.Check, error) { return isQuoted, nil },
	})
	if err := runConfig("testdata/check.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// copy: quoted 1.00
	// nearest: quoted 0.00
}
