package results

import (
	"fmt"
	"strings"
)

// A DerivedModel is a fine-tuned model or a soup that a run's cells used.
type DerivedModel struct {
	Name     string   `json:"name"` // of its table
	Key      string   `json:"key"`  // covers the recipe, the base's weights and the examples
	Datasets []string `json:"datasets"`
	Cells    []string `json:"cells"` // the ids of those that rest on it

	// Of a fine-tuned model.
	Base      string         `json:"base,omitempty"` // the exact weights that it started from
	Hosted    bool           `json:"hosted,omitempty"`
	Recipe    map[string]any `json:"recipe,omitempty"`
	TrainRows int            `json:"train_rows,omitempty"`
	DevRows   int            `json:"dev_rows,omitempty"`

	GraphRate float64 `json:"graph_rate,omitempty"` // of its graph branch, if it has one
	Retriever string  `json:"retriever,omitempty"`  // the exact weights that a retriever trained with it started from

	// Deployment is where a hosted model was called, if not by its id.
	Deployment string `json:"deployment,omitempty"`

	// Of a soup.
	Members []string `json:"members,omitempty"` // their keys
	Weights string   `json:"weights,omitempty"` // how the shares are set

	// Outcome is nil if no run in this folder had the model, but only its replies.
	Outcome *Outcome `json:"outcome,omitempty"`

	// Folder is where the model lies, if it does. It holds on one machine only,
	// so it is not stored.
	Folder string `json:"-"`
}

// Label names the model among those of its run, as in "tuned (seed 2, on deu)".
func (m DerivedModel) Label() string {
	var traits []string
	if seed, ok := m.Recipe["seed"]; ok {
		traits = append(traits, fmt.Sprint("seed ", seed))
	}
	if m.Weights != "" {
		traits = append(traits, fmt.Sprintf("%s soup of %d", m.Weights, len(m.Members)))
	}
	on := fmt.Sprintf("%d datasets", len(m.Datasets))
	if len(m.Datasets) <= 2 {
		on = strings.Join(m.Datasets, " and ")
	}
	return fmt.Sprintf("%s (%s)", m.Name, strings.Join(append(traits, "on "+on), ", "))
}

// An Outcome is what came of training or mixing a model.
type Outcome struct {
	HostedID  string       `json:"hosted_id,omitempty"`
	Steps     int          `json:"steps,omitempty"`
	KeptStep  int          `json:"kept_step,omitempty"`
	DevLoss   float64      `json:"dev_loss,omitempty"`  // of the step kept
	Truncated int          `json:"truncated,omitempty"` // examples that were cut to fit
	Curve     []Checkpoint `json:"curve,omitempty"`

	Shares []float64 `json:"shares,omitempty"` // of a soup's members
	Trials []Trial   `json:"trials,omitempty"` // of a greedy soup
}

// A Checkpoint is a model's score on its dev rows after some steps.
type Checkpoint struct {
	Step     int                `json:"step"`
	Loss     float64            `json:"loss"`
	Accuracy float64            `json:"accuracy,omitempty"`
	MacroF1  float64            `json:"macro_f1,omitempty"`
	F1       map[string]float64 `json:"f1,omitempty"`
	Score    float64            `json:"score"` // what the recipe chooses by; higher is better
}

// A Trial is the score on dev of a soup with these shares.
type Trial struct {
	Shares []float64 `json:"shares"`
	Score  float64   `json:"score"`
}
