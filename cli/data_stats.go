package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/datasets/audit"
	"github.com/claimgrid/claimgrid/reports/table"
)

type splitStats struct {
	splitName
	audit.Stats
}

func (a *app) dataStatsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stats {CONFIG | --format F FILE...}",
		Short: "Count the items, classes and judgments of each split, and measure its texts",
		Example: `  claimgrid data stats normalization.toml
  claimgrid data stats --format ct25-numerical val_spanish_claims.json --json
  claimgrid data stats --format collection queries.tsv --set corpus=claims.tsv --set qrels=dev.qrels`,
		Args: cobra.MinimumNArgs(1),
	}
	in := dataInputFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		var all []splitStats
		return a.eachSplit(in, args, func(name splitName, split audit.Split, _ []audit.Split) error {
			stats, err := audit.Describe(command.Context(), split.Split)
			all = append(all, splitStats{name, stats})
			return err
		}, func() error {
			if in.json {
				return a.printJSON(map[string]any{"splits": all})
			}
			return a.printTables(lengthTable(all), classTable(all), judgmentTable(all))
		})
	}
	return command
}

func lengthTable(all []splitStats) *table.Table {
	t := table.New(3, "dataset", "split", "texts", "n", "mean words", "median words", "most words", "mean characters")
	for _, s := range all {
		for _, kind := range []struct {
			name string
			audit.Lengths
		}{{"inputs", s.Inputs}, {"gold", s.Gold}, {"evidence", s.Evidence}, {"documents", s.Documents}} {
			if kind.N > 0 {
				t.Add(s.Dataset, s.Split, kind.name, strconv.Itoa(kind.N), fmt.Sprintf("%.1f", kind.Words.Mean),
					fmt.Sprint(kind.Words.Median), strconv.Itoa(kind.Words.Max), fmt.Sprintf("%.1f", kind.Characters.Mean))
			}
		}
	}
	return t
}

func classTable(all []splitStats) *table.Table {
	t := table.New(3, "dataset", "split", "class", "items", "share")
	for _, s := range all {
		for _, class := range s.Classes {
			t.Add(s.Dataset, s.Split, class.Label, strconv.Itoa(class.Count), share(class.Count, s.Items))
		}
	}
	return t
}

func judgmentTable(all []splitStats) *table.Table {
	t := table.New(2, "dataset", "split", "queries", "judged", "relevant", "smallest pool", "largest pool")
	for _, s := range all {
		if s.Judged > 0 || s.Documents.N > 0 {
			t.Add(s.Dataset, s.Split, strconv.Itoa(s.Items), strconv.Itoa(s.Judged), strconv.Itoa(s.Relevant),
				strconv.Itoa(s.Pools.Min), strconv.Itoa(s.Pools.Max))
		}
	}
	return t
}

func share(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }
