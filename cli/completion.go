package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/claimgrid/claimgrid/configs"
)

// complete tells shells what a command and those under it take, going by the
// words that their help uses: CONFIG, DIR and `folder`.
func complete(command *cobra.Command) {
	for _, sub := range command.Commands() {
		complete(sub)
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if takes, _ := pflag.UnquoteUsage(flag); takes == "folder" {
			_ = command.MarkFlagDirname(flag.Name) // the flag exists
		}
	})
	_, argument, _ := strings.Cut(command.Use, " ")
	switch {
	case command.ValidArgs != nil || command.ValidArgsFunction != nil || command.HasSubCommands():
	case strings.HasPrefix(argument, "CONFIG"):
		command.ValidArgsFunction = completeConfig
	case strings.HasPrefix(argument, "DIR"):
		command.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case argument == "":
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
}

// completeConfig offers TOML files, and the built-in configs once a word begins
// like one of them and like no file.
func completeConfig(_ *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	names := slices.DeleteFunc(configs.Names(), func(name string) bool { return !strings.HasPrefix(name, begun) })
	if files, _ := filepath.Glob(begun + "*"); begun != "" && len(names) > 0 && len(files) == 0 {
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return []string{"toml"}, cobra.ShellCompDirectiveFilterFileExt
}
