package preparation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/settings"
)

func commandStep() Definition {
	return Definition{
		Name:   "command",
		Help:   "a program of your own, which is sent each row with its gold, and keeps, changes or drops it",
		Keys:   program.Keys(),
		Result: "processed",
		Build:  buildCommand,
	}
}

// A commandReply has the parts of a row that change. So does its Gold, of the gold.
type commandReply struct {
	ID       json.RawMessage            `json:"id"`
	Drop     any                        `json:"drop"` // a reason, or true
	Text     *string                    `json:"text"`
	Evidence *[]datasets.Document       `json:"evidence"`
	Fields   datasets.Fields            `json:"fields"`
	Gold     map[string]json.RawMessage `json:"gold"`
}

type commandOutcome struct {
	row     datasets.Item
	dropped error
}

func buildCommand(env Env, spec *settings.Spec) (Step, error) {
	opened, err := env.Programs.Open(spec, "step", program.LabelEntries(env.Labels))
	return func(ctx context.Context, row datasets.Item) (datasets.Item, error) {
		request := program.Request{ID: row.Input.ID, Body: program.BodyOf(row), Language: env.Language}
		outcome, err := program.Ask(ctx, opened, request, func(line []byte) (commandOutcome, error) {
			return readCommandReply(line, row, env.Labels)
		})
		switch {
		case models.StatusOf(err) == models.ProgramError: // to drop the row could raise a score, and to keep it would mix two datasets
			return row, fault.Fatal(fmt.Errorf("row %s: %w: a step must keep, change or drop every row", row.Input.ID, err))
		case err != nil:
			return row, err
		}
		return outcome.row, outcome.dropped
	}, err
}

func readCommandReply(line []byte, row datasets.Item, labels []string) (commandOutcome, error) {
	var reply commandReply
	if err := decodeKnownKeys(line, &reply); err != nil {
		return commandOutcome{}, fmt.Errorf(`%w: a step replies with "drop", or with any of "text", "evidence", "fields" and "gold"`, err)
	}
	switch drop := reply.Drop; drop {
	case nil, false, "":
	case true:
		return commandOutcome{dropped: Drop("dropped", "")}, nil
	default:
		reason, isText := drop.(string)
		if !isText {
			return commandOutcome{}, errors.New(`its "drop" must be a reason, true or false`)
		}
		return commandOutcome{dropped: Drop(reason, "")}, nil
	}
	changed, err := reply.apply(row)
	if err != nil {
		return commandOutcome{}, err
	}
	return commandOutcome{row: changed}, checkChanged(row, changed, labels)
}

// apply returns the row with the reply's changes. It shares no changed part with the given row.
func (r commandReply) apply(row datasets.Item) (datasets.Item, error) {
	if r.Text != nil {
		row.Input.Text = *r.Text
	}
	if r.Evidence != nil {
		row.Input.Evidence = *r.Evidence
	}
	if len(r.Fields) > 0 {
		fields := datasets.Fields{}
		maps.Copy(fields, row.Input.Fields)
		maps.Copy(fields, r.Fields)
		row.Input.Fields = fields
	}
	if len(r.Gold) == 0 {
		return row, nil
	}
	var parts map[string]json.RawMessage
	before, _ := json.Marshal(row.Gold) // it has only texts and whole numbers
	_ = json.Unmarshal(before, &parts)
	maps.Copy(parts, r.Gold)
	after, _ := json.Marshal(parts)
	row.Gold = answers.Gold{}
	if err := decodeKnownKeys(after, &row.Gold); err != nil {
		return row, fmt.Errorf(`in its "gold": %w`, err)
	}
	return row, nil
}

// checkChanged refuses what a dataset's file could not hold either.
func checkChanged(before, after datasets.Item, labels []string) error {
	if label := after.Gold.Label; label != before.Gold.Label && !slices.Contains(labels, label) {
		return fmt.Errorf("its gold label %q is not one of the dataset's: %s", label, strings.Join(labels, ", "))
	}
	ids := map[string]bool{}
	for _, document := range after.Input.Evidence {
		if document.ID == "" || ids[document.ID] {
			return fmt.Errorf(`each document of its "evidence" needs an id of its own, and one has %q`, document.ID)
		}
		ids[document.ID] = true
	}
	return nil
}

// decodeKnownKeys refuses a key that the value lacks, since a misspelt change would be no change.
func decodeKnownKeys(data []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
