package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/printable"
)

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan CONFIG",
		Short: "Check a config, and list its cells with the calls, tokens and cost still to come",
		Long: `Check a config and its data as run would, and list its cells with the model calls
that are cached and those still to make. Tokens and cost are estimates, for the
calls still to make. The fine-tunings and soups that those need are listed too.
No model is called or trained. A data file that is not at hand gets a line of its
own, and the cells that do not need it are planned.

It also lists each host, variable, outside file and program that the config
uses, and marks those that need a grant. It needs none itself.`,
		Example: `  claimgrid plan normalization.toml
  claimgrid plan normalization.toml --split test --json`,
		Args: cobra.ExactArgs(1),
	}
	grid, cache := gridFlags(command), cacheFlag(command)
	asJSON := command.Flags().Bool("json", false, "print the plan as JSON")

	command.RunE = func(command *cobra.Command, args []string) error {
		experiment, err := a.load(command, args[0], grid)
		if err != nil {
			return err
		}
		access := experiment.Access()
		plan := &experiments.Plan{Warnings: []string{"the cells are not counted, since that would run a program that has no grant"}}
		if trust.Lacking(access, true) == nil {
			plan, err = experiment.Plan(command.Context(), *cache)
		}
		if err != nil {
			return err
		}
		for _, warning := range plan.Warnings {
			a.say("warning: %s", warning)
		}
		if *asJSON {
			return a.printJSON(struct {
				*experiments.Plan
				Access []trust.Access `json:"access"`
			}{plan, access})
		}
		if err := a.printPlan(plan, grid.Limit); err != nil {
			return err
		}
		_, err = fmt.Fprint(a.stdout, accessText(access))
		return err
	}
	return command
}

func (a *app) printPlan(plan *experiments.Plan, limit int) error {
	header := []string{"dataset", "split", "system", "items", "cached", "to make", "tokens in", "tokens out", "cost"}
	var rows [][]string
	for _, cell := range plan.Cells {
		split := cell.Split
		if cell.Prepared != "" {
			split += " (" + cell.Prepared + ")"
		}
		rows = append(rows, append([]string{cell.Dataset, split, cell.Label(), atMost(cell.Items, cell.ItemsAtMost)}, callColumns(cell.Calls)...))
	}
	if plan.Shared != (experiments.Calls{}) {
		rows = append(rows, append([]string{"", "", "(shared by the cells)", ""}, callColumns(plan.Shared)...))
	}
	total := plan.Total
	columns := len(header)
	if total == (experiments.Calls{}) {
		columns = 4
	} else if total.Usage.Cost == 0 {
		columns--
	}

	if len(rows) > 0 {
		if err := a.printListings(&listing{header[:columns], 3, rows}); err != nil {
			return err
		}
	}

	line := english.Plural(len(plan.Cells), "cell", "")
	if limit > 0 {
		line += ", on the first " + english.Plural(limit, "item", "") + " of each split"
	}
	line += fmt.Sprintf("; %d calls cached, %s to make", total.Cached, callColumns(total)[1])
	if total.ToMake > 0 {
		line += fmt.Sprintf(": about %d tokens in and %d out", total.Usage.InputTokens, total.Usage.OutputTokens)
	}
	switch usage := total.Usage; {
	case usage.Cost > 0 && usage.CostKnown():
		line += ", costing about " + money(usage.Cost)
	case usage.Cost > 0:
		line += ", costing about " + money(usage.Cost) + ", and an unknown amount for the models without a price"
	}
	if total.AtMost {
		line += ".\n≤ marks a count whose prompts depend on replies that are not cached yet"
	}
	_, err := fmt.Fprintln(a.stdout, line+"."+trainings(plan)+absent(plan))
	return err
}

// absent lists the data files that are not at hand.
func absent(plan *experiments.Plan) string {
	if len(plan.Absent) == 0 {
		return ""
	}
	var text strings.Builder
	for _, file := range plan.Absent {
		fmt.Fprintf(&text, "\nNot at hand: %s", printable.Line(file.Name))
		if file.Fetch != "" {
			fmt.Fprintf(&text, " (%s)", printable.Line(file.Fetch))
		}
	}
	fmt.Fprintf(&text, "\n%d more cells need that data: they are not counted, and run refuses them. --data names the data's folder, and --only chooses cells.", len(plan.Unplanned))
	return text.String()
}

func atMost(n int, bound bool) string {
	if bound {
		return "≤" + strconv.Itoa(n)
	}
	return strconv.Itoa(n)
}

// trainings lists the fine-tunings and soups that a run would make.
func trainings(plan *experiments.Plan) string {
	var text strings.Builder
	for _, model := range plan.Trainings {
		if model.Members != nil {
			fmt.Fprintf(&text, "\nTo average: %s", printable.Line(model.Label()))
			continue
		}
		fmt.Fprintf(&text, "\nTo train: %s, %s rows", printable.Line(model.Label()), atMost(model.TrainRows, plan.RowsAtMost))
		if model.DevRows > 0 {
			fmt.Fprintf(&text, " and %s to choose the checkpoint", atMost(model.DevRows, plan.RowsAtMost))
		}
		if model.Hosted {
			text.WriteString("; a hosted job, whose cost is not counted above")
		}
	}
	return text.String()
}

func callColumns(calls experiments.Calls) []string {
	usage := calls.Usage
	return []string{
		strconv.Itoa(calls.Cached), atMost(calls.ToMake, calls.AtMost),
		strconv.Itoa(usage.InputTokens), strconv.Itoa(usage.OutputTokens), costText(usage),
	}
}
