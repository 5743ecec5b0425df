package training

type (
	// Lesson is Objective.
	Lesson = Objective
	// Syllabus is ExampleSet.
	Syllabus = ExampleSet
)
