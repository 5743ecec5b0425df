package cli

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster/slurm"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

func (a *app) referenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reference [NAME]",
		Short: "List the formats, methods, retrievers, providers, derived models and metrics, with their keys",
		Example: `  claimgrid reference
  claimgrid reference bm25`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				return writeEntries(a.stdout, chapters(a.registry), args[0])
			}
			fmt.Fprint(a.stdout, "# Reference\n\nEverything that a config can name. `claimgrid reference` prints this page, and `claimgrid reference NAME` one entry.\n")
			for _, c := range chapters(a.registry) {
				c.write(a.stdout)
			}
			return nil
		},
	}
}

// A chapter of the reference describes one kind of component.
type chapter struct {
	title   string
	entries []entry
}

type entry struct {
	name, help string
	keys       []settings.Key
}

func chapters(registry *components.Registry) []chapter {
	var formats, retrievers, providers, metrics, checks, steps []entry
	for _, s := range registry.Steps {
		steps = append(steps, entry{s.Name, s.Help, s.Keys})
	}
	for _, c := range registry.Checks {
		checks = append(checks, entry{c.Name, c.Help, c.Keys})
	}
	for _, f := range registry.Formats {
		keys := slices.Clone(f.Keys)
		for _, key := range f.SplitKeys {
			key.Name = "SPLIT_" + key.Name
			keys = append(keys, key)
		}
		formats = append(formats, entry{f.Name, fmt.Sprintf("%s (for %s)", f.Help, strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Tasks), "[]"), " ", ", ")), keys})
	}
	for _, r := range registry.Retrievers {
		retrievers = append(retrievers, entry{r.Name, r.Help, r.AllKeys()})
	}
	for _, p := range registry.Providers {
		providers = append(providers, entry{p.Name, p.Help, p.AllKeys()})
	}
	var derived []entry
	for _, p := range registry.Providers {
		if p.TrainKeys != nil {
			derived = append(derived, entry{"train:" + p.Name, "a model fine-tuned from one of provider " + p.Name, training.TrainKeys(p)})
		}
	}
	derived = append(derived, entry{training.Soup, "a model whose weights are a mean of those of fine-tuned models", training.SoupKeys(1)})
	for _, m := range registry.Metrics {
		lines := []string{m.Help}
		for _, variant := range m.Variants {
			lines = append(lines, fmt.Sprintf("- `:%s`: %s", variant.Name, variant.Help))
		}
		metrics = append(metrics, entry{name: m.Name, help: strings.Join(lines, "\n")})
	}

	list := []chapter{
		{"The tables of a config", []entry{
			{"config", "keys before the first table", experiments.Keys()},
			{"dataset", "a [[dataset]] table, which also has `name`, `format`, `prepare`, its splits and its format's keys", experiments.DatasetKeys()},
			{"published", "a [[published]] table, which also has `columns`, `rows` and terms", experiments.PublishedKeys()},
			{"report", "the [report] table", folders.ReportKeys()},
			{"slurm", "the [slurm] table", slurm.Keys()},
		}},
		{"Formats", formats},
		{"Steps that prepare a dataset", steps},
		{"Retrievers, which are the methods of the task retrieve", retrievers},
	}
	for _, m := range registry.Methods {
		title := "Methods of the task " + string(m.Task)
		i := slices.IndexFunc(list, func(c chapter) bool { return c.title == title })
		if i < 0 {
			i, list = len(list), append(list, chapter{title: title})
		}
		help := m.Help
		if m.ShortFor != nil {
			var pairs []string
			for _, key := range slices.Sorted(maps.Keys(m.ShortFor)) {
				pairs = append(pairs, fmt.Sprintf("`%s = %#v`", key, m.ShortFor[key]))
			}
			help += "; short for " + strings.Join(pairs, ", ")
		}
		list[i].entries = append(list[i].entries, entry{m.Name, help, m.Keys})
	}
	return append(list, chapter{"Providers", providers}, chapter{"Derived models", derived}, chapter{"Metrics", metrics}, chapter{"Checks", checks})
}

// write writes a chapter. A key that several entries share is described once.
func (c chapter) write(w io.Writer) {
	fmt.Fprintf(w, "\n## %s\n", c.title)
	for i, e := range c.entries {
		var own []settings.Key
		shared := map[string][]string{}
		for _, key := range e.keys {
			first := slices.IndexFunc(c.entries[:i], func(earlier entry) bool {
				return slices.ContainsFunc(earlier.keys, func(other settings.Key) bool { return reflect.DeepEqual(key, other) })
			})
			if first < 0 {
				own = append(own, key)
			} else {
				shared[c.entries[first].name] = append(shared[c.entries[first].name], "`"+key.Name+"`")
			}
		}
		entry{e.name, e.help, own}.write(w)
		for _, name := range slices.Sorted(maps.Keys(shared)) {
			fmt.Fprintf(w, "\nAs for %s: %s.\n", name, strings.Join(shared[name], ", "))
		}
	}
}

func writeEntries(w io.Writer, chapters []chapter, name string) error {
	var names []string
	found := false
	for _, c := range chapters {
		for _, e := range c.entries {
			family, _, _ := strings.Cut(e.name, ":")
			if names = append(names, e.name, family); strings.EqualFold(e.name, name) || strings.EqualFold(family, name) {
				chapter{c.title, []entry{e}}.write(w)
				found = true
			}
		}
	}
	if !found {
		return fault.Input(suggest.Unknown("name", name, names))
	}
	return nil
}

func (e entry) write(w io.Writer) {
	fmt.Fprintf(w, "\n### %s\n\n%s\n", e.name, e.help)
	if len(e.keys) > 0 {
		fmt.Fprint(w, "\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n")
	}
	for _, key := range e.keys {
		takes, standard, help := string(key.Kind), "", key.Help
		if key.Choices != nil {
			takes = "`" + strings.Join(key.Choices, "`, `") + "`"
		} else if key.Range != nil {
			takes += ", " + key.Range.String()
		}
		switch {
		case key.Required:
			standard = "required"
		case key.Default != nil && key.Kind == settings.Prompt:
			standard = "built in"
		case key.Default != nil:
			standard = "`" + results.Axis{Value: key.Default}.Text() + "`"
		}
		if key.When.Key != "" {
			help += fmt.Sprintf(" (when `%s` is %s)", key.When.Key, strings.Join(key.When.Is, " or "))
		}
		fmt.Fprintf(w, "| `%s` | %s | %s | %s |\n", key.Name, takes, standard, strings.ReplaceAll(help, "|", `\|`))
	}
}
