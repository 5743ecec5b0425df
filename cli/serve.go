package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/cli/server"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
)

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve CONFIG",
		Short: "Offer a config's systems as a REST API and a web page",
		Long: `Offer the systems of a justify or verify config as a REST API and a web page.

Fine-tuned models are trained before the server listens. An index is built by the
first request that needs it, unless the cache has it. /openapi.json describes the routes.

Clients send a token as "Authorization: Bearer TOKEN". The server makes one and
prints its address with it, unless ` + server.TokenVariable + ` holds your own. An address
other than loopback needs your own.`,
		Example: `  claimgrid serve safe.toml
  claimgrid serve safe.toml --only system=extractive --addr 127.0.0.1:9000
  CLAIMGRID_TOKEN=$(cat token) claimgrid serve safe.toml --addr 0.0.0.0:8421 --allow-host lab.example.org`,
		Args: cobra.ExactArgs(1),
	}
	var options server.Options
	var run experiments.RunOptions
	grid, cache := gridFlags(command), cacheFlag(command)
	flags := command.Flags()
	flags.StringVar(&options.Address, "addr", "127.0.0.1:8421", "listen on `HOST:PORT`; port 0 takes a free one")
	flags.StringSliceVar(&options.Hosts, "allow-host", nil,
		"host `names` by which clients may reach the server, beside localhost; needs a token")
	flags.IntVar(&options.MaxRequests, "max-requests", 64, "work on at most `N` requests at once, and answer 429 to others")
	flags.DurationVar(&options.Timeout, "timeout", 5*time.Minute, "give up on a request after this `duration`")
	flags.BoolVar(&run.Offline, "offline", false, "answer from the cache alone")
	budgetFlag(command, &run)
	trustFlag(command)

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		options.Token, options.Say = os.Getenv(server.TokenVariable), a.say
		if err := options.Check(); err != nil {
			return fault.Input(err)
		}
		query := "" // the user's own token is not printed, since the output may go to a log
		if options.Token == "" {
			options.Token = rand.Text()
			query = "/?token=" + options.Token
		}
		run.Cache = *cache
		grid.Set = slices.Insert(grid.Set, 0, "baselines=false")
		experiment, err := a.load(command, args[0], grid)
		if err != nil {
			return err
		}
		if task := experiment.Grid.Task; !server.Serves(task) {
			return fault.Inputf("%s: the task is %s, and only %s can be served", args[0], task.Task, a.servedTasks())
		}

		// A port that is taken should not come to light after an hour of training.
		listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", options.Address)
		if err != nil {
			return fmt.Errorf("%w; --addr chooses another address", err)
		}
		defer listener.Close()
		run.Notify = func(message string) { a.say("%s", message) }
		service, err := server.Open(command.Context(), experiment, run)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, service.Close()) }()
		for _, warning := range service.Warnings {
			a.say("warning: %s", warning)
		}
		systems := slices.DeleteFunc(service.Systems, func(s server.System) bool { return !s.Summarizes && !s.Verifies })
		if len(systems) == 0 {
			return fault.Inputf("%s: no system writes a summary or gives a verdict that is more than a guess", args[0])
		}
		s := server.New(experiment.Grid.Name, systems, options)
		fmt.Fprintln(a.stdout, server.URL(listener)+query)
		a.say("Serving %s. Ctrl-C stops it.", experiment.Grid.Name)
		return s.Serve(command.Context(), listener)
	}
	return command
}

// servedTasks names the tasks that can be served, as in "justify and verify".
func (a *app) servedTasks() string {
	var names []string
	for _, task := range a.registry.Tasks {
		if server.Serves(task) {
			names = append(names, string(task.Task))
		}
	}
	slices.Sort(names)
	return english.WordSeries(names, "and")
}
