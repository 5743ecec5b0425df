package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init DIR",
		Short: "Write the demo's configs and data, the built-in prompts and example programs, to edit",
		Example: `  claimgrid init mine && claimgrid run mine/normalization.toml
  claimgrid init . --helper`,
		Args: cobra.ExactArgs(1),
	}
	onlyHelper := command.Flags().Bool("helper", false, "write only "+helperName+", which makes Python functions into components")

	command.RunE = func(_ *cobra.Command, args []string) error {
		if *onlyHelper {
			return a.initHelper(args[0])
		}
		return a.initFolder(args[0])
	}
	return command
}

// helperName is the file that a user's Python programs import.
const helperName = "claimgrid.py"

func (a *app) initHelper(dir string) error {
	helper, _ := fs.ReadFile(configs.Demo(), "programs/"+helperName) // it is built in
	if err := writeNewFiles(dir, map[string][]byte{helperName: helper}); err != nil {
		return err
	}
	a.say("Wrote %s. A script beside it can now import claimgrid.", filepath.Join(dir, helperName))
	return nil
}

func (a *app) initFolder(dir string) error {
	files := a.builtinPrompts()
	err := fs.WalkDir(configs.Demo(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(configs.Demo(), name)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := writeNewFiles(dir, files); err != nil {
		return err
	}
	a.say("Wrote %d files. Try: claimgrid run %s", len(files), filepath.Join(dir, "normalization.toml"))
	return nil
}

// writeNewFiles writes files by their paths under dir, or none of them if one exists.
func writeNewFiles(dir string, files map[string][]byte) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fault.Inputf("%s is a file: name a folder", dir)
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fault.Inputf("%s exists, and init overwrites nothing: choose another folder", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		if err := atomicfile.WriteFile(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

// builtinPrompts returns the text of each built-in prompt, by a path named for the first component that has it.
func (a *app) builtinPrompts() map[string][]byte {
	files, written := map[string][]byte{}, map[string]bool{}
	add := func(name string, keys []settings.Key) {
		for _, key := range keys {
			text := fmt.Sprint(key.Default)
			if key.Kind != settings.Prompt || key.Default == nil || written[text] {
				continue
			}
			written[text] = true
			path := "prompts/" + name
			if key.Name != "prompt" {
				path += "-" + strings.TrimSuffix(key.Name, "_prompt")
			}
			// A prompt that replaces the standard one under some value of a key is named for that value.
			if standard, ok := settings.Find(settings.Applicable(keys, nil), key.Name); ok && standard.Default != key.Default {
				path += "-" + key.When.Is[0]
			}
			if strings.Contains(text, "{{") {
				files[path+".tmpl"] = []byte(text)
			} else {
				files[path+".txt"] = []byte(text)
			}
		}
	}
	for _, method := range a.registry.Methods {
		// The prompts of the method that a task's short names stand for are the task's own.
		standsForIt := func(d runners.Definition) bool { return d.Task == method.Task && d.ShortFor["method"] == method.Name }
		if slices.ContainsFunc(a.registry.Methods, standsForIt) {
			add(string(method.Task), method.Keys)
		} else {
			add(string(method.Task)+"-"+method.Name, method.Keys)
		}
	}
	for _, retriever := range a.registry.Retrievers {
		add(retriever.Name, retriever.Keys)
	}
	for _, step := range a.registry.Steps {
		add("prepare-"+step.Name, step.Keys)
	}
	for _, check := range a.registry.Checks {
		add("check-"+check.Name, check.Keys)
	}
	return files
}
