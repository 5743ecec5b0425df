package program

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// An Input is what a program is told of an item beside its id. It holds no gold.
type Input struct {
	Text     string              `json:"text"`
	Evidence []datasets.Document `json:"evidence,omitempty"`
	Fields   datasets.Fields     `json:"fields,omitempty"`
}

// InputOf returns an input as a program gets it.
func InputOf(in datasets.Input) Input { return Input{in.Text, in.Evidence, in.Fields} }

// A Row is an item with its gold, as a program gets it.
type Row struct {
	ID string `json:"id,omitempty"` // left empty in a Request's Body
	Input
	Gold answers.Gold `json:"gold"`
}

// RowOf returns an item as a program gets it.
func RowOf(item datasets.Item) Row { return Row{item.Input.ID, InputOf(item.Input), item.Gold} }

// BodyOf is RowOf for a Request's Body, which has no id.
func BodyOf(item datasets.Item) Row { return Row{Input: InputOf(item.Input), Gold: item.Gold} }

// LabelEntries returns what a first line says of a dataset's labels, which is nothing if it has none.
func LabelEntries(labels []string) map[string]any {
	if len(labels) == 0 {
		return nil
	}
	return map[string]any{"labels": labels}
}

// Rows are the items that a program may learn from.
type Rows struct {
	items []datasets.Item
	key   func() stages.Key // stands for their content
}

// TrainKey returns the key of a program that may learn.
func TrainKey() settings.Key {
	return settings.Key{
		Name: "train", Kind: settings.Bool, Default: true, Help: "gives the program the training rows, if the dataset has any",
	}
}

// TrainingRows returns the rows that load gives, unless the spec's TrainKey declines them. Outside a run load is nil.
func TrainingRows(spec *settings.Spec, load func() ([]datasets.Item, error)) (*Rows, error) {
	if !spec.Bool("train") || load == nil {
		return nil, nil
	}
	items, err := load()
	if err != nil {
		return nil, fmt.Errorf("%w; if the program needs no training rows, set train = false", err)
	}
	return NewRows(items), nil
}

// NewRows returns the rows of some items, or nil if there are none.
func NewRows(items []datasets.Item) *Rows {
	if len(items) == 0 {
		return nil
	}
	r := &Rows{items: items}
	r.key = sync.OnceValue(func() stages.Key {
		hash := sha256.New()
		_ = jsonLines(r.all)(context.Background(), hash) // a row holds only texts and whole numbers
		return stages.Key(fmt.Sprintf("train-%x", hash.Sum(nil)[:16]))
	})
	return r
}

func (r *Rows) all(yield func(Row, error) bool) {
	for _, item := range r.items {
		if !yield(RowOf(item), nil) {
			return
		}
	}
}

// A dataFile is one that the first line names. It is written only when a process needs it.
type dataFile struct {
	key   stages.Key // equal keys mean equal content
	write func(context.Context, io.Writer) error
}

func jsonLines[T any](values iter.Seq2[T, error]) func(context.Context, io.Writer) error {
	return func(ctx context.Context, w io.Writer) error {
		buffered := bufio.NewWriter(w)
		encoder := json.NewEncoder(buffered)
		encoder.SetEscapeHTML(false)
		for value, err := range values {
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				err = encoder.Encode(value)
			}
			if err != nil {
				return err
			}
		}
		return buffered.Flush()
	}
}
