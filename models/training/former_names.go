package training

import "context"

type (
	// Lesson is Objective.
	Lesson = Objective
	// Partner is JointRetriever.
	Partner = JointRetriever
	// Syllabus is ExampleSet.
	Syllabus = ExampleSet
)

// Syllabi is ExampleSets.
func (d *Derived) Syllabi(ctx context.Context) ([]ExampleSet, error) { return d.ExampleSets(ctx) }
