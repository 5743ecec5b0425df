package training

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// The keys of a [models] table that derive it. The spec of a derived model has
// its provider's keys, and those inside Train or Soup under dotted names, such
// as "train.epochs".
const (
	From  = "from"
	Train = "train"
	Soup  = "soup"
)

// The values of "train.choose_on".
const (
	onDev     = "dev"
	onTrain   = "train"
	onNothing = "none"
)

// The values of "soup.weights".
const (
	uniform       = "uniform"
	byLoss        = "loss"
	byInverseLoss = "inverse-loss"
	greedy        = "greedy"
)

// TrainKeys returns the keys that a fine-tuned model has beside its provider's.
func TrainKeys(provider models.Provider) []settings.Key {
	chooseOn := settings.Key{
		Name: "choose_on", Kind: settings.Text, Default: onDev, Choices: []string{onDev, onTrain, onNothing},
		Help: "where the checkpoint is chosen: on the dev split, or on a slice held out of train; with none, the last is kept",
	}
	if provider.TrainsRemotely {
		chooseOn.Default = onNothing
	}
	rows := settings.Between(1, 1e9)
	own := []settings.Key{
		{
			Name: "on", Kind: settings.Texts,
			Help: "the datasets to learn from, in place of the cell's own; a table's name stands for all its languages",
		},
		{Name: "max_rows", Kind: settings.Int, Range: rows, Help: "learn from a seeded sample of at most this many rows"},
		chooseOn,
		{
			Name: "holdout", Kind: settings.Float, Default: 0.1, Range: &settings.Range{Max: 1, OpenMin: true, OpenMax: true},
			When: settings.When{Key: "choose_on", Is: []string{onTrain}}, Help: "the share of the training rows that is held out",
		},
		{
			Name: "max_dev_rows", Kind: settings.Int, Range: rows,
			When: settings.When{Key: "choose_on", Is: []string{onDev, onTrain}},
			Help: "choose the checkpoint on a seeded sample of at most this many rows",
		},
		{
			Name: "sample_seed", Kind: settings.Int, Default: 1,
			Help: "seeds the choice of rows, apart from the training's own seed",
		},
	}
	if !provider.TrainsRemotely {
		own = append(own, negativeKeys()...)
	}
	from := settings.Key{
		Name: From, Kind: settings.Model, Required: true,
		Help: "the [models] table to start from, whose keys this one inherits",
	}
	return append([]settings.Key{from}, within(Train, slices.Concat(own, provider.TrainKeys))...)
}

// SoupKeys returns the keys that a soup of n named models has beside its
// provider's. Several models come as "soup.of.1", "soup.of.2" and so on.
func SoupKeys(n int) []settings.Key {
	var keys []settings.Key
	for i := range n {
		keys = append(keys, settings.Key{
			Name: "of", Kind: settings.Model, Required: true,
			Help: "the fine-tuned model to average, or a list of them; the soup inherits the keys of the first",
		})
		if n > 1 {
			keys[i].Name += "." + strconv.Itoa(i+1)
		}
	}
	return within(Soup, append(keys,
		settings.Key{
			Name: "seeds", Kind: settings.Floats, Required: n == 1,
			Help: "a member is trained with each of these as its train.seed; optional with several models",
		},
		settings.Key{
			Name: "weights", Kind: settings.Text, Default: uniform, Choices: []string{uniform, byLoss, byInverseLoss, greedy},
			Help: "each member's share: equal, in proportion to its dev loss or to the inverse, or equal among those that help on dev",
		},
	))
}

// within returns keys under the names that they have inside a table.
func within(table string, keys []settings.Key) []settings.Key {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Name = table + "." + keys[i].Name
		if when := &keys[i].When; when.Key != "" {
			when.Key = table + "." + when.Key
		}
	}
	return keys
}

// IsTuned reports whether a model's spec has a Train table.
func IsTuned(spec *settings.Spec) bool { return spec.Has(From) }

// IsDerived reports whether a model's spec has a Train or a Soup table.
func IsDerived(spec *settings.Spec) bool { return IsTuned(spec) || spec.Has("soup.weights") }

// Sources returns what a fine-tuned model's spec asks of the config's datasets:
// their names, or none for the cell's own, and whether it reads their dev splits.
func Sources(spec *settings.Spec) (datasets []string, dev bool) {
	return spec.Texts("train.on"), spec.Text("train.choose_on") == onDev
}

// Ingredients returns the specs under a soup's "of".
func Ingredients(spec *settings.Spec) []*settings.Spec {
	var specs []*settings.Spec
	for key, value := range spec.All() {
		if key.Kind == settings.Model && strings.HasPrefix(key.Name, "soup.of") {
			specs = append(specs, value.(*settings.Spec))
		}
	}
	return specs
}

// part returns the spec that has those of a derived model's values which keys
// declare, found under the prefix, with changes in place of their own.
func part(spec *settings.Spec, prefix string, keys []settings.Key, changes map[string]any) (*settings.Spec, error) {
	table := map[string]any{}
	for key, value := range spec.All() {
		if name, ok := strings.CutPrefix(key.Name, prefix); ok && slices.Contains(settings.Names(keys), name) {
			table[name] = value
		}
	}
	maps.Copy(table, changes)
	decoded, err := settings.Decode(spec.Type, keys, table, nil)
	if err == nil {
		decoded.Name = spec.Name
	}
	return decoded, err
}
