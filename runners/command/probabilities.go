package command

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/trace"
)

// readProbabilities returns those of a reply, if it has any. They must name the reply's label, which shows that both are spelled alike.
func readProbabilities(value json.RawMessage, label string, labels []string) (map[string]float64, error) {
	var given map[string]*float64
	if value != nil && json.Unmarshal(value, &given) != nil {
		return nil, fmt.Errorf("%.100s is not an object of numbers", value)
	}
	if len(given) == 0 {
		return nil, nil
	}
	probabilities := map[string]float64{}
	for name, p := range given {
		if p == nil {
			return nil, fmt.Errorf("%.100s has a null", value)
		}
		probabilities[name] = *p
	}
	metrics.CompleteProbabilities(probabilities, labels)
	if _, named := probabilities[label]; !named {
		return nil, fmt.Errorf("they lack the reply's label %.60q", label)
	}
	if err := metrics.CheckProbabilities(probabilities); err != nil {
		return nil, err
	}
	return probabilities, nil
}

// warnOfProbabilities puts the cause in the item's record, since a cell would list a warning with each item's numbers.
func warnOfProbabilities(ctx context.Context, cause error) {
	trace.Warn(ctx, `the program's "probabilities" are left out: they must map the dataset's labels to numbers from 0 to 1 `+
		`that sum to 1, as in {"Yes": 0.8, "No": 0.2}`)
	trace.Note(ctx, "unusable probabilities", cause.Error())
}
