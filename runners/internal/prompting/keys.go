package prompting

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
)

// The values of the "prompting" key.
const (
	zeroShot = "zero-shot"
	fixed    = "fixed-icl"
	adaptive = "adaptive-icl"
)

// Keys returns the keys of a prompted method with the given built-in prompt.
func Keys(prompt string) []settings.Key {
	keys := []settings.Key{
		{Name: "model", Kind: settings.Model, Required: true, Help: "the [models] table of the chat model to ask"},
		{Name: "prompt", Kind: settings.Prompt, Default: prompt, Help: "a template to use in place of the built-in one"},
		{
			Name: "prompting", Kind: settings.Text, Default: zeroShot, Choices: []string{zeroShot, fixed, adaptive},
			Help: "how examples are chosen",
		},
	}
	for _, key := range neighbours.Keys(3) {
		key.When = settings.When{Key: "prompting", Is: []string{fixed}}
		keys = append(keys, key)
	}
	whenAdaptive := settings.When{Key: "prompting", Is: []string{adaptive}}
	return append(keys,
		settings.Key{
			Name: "retriever", Kind: settings.Retriever, Default: "tfidf-cosine", When: whenAdaptive,
			Help: "measures the cosine distance to training items",
		},
		settings.Key{
			Name: "epsilon", Kind: settings.Float, Required: true, Range: settings.Between(0, 2), When: whenAdaptive,
			Help: "a training item is an example if its cosine distance is below this",
		},
		settings.Key{
			Name: "max_examples", Kind: settings.Int, Default: 20, Range: settings.Between(1, 1e6), When: whenAdaptive,
			Help: "the most examples in one prompt",
		},
	)
}

// Shorthands returns a task's methods "zero-shot", "fixed-icl" and
// "adaptive-icl", which are "direct" with that prompting.
func Shorthands(task datasets.Task) []runners.Definition {
	var defs []runners.Definition
	for _, mode := range []struct{ name, help string }{
		{zeroShot, "asks a model, with no examples"},
		{fixed, "asks a model, with the k most similar training items as examples"},
		{adaptive, "asks a model, with every training item within a cosine distance as an example"},
	} {
		defs = append(defs, runners.Definition{
			Task: task, Name: mode.name, Help: mode.help,
			ShortFor: map[string]any{"method": "direct", "prompting": mode.name},
		})
	}
	return defs
}
