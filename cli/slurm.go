package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/engine"
)

// taskName is the command that Slurm starts.
const taskName = "slurm-task"

// submit queues what is left of a run, or reports on it if nothing is.
func (a *app) submit(ctx context.Context, experiment *engine.Experiment, options engine.RunOptions) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	options.Models.Notify = func(message string) { a.say("%s", message) }
	summary, err := experiment.Submit(ctx, options, []string{program, taskName})
	if err != nil || summary == nil {
		return err
	}
	return a.conclude(options.Out, summary)
}

func (a *app) taskCommand() *cobra.Command {
	return &cobra.Command{
		Use:     taskName + " FILE",
		Short:   "Do one task of a job that run --executor slurm submitted",
		Example: "  SLURM_ARRAY_TASK_ID=0 claimgrid slurm-task results/slurm/jobs/claimgrid-cells-k3jd9a2m.json",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			progress := a.newProgress("task")
			summary, out, err := engine.RunTask(command.Context(), a.registry, args[0], progress.watch(engine.RunOptions{}))
			progress.close()
			if err != nil || summary == nil {
				return err
			}
			return a.conclude(out, summary)
		},
	}
}
