package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster"
)

// taskName is the command that Slurm starts.
const taskName = "slurm-task"

// runOnSlurm queues what is left of a run, or reports on it if nothing is.
func (a *app) runOnSlurm(ctx context.Context, experiment *experiments.Experiment, options experiments.RunOptions) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	options.Notify = func(message string) { a.say("%s", message) }
	summary, err := cluster.Submit(ctx, experiment, options, []string{program, taskName, "--trust"}) // Submit checks the grants
	if err != nil || summary == nil {
		return err
	}
	return a.conclude(options.Out, summary)
}

func (a *app) taskCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     taskName + " FILE",
		Short:   "Do one task of a job that run --executor slurm submitted",
		Example: "  SLURM_ARRAY_TASK_ID=0 claimgrid slurm-task --trust results/slurm/jobs/claimgrid-cells-k3jd9a2m.json",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			progress := a.newProgress("task")
			// The file may be a stranger's, so neither its folders nor its flags count as the user's.
			policy := &trust.Policy{Advice: "Nothing was done. If you trust the file, add --trust."}
			policy.All, _ = command.Flags().GetBool("trust") // it is defined below
			summary, out, err := cluster.RunTask(command.Context(), a.registry, args[0], policy, progress.watch(experiments.RunOptions{}))
			progress.close()
			if err != nil || summary == nil {
				return err
			}
			return a.conclude(out, summary)
		},
	}
	trustFlag(command)
	return command
}
