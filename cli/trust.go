package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// everyGrant is the value of --withdraw that stands for all the ids.
const everyGrant = "all"

func (a *app) trustCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "trust CONFIG | trust --list | trust --withdraw ID",
		Short: "Show what a config asks for, and remember those grants",
		Long: `Show what a config asks for, and remember those grants for this user.

A config needs a grant to send a variable's value to a host other than its
vendor's or loopback, to send a model a file from outside the config's folder and
the data folder, to run a program, to run a model's own code, and to store replies
under an identity that another model has by default. plan lists the same without
granting it, and --trust grants it for one command.`,
		Example: `  claimgrid trust theirs.toml
  claimgrid trust --list
  claimgrid trust --withdraw 3fa9c2d1`,
		Args: cobra.MaximumNArgs(1),
	}
	grid, flags := gridFlags(command), command.Flags()
	_ = flags.MarkHidden("limit") // it changes nothing that a config asks for
	list := flags.Bool("list", false, "list the remembered grants, with their ids")
	withdraw := flags.StringSlice("withdraw", nil, "forget the grants with these `ids`, or "+everyGrant)
	command.MarkFlagsMutuallyExclusive("list", "withdraw")

	command.RunE = func(command *cobra.Command, args []string) error {
		store := trust.UserStore()
		switch {
		case (len(args) == 1) == (*list || *withdraw != nil):
			return fault.Inputf("trust takes a config, or --list, or --withdraw ID")
		case *list:
			return a.listGrants(store)
		case *withdraw != nil:
			return a.withdrawGrants(store, *withdraw)
		}
		experiment, err := a.load(command, args[0], grid)
		if err != nil {
			return err
		}
		access := experiment.Grid.Access()
		missing := trust.Lacking(access, false)
		if err := store.Add(missing...); err != nil {
			return err
		}
		if _, err := fmt.Fprint(a.stdout, accessText(experiment.Grid.Access())); err != nil {
			return err
		}
		if missing == nil {
			a.say("%s lacks no grant.", args[0])
		} else {
			a.say("Remembered %s in %s. \"claimgrid trust --list\" shows them all.", english.Plural(len(missing), "grant", ""), store.Dir)
		}
		return nil
	}
	return command
}

func (a *app) listGrants(store trust.Store) error {
	grants, err := store.List()
	if err != nil {
		return err
	}
	if grants == nil {
		a.say("No grant is remembered.")
	}
	list := table.New(2, "id", "a config may")
	for _, grant := range grants {
		list.Add(trust.ID(grant), grant.String())
	}
	return a.printTables(list)
}

func (a *app) withdrawGrants(store trust.Store, ids []string) error {
	grants, err := store.List()
	if err != nil {
		return err
	}
	if slices.Contains(ids, everyGrant) {
		a.say("Withdrew %s.", english.Plural(len(grants), "grant", ""))
		return store.Clear()
	}
	for _, id := range ids {
		i := slices.IndexFunc(grants, func(grant settings.Grant) bool { return trust.ID(grant) == id })
		if i < 0 {
			return fault.Inputf("no remembered grant has the id %q: \"claimgrid trust --list\" shows the ids", id)
		}
		if err := store.Withdraw(grants[i]); err != nil {
			return err
		}
		a.say("Withdrew the grant to %s.", printable.Line(grants[i].String()))
	}
	return nil
}

// accessText lists what a config would do, a line for each thing. It is empty if there is nothing.
func accessText(list []trust.Access) string {
	if len(list) == 0 {
		return ""
	}
	notes := map[trust.Status]string{trust.Granted: " (granted)", trust.Missing: " (needs a grant)"}
	var text strings.Builder
	text.WriteString("The config would:\n")
	for _, access := range list {
		fmt.Fprintf(&text, "  %s%s\n", printable.Line(access.String()), notes[access.Status])
	}
	return text.String()
}

// trustFlag adds --trust to a command that runs a config.
func trustFlag(command *cobra.Command) {
	command.Flags().Bool("trust", false, "grant, for this command, all that the config asks for; plan lists it")
}

// policy returns what the user of a command allows a config in the given folder.
func (a *app) policy(command *cobra.Command, folder string, options experiments.Options) *trust.Policy {
	p := trust.NewPolicy(folder, options.Data, options.Set)
	p.All, _ = command.Flags().GetBool("trust") // a command that runs nothing has no such flag
	p.Advice += " --trust grants it for one command."
	screen, isFile := a.stderr.(*os.File)
	if isFile && term.IsTerminal(int(screen.Fd())) && term.IsTerminal(int(os.Stdin.Fd())) {
		p.Ask = func(config string, missing []settings.Grant) (trust.Answer, error) {
			return a.ask(command.Context(), trust.Describe(config, missing))
		}
	}
	return p
}

// storedPolicy is policy for the config in a results folder.
func (a *app) storedPolicy(command *cobra.Command, dir string, options experiments.Options) *trust.Policy {
	p := a.policy(command, dir, options)
	p.Nearby = []string{".", filepath.Dir(paths.Absolute(dir))}
	p.Advice = "Nothing was done. If those are files of your data folder, name it with --data. If you trust the results, add --trust."
	return p
}

// cacheOfRun returns the cache that a stored run names, which holds the models that it trained.
// The results may be a stranger's, so it returns the usual one unless the run is the user's own or is trusted.
func (a *app) cacheOfRun(run, usual string, policy *trust.Policy) string {
	named := folders.ReadPlaces(run).Cache
	if _, err := os.Stat(named); err != nil || paths.Real(named) == paths.Real(usual) {
		return usual
	}
	config, _ := folders.ReadFile(run, folders.ConfigFile) // without it, the run cannot be loaded either
	if policy.All || policy.Store.UsedCache(string(config), named) {
		return named
	}
	a.say("The results name the cache %s, but no run of yours is known to have used it, so %s is used. "+
		"If it is yours, name it with --cache.", named, usual)
	return usual
}

// ask puts grants to the user at the terminal.
func (a *app) ask(ctx context.Context, grants string) (trust.Answer, error) {
	a.say("%s", grants)
	fmt.Fprint(a.stderr, "Allow it? [y]es, this time; [a]lways; [N]o: ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of the input is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return trust.No, context.Cause(ctx)
	case word := <-typed:
		return map[string]trust.Answer{"y": trust.Once, "yes": trust.Once, "a": trust.Always, "always": trust.Always}[word], nil
	}
}
