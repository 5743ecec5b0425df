package command

import (
	"encoding/json"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
)

// readProbabilities returns those of a reply, if it has any. They must name the reply's label, which shows that both are spelled alike.
func readProbabilities(value json.RawMessage, label string) (map[string]float64, error) {
	var probabilities map[string]float64
	if value != nil && json.Unmarshal(value, &probabilities) != nil {
		return nil, models.Failf(models.Unreadable, `the program's "probabilities" must be an object such as {"Yes": 0.8, "No": 0.2}`)
	}
	if len(probabilities) == 0 {
		return nil, nil
	}
	if _, named := probabilities[label]; !named && label != "" {
		return nil, models.Failf(models.Unreadable, `the program's "probabilities" lack its label %.60q: spell both as the dataset does`, label)
	}
	if err := metrics.CheckProbabilities(probabilities); err != nil {
		return nil, models.Failf(models.Unreadable, "%v", err)
	}
	return probabilities, nil
}
