// Package cli is the claimgrid command as a function, so that a Go program can
// offer it with components of its own.
package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitItemsFailed = 3
)

// errItemsFailed ends a command that did all its work but has failed items.
var errItemsFailed = errors.New("some items failed")

// An app is what every command shares.
type app struct {
	registry       *components.Registry
	stdout, stderr io.Writer
}

// Main runs the command that args name, which exclude the program's own name,
// and returns the exit status: 0 done, 1 failed, 2 bad usage, config or input,
// 3 done but some items failed. A nil registry stands for components.Builtins.
func Main(ctx context.Context, args []string, registry *components.Registry, stdout, stderr io.Writer) int {
	if registry == nil {
		registry = components.Builtins()
	}
	a := &app{registry: registry, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "claimgrid",
		Short: "Run a grid of fact-checking experiments and write a paper's tables and plots",
		Example: `  claimgrid demo
  claimgrid init mine && claimgrid run mine/retrieval.toml`,
		Version:       experiments.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Start", a.demoCommand(), a.initCommand(), a.configsCommand(), a.referenceCommand(), a.schemaCommand())
	addGroup(root, "Run", a.planCommand(), a.trustCommand(), a.runCommand(),
		a.mergeCommand(), a.taskCommand(), a.scoreCommand(), a.serveCommand())
	addGroup(root, "Result", a.reportCommand(), a.runsCommand(), a.exportCommand(), a.graphsCommand(), a.compareCommand(),
		a.selectCommand(), a.submitCommand(), a.bundleCommand(), a.replayCommand())
	root.AddCommand(a.dataCommand(), a.cacheCommand(), a.trainCommand())
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for the process's own
	root.SetOut(stdout)
	root.SetErr(stderr)
	complete(root)
	began := false
	watch(root, &began)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errItemsFailed):
		return exitItemsFailed
	case !began:
		a.say("claimgrid: %v\nSee '%s --help'.", err, command.CommandPath())
		return exitBadInput
	case ctx.Err() != nil:
		a.say("claimgrid: interrupted. What was done is kept: the same command goes on from there.")
		return exitFailed
	case fault.IsInput(err):
		a.say("%v", err)
		return exitBadInput
	default:
		a.say("claimgrid: %v", err)
		return exitFailed
	}
}

// addGroup adds commands that the help lists under one heading.
func addGroup(root *cobra.Command, name string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: name, Title: name + " Commands:"})
	for _, command := range commands {
		command.GroupID = name
		root.AddCommand(command)
	}
}

// watch sets began when a command gets past its flags and arguments, which is
// how errors of usage are known. It also makes an unknown subcommand one of them.
func watch(command *cobra.Command, began *bool) {
	var names []string
	for _, sub := range command.Commands() {
		names = append(names, sub.Name())
		watch(sub, began)
	}
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if run != nil {
			*began = true
			return run(command, args)
		}
		if len(args) > 0 {
			return suggest.Unknown("command", args[0], names)
		}
		return command.Help()
	}
}
