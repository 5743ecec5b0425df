package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/datasets/audit"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/table"
)

type splitAudit struct {
	splitName
	audit.Report
}

// A totalFinding sums a finding over the datasets that have a split of its name.
type totalFinding struct {
	Split    string `json:"split"`
	Datasets int    `json:"datasets"`
	audit.Finding
}

func (a *app) dataAuditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit {CONFIG | --format F FILE...}",
		Short: "Find repeats, overlap between splits, placeholder texts and the ceiling on recall",
		Long: `Find what would make a score mislead: repeated items, inputs and gold that are
also in an earlier split, empty or placeholder texts, and recall that no ranking
can reach. Files count as the splits of one dataset, so name the training file
first. Findings do not change the exit status.`,
		Example: `  claimgrid data audit normalization.toml
  claimgrid data audit --format ct25-claimnorm train-por.csv dev-por.csv
  claimgrid data audit --format ct24-rumors English_dev.jsonl --k 5 --json`,
		Args: cobra.MinimumNArgs(1),
	}
	in := dataInputFlags(command)
	cutoffs := command.Flags().IntSlice("k", []int{1, 5, 10}, "`cutoffs` at which to give the ceiling on R@k")
	command.RunE = func(command *cobra.Command, args []string) error {
		if slices.ContainsFunc(*cutoffs, func(k int) bool { return k < 1 }) {
			return fault.Inputf("--k must be at least 1")
		}
		var all []splitAudit
		return a.eachSplit(in, args, func(name splitName, split audit.Split, earlier []audit.Split) error {
			report, err := audit.Inspect(command.Context(), split, earlier, *cutoffs)
			all = append(all, splitAudit{name, report})
			return err
		}, func() error {
			if in.json {
				return a.printJSON(map[string]any{"splits": all, "totals": totalOverlap(all)})
			}
			return a.printAudit(all)
		})
	}
	return command
}

// totalOverlap is the figure that a paper gives for all of a benchmark's languages.
func totalOverlap(all []splitAudit) []totalFinding {
	totals := []totalFinding{}
	for _, s := range all {
		for _, f := range s.Findings {
			if f.Against == "" {
				continue
			}
			i := slices.IndexFunc(totals, func(t totalFinding) bool { return t.Split == s.Split && t.Check == f.Check && t.Against == f.Against })
			if i < 0 {
				i, totals = len(totals), append(totals, totalFinding{Split: s.Split, Finding: audit.Finding{Check: f.Check, Against: f.Against}})
			}
			t := &totals[i]
			t.Datasets, t.Count, t.Loose, t.Of = t.Datasets+1, t.Count+f.Count, t.Loose+f.Loose, t.Of+f.Of
		}
	}
	return slices.DeleteFunc(totals, func(t totalFinding) bool { return t.Datasets < 2 })
}

func (a *app) printAudit(all []splitAudit) error {
	found := table.New(4, "dataset", "split", "finding", "first case", "count", "of", "share", "loosely")
	add := func(name splitName, f audit.Finding) {
		if f.Loose == 0 {
			return
		}
		finding, first := string(f.Check), ""
		if f.Against != "" {
			finding += " with " + f.Against
		}
		if len(f.IDs) > 0 {
			first = "id " + f.IDs[0]
		}
		if slices.Contains([]audit.Check{audit.EmptyInput, audit.EmptyGold, audit.EmptyDocument}, f.Check) {
			first += ` "` + f.Example + `"`
		}
		found.Add(name.Dataset, name.Split, finding, first,
			strconv.Itoa(f.Count), strconv.Itoa(f.Of), share(f.Count, f.Of), strconv.Itoa(f.Loose))
	}
	ceilings := table.New(3, "dataset", "split", "measure", "ceiling", "judged queries")
	hasDuplicates := false
	for _, s := range all {
		for _, f := range s.Findings {
			add(s.splitName, f)
			hasDuplicates = hasDuplicates || f.Check == audit.DuplicateDocument
		}
		for _, c := range s.Ceilings {
			ceilings.Add(s.Dataset, s.Split, fmt.Sprint("R@", c.K), fmt.Sprintf("%.4f", c.Value), strconv.Itoa(c.N))
		}
	}
	for _, t := range totalOverlap(all) {
		add(splitName{fmt.Sprintf("all %d", t.Datasets), t.Split}, t.Finding)
	}
	if err := a.printTables(found, ceilings); err != nil {
		return err
	}
	note := "loosely: the count when case and spacing are ignored. --json has more cases, with their text."
	if len(found.Groups) == 0 {
		note = "No repeats, overlap or empty texts were found."
	}
	if hasDuplicates {
		note += "\nduplicate-document: an earlier one has its text, apart from case, spacing and quotation marks. The order\n" +
			"of ties then moves the scores. With merge_duplicates = true, a dataset counts them as one document."
	}
	_, err := fmt.Fprintln(a.stdout, note)
	return err
}
