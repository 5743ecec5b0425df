package prompting

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
)

// The values of the "prompting" key.
const (
	zeroShot = "zero-shot"
	chosen   = "chosen"
	fixed    = "fixed-icl"
	adaptive = "adaptive-icl"
)

// The values of the "example_order" key.
const (
	similarLast  = "similar-last"
	similarFirst = "similar-first"
	shuffled     = "shuffled"
)

// Keys returns the keys of a prompted method with the given built-in prompt.
func Keys(prompt string) []settings.Key {
	return slices.Concat(
		ask.Keys(prompt),
		[]settings.Key{
			{
				Name: "prompting", Kind: settings.Text, Default: zeroShot, Choices: []string{zeroShot, chosen, fixed, adaptive},
				Help: "how examples are chosen",
			},
		},
		onlyWhen([]string{chosen},
			settings.Key{
				Name: "examples", Kind: settings.Texts,
				Help: "the ids of the training items to show, in order; if not given, some are drawn",
			},
			settings.Key{
				Name: "per_class", Kind: settings.Int, Default: 1, Range: settings.Between(1, 1e6),
				Help: "how many examples to draw of each label, or in all if the dataset has no labels",
			},
		),
		onlyWhen([]string{fixed}, neighbours.SearchKeys(3)...),
		onlyWhen([]string{adaptive},
			settings.Key{
				Name: "retriever", Kind: settings.Retriever, Default: "tfidf-cosine",
				Help: "measures the cosine distance to training items",
			},
			settings.Key{
				Name: "epsilon", Kind: settings.Float, Required: true, Range: settings.Between(0, 2),
				Help: "a training item is an example if its cosine distance is below this",
			},
			settings.Key{
				Name: "max_examples", Kind: settings.Int, Default: 20, Range: settings.Between(1, 1e6),
				Help: "the most examples in one prompt",
			},
		),
		WithExamples(append([]settings.Key{
			{
				Name: "examples_from", Kind: settings.Datasets,
				Help: "the datasets whose train splits give the examples, in place of the item's own",
			},
			{
				Name: "example_order", Kind: settings.Text, Default: similarLast, Choices: []string{similarLast, similarFirst, shuffled},
				Help: "where the most similar example stands; chosen examples stay as listed unless shuffled",
			},
			{Name: "example_seed", Kind: settings.Int, Default: 1, Help: "seeds the draw of chosen examples, and the shuffle"},
			{
				Name: "context_budget", Kind: settings.Int, Range: settings.AtLeast(1),
				Help: "drop examples until the prompt has at most this many tokens; the model's context_window holds too",
			},
		}, neighbours.DuplicateKeys()...)...),
	)
}

// WithExamples confines keys to the kinds of prompting that show examples.
func WithExamples(keys ...settings.Key) []settings.Key {
	return onlyWhen([]string{chosen, fixed, adaptive}, keys...)
}

func onlyWhen(modes []string, keys ...settings.Key) []settings.Key {
	for i := range keys {
		keys[i].When = settings.When{Key: "prompting", Is: modes}
	}
	return keys
}

// ReplyKey returns the key "reply".
func ReplyKey() settings.Key {
	return settings.Key{
		Name: "reply", Kind: settings.Text, Default: "json", Choices: []string{"json", "text"},
		Help: "the form that is asked for, trained on and read: " +
			"a JSON object, or the bare answer for a model such as T5 that can't write braces",
	}
}

// KeysByReply is Keys with the key "reply", and with a built-in prompt for each form of reply.
func KeysByReply(jsonPrompt, textPrompt string) []settings.Key {
	keys := Keys(jsonPrompt)
	i := slices.Index(settings.Names(keys), "prompt")
	return slices.Replace(keys, i, i+1, append([]settings.Key{ReplyKey()}, ByReply(keys[i], jsonPrompt, textPrompt)...)...)
}

// ByReply declares a key once for each form of reply, each time with its own default.
func ByReply(key settings.Key, jsonDefault, textDefault any) []settings.Key {
	forJSON, forText := key, key
	forJSON.When, forJSON.Default = settings.When{Key: "reply", Is: []string{"json"}}, jsonDefault
	forText.When, forText.Default = settings.When{Key: "reply", Is: []string{"text"}}, textDefault
	return []settings.Key{forJSON, forText}
}

// Shorthands returns a task's methods "zero-shot", "chosen", "fixed-icl" and
// "adaptive-icl", which are "direct" with that prompting.
func Shorthands(task datasets.Task) []runners.Definition {
	var defs []runners.Definition
	for _, mode := range []struct{ name, help string }{
		{zeroShot, "asks a model, with no examples"},
		{chosen, "asks a model, with the same examples of each label for every item"},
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
