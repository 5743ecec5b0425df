package datasets

import (
	"fmt"

	"github.com/claimgrid/claimgrid/metrics"
)

// A Task names a kind of experiment. It decides which methods and metrics apply.
type Task string

// The built-in tasks.
const (
	Retrieve  Task = "retrieve"  // a query → a ranking of documents
	Normalize Task = "normalize" // a post → its claim
	Classify  Task = "classify"  // a text → a label
	Verify    Task = "verify"    // a claim and its evidence → a verdict
	Justify   Task = "justify"   // a claim and its evidence → a justification
)

// A Shape is what the readers of gold and of predictions need to know of a task.
// Only Task and one kind of answer must be set.
type Shape struct {
	Task Task

	// These are all that a system may answer with. A split has gold if it has a text or a label
	// that the task predicts. Judgments count as gold only where the ranking is the main answer.
	Text, Label, Ranking bool

	Columns          Columns
	PredictedColumns PredictedColumns

	Inputs string // what messages call the inputs, such as "posts"; by default "claim texts"
}

// Columns are the names under which the format table looks for the parts of an item, unless the config names them.
type Columns struct {
	Input     []string // in place of "text", "claim" and the like
	Evidence  []string // without any, the items have no evidence
	Reference []string // of a gold text, beside "target", "reference" and the like
	Label     []string // of a gold label, in place of "label", "verdict" and the like
}

// PredictedColumns are the names that the columns of a task's prediction files usually have.
type PredictedColumns struct {
	Input []string // for a copy of the input, in place of "text", "claim" and the like

	// Text has the names for a predicted text that a copy of the gold may have too.
	// The groups are tried in order, after "prediction" and the like.
	Text [][]string
}

// Check refuses a shape that has no kind of answer, or that names columns which would never be read.
func (s Shape) Check() error {
	switch {
	case s.Main() == "":
		return fmt.Errorf("the task %q answers with nothing: set Text, Label or Ranking in its row", s.Task)
	case !s.Text && len(s.Columns.Reference) > 0:
		return fmt.Errorf("the task %q has Columns.Reference, but answers with no text: set Text, or use Columns.Label", s.Task)
	case !s.Text && len(s.PredictedColumns.Text) > 0:
		return fmt.Errorf("the task %q has PredictedColumns.Text, but answers with no text: set Text, or leave them out", s.Task)
	case !s.Label && len(s.Columns.Label) > 0:
		return fmt.Errorf("the task %q has Columns.Label, but answers with no label: set Label, or use Columns.Reference", s.Task)
	}
	return nil
}

// Predicts reports whether a system may answer with this kind.
func (s Shape) Predicts(kind metrics.Kind) bool {
	return kind == metrics.Text && s.Text || kind == metrics.Label && s.Label || kind == metrics.Ranking && s.Ranking
}

// Main returns the first of text, label and ranking that the task predicts, or "" if it predicts none.
func (s Shape) Main() metrics.Kind {
	for _, kind := range []metrics.Kind{metrics.Text, metrics.Label, metrics.Ranking} {
		if s.Predicts(kind) {
			return kind
		}
	}
	return ""
}

// OnlyRanks reports whether a ranking is the whole answer.
func (s Shape) OnlyRanks() bool { return s.Main() == metrics.Ranking }

// ShapeOf returns the shape of a built-in task. That of any other task has no kind of answer.
func ShapeOf(task Task) Shape {
	shape := builtinShapes[task]
	shape.Task = task
	return shape
}

var builtinShapes = map[Task]Shape{
	Retrieve: {Ranking: true},
	Normalize: {
		Text:    true,
		Columns: Columns{Input: []string{"text", "post", "input"}, Reference: []string{"normalized claim", "claim"}},
		PredictedColumns: PredictedColumns{
			Input: []string{"post", "input"},
			Text:  [][]string{{"normalized claim", "normalised claim"}, {"claim", "text", "target"}},
		},
		Inputs: "posts",
	},
	Classify: {Label: true},
	Verify:   {Label: true, Ranking: true, Columns: Columns{Evidence: []string{"evidence"}}},
	Justify: {
		Text:             true,
		Label:            true,
		Ranking:          true,
		Columns:          Columns{Evidence: []string{"evidence", "article"}, Reference: []string{"justification"}},
		PredictedColumns: PredictedColumns{Text: [][]string{{"justification", "summary", "explanation", "target"}}},
	},
}
