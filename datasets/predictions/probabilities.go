package predictions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/metrics"
)

var probabilityPrefixes = []string{"p", "prob", "proba", "probability"}

// probabilityColumns reads the probabilities of a file's rows: an object from label to
// number under "probabilities", or else a column such as p_Yes for each label, or for one of two.
type probabilityColumns struct {
	object    records.Field
	labels    []string
	spellings map[string]string

	unusable records.Tally
	cause    error // of the first that is unusable
}

func newProbabilityColumns(gold *datasets.Split) *probabilityColumns {
	return &probabilityColumns{
		object: records.Named("probabilities", "predicted_probabilities", "prediction.probabilities"),
		labels: gold.Labels, spellings: gold.Spellings(),
	}
}

// labelOf returns the label whose probability a column holds, going by its name as written.
func (c *probabilityColumns) labelOf(column string) (label string, found bool) {
	column = strings.TrimSpace(column)
	at := strings.IndexAny(column, "_ .")
	if at >= 0 && slices.Contains(probabilityPrefixes, strings.ToLower(column[:at])) {
		label, found = c.spellings[datasets.FoldLabel(column[at+1:])]
	}
	return label, found
}

// names returns the folded names of such columns. They tell a header, but not which label a column is for, as of 1 and -1.
func (c *probabilityColumns) names() records.Field {
	var names []string
	for _, prefix := range probabilityPrefixes {
		for _, label := range c.labels {
			names = append(names, prefix+label)
		}
	}
	return c.object.Or(records.Named(names...))
}

// holds reports whether a column, by its name as written, has probabilities.
func (c *probabilityColumns) holds(column string) bool {
	_, found := c.labelOf(column)
	return found || c.object.Has(records.Fold(column))
}

// read returns nil for a row without probabilities. Those that are of no use cost the row nothing else.
func (c *probabilityColumns) read(row *records.Row) map[string]float64 {
	probabilities, err := c.parse(c.entries(row))
	if err != nil {
		c.unusable.Add(row.Line)
		c.cause = cmp.Or(c.cause, err)
		return nil
	}
	return probabilities
}

// entries returns a row's probabilities as an object from label to value, or whatever else stands in their place.
func (c *probabilityColumns) entries(row *records.Row) records.Value {
	if i := row.Index(c.object); i >= 0 && row.HasNested(row.Values[i]) {
		return row.Nested(row.Values[i])
	}
	object := records.Value{Kind: records.Object}
	for i, value := range row.Values {
		label, found := c.labelOf(row.Names[i])
		if found && !records.IsNoValue(value.Text) {
			object.Keys, object.Items = append(object.Keys, label), append(object.Items, value)
		}
	}
	return object
}

func (c *probabilityColumns) parse(object records.Value) (map[string]float64, error) {
	if object.Kind != records.Object {
		return nil, errors.New("they are not an object from each label to its probability")
	}
	if len(object.Keys) == 0 {
		return nil, nil
	}
	probabilities := map[string]float64{}
	for i, key := range object.Keys {
		label, known := c.spellings[datasets.FoldLabel(key)]
		_, repeated := probabilities[label]
		p, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(object.Items[i].Text), ",", ".", 1), 64)
		switch {
		case !known:
			return nil, fmt.Errorf("%s is not one of the labels", records.Quote(key))
		case repeated:
			return nil, fmt.Errorf("%s has two", records.Quote(label))
		case err != nil:
			return nil, fmt.Errorf("that of %s is not a number", records.Quote(key))
		}
		probabilities[label] = p
	}
	metrics.CompleteProbabilities(probabilities, c.labels)
	return probabilities, metrics.CheckProbabilities(probabilities)
}

func (c *probabilityColumns) warn(file *records.Reader) {
	c.unusable.Warn(file, fmt.Sprintf("probabilities that are left out, the first because %v", c.cause))
}
