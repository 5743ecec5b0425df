package joint

import (
	_ "embed"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed summary.tmpl
var summaryPrompt string

// Keys returns the keys that New reads.
func Keys() []settings.Key {
	weight := settings.AtLeast(0)
	return []settings.Key{
		{
			Name: "model", Kind: settings.Model, Required: true,
			Help: "the summariser; if it has a train table, the retriever's model is trained with it",
		},
		{
			Name: "evidence", Kind: settings.Retriever, Required: true, FromFormat: settings.FormatDepth,
			Help: "the dense retriever that finds the passages",
		},
		{
			Name: "prompt", Kind: settings.Prompt, Default: summaryPrompt,
			Help: "the summariser's template, which sees .Claim and .Passages, a text with one passage a line",
		},
		{
			Name: "generator_loss", Kind: settings.Float, Default: 1.0, Range: weight,
			Help: "the weight of the loss that draws the retriever to passages under which the reference summary is " +
				"likely; 0 turns it off",
		},
		{
			Name: "article_loss", Kind: settings.Float, Default: 1.0, Range: weight,
			Help: "the weight of the loss that draws it to passages like the claim's article",
		},
		{
			Name: "attack_loss", Kind: settings.Float, Default: 1.0, Range: weight,
			Help: "the weight of the Cauchy loss between the summary's attackability and the mean of its passages'",
		},
		{
			Name: "nli", Kind: settings.Model,
			Help: "the NLI model whose probability of contradiction is a text's attackability; attack_loss needs it",
		},
		{
			Name: "cauchy_scale", Kind: settings.Float, Default: 0.5, Range: settings.Above(0),
			Help: "the gap in attackability beyond which that loss flattens",
		},
		{
			Name: "candidates", Kind: settings.Int, Default: 20, Range: settings.Between(2, 1000),
			Help: "the passages that the untrained retriever finds for a training row, and that each step ranks anew",
		},
		{
			Name: "train_k", Kind: settings.Int, Default: 5, Range: settings.Between(2, 1000),
			Help: "how many of them the summariser reads in training",
		},
		{Name: "retriever_rate", Kind: settings.Float, Default: 2e-5, Range: settings.Above(0), Help: "the retriever's peak learning rate"},
		{
			Name: "retriever_temperature", Kind: settings.Float, Default: 0.05, Range: settings.Above(0),
			Help: "divides cosines before the softmax that gives each candidate its probability",
		},
	}
}

// objective reads the keys of training.
func objective(spec *settings.Spec) (endpoint.Joint, error) {
	j := endpoint.Joint{
		K: spec.Int("train_k"), Rate: spec.Float("retriever_rate"), Temperature: spec.Float("retriever_temperature"),
		Generator: spec.Float("generator_loss"), Article: spec.Float("article_loss"), Attack: spec.Float("attack_loss"),
		DocumentPrefix: spec.Spec("evidence").Text("document_prefix"),
	}
	if j.Attack > 0 {
		j.CauchyScale = spec.Float("cauchy_scale")
	}
	candidates := spec.Int("candidates")
	switch {
	case j.Attack > 0 && !spec.Has("nli"):
		return j, errors.New(`key "nli" is missing: name an NLI model, or set attack_loss = 0`)
	case j.K > candidates:
		return j, fmt.Errorf(`key "train_k" is %d, and there are only %d candidates to read`, j.K, candidates)
	}
	return j, nil
}
