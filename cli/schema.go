package cli

import (
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/cli/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of configs, for an editor to complete and check them",
		Long: `Print a JSON Schema of configs, for an editor to complete and check them.

Editors that use Taplo or Tombi find it by a config's first line:

  #:schema ./claimgrid.schema.json`,
		Example: "  claimgrid schema > claimgrid.schema.json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.printJSON(schema.Of(a.registry)) },
	}
}
