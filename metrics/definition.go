package metrics

// A Definition is a registry row: a metric, or a family such as R@k.
type Definition struct {
	// Name is matched in any letter case. One that ends in "@k" takes a
	// cutoff, and one that ends in ":LABEL" takes a label of the dataset.
	Name string
	Help string
	Kind Kind

	// Variants may follow the name, each after a colon, as in "ROUGE-1:unicode:stem".
	Variants []Variant

	Build func(Request) (Metric, error)
}

// A Variant is a departure from a metric's default.
type Variant struct {
	Name string
	Help string

	// Default, if above zero, makes the variant take a whole number, as in "rel=2".
	Default int
}

// Options is what metrics may know of the dataset and of the system.
type Options struct {
	// Labels is the fixed label set. Without it any label is accepted in a
	// name, so that names can be checked before the data is read.
	Labels   []string
	Language string

	// Depth is the most documents that the task's official file may rank for an
	// item, or zero if it sets no limit. Evidence below it does not count for a verdict.
	Depth int

	// Ranked is the most documents that the scored system ranks for an item, or zero if that is unknown.
	Ranked int

	// IDsAgree, if set, reports whether the rankings are known to spell ids as the judgments
	// do. It is asked only if no judged document was retrieved for any item.
	IDsAgree func() bool
}

// A Request is a metric's name taken apart.
type Request struct {
	Options
	K     int    // the cutoff, or zero
	Label string // as the dataset spells it

	// Variants holds the number of each variant that takes one, and 1 for
	// each other variant that was named.
	Variants map[string]int
}

// Has reports whether the variant was named.
func (r Request) Has(variant string) bool { return r.Variants[variant] > 0 }

// Mean defines a metric that is the mean of score over the items.
func Mean(name, help string, kind Kind, score func(Case) float64) Definition {
	return Definition{Name: name, Help: help, Kind: kind, Build: func(Request) (Metric, error) {
		return Metric{Score: score}, nil
	}}
}

// Builtins returns the metrics that come with claimgrid.
func Builtins() []Definition {
	return []Definition{
		binary("R@k", "share of the relevant documents that are in the first k", recall),
		binary("P@k", "share of the first k ranks that hold a relevant document", precision),
		binary("Success@k", "whether any relevant document is in the first k", success),
		binary("MAP", "mean average precision", averagePrecision),
		binary("MAP@k", "mean average precision of the first k", averagePrecision),
		binary("MRR", "mean reciprocal rank of the first relevant document", reciprocalRank),
		binary("MRR@k", "mean reciprocal rank within the first k", reciprocalRank),
		binary("Rprec", "precision at the rank that equals the number of relevant documents", rPrecision),
		binary("bpref", "how rarely a document judged not relevant precedes a relevant one", bpref),
		graded("nDCG", "normalized discounted cumulative gain", ndcg),
		graded("nDCG@k", "normalized discounted cumulative gain of the first k", ndcg),

		Mean("accuracy", "share of items with the right label", Label, accuracy),
		macroF1(),
		strictMacroF1(),
		perLabel("F1:LABEL", "F1 of one label", confusion.f1),
		perLabel("P:LABEL", "precision of one label", confusion.precision),
		perLabel("R:LABEL", "recall of one label", confusion.recall),
		labelAveragePrecision(),
		macroAveragePrecision(),
		calibration(),

		feverScore(),
		feverPrecision(),
		feverRecall(),
		feverF1(),
		sciFact(),
		averitecScore(),
		averitecEvidence("AVeriTeC-Q", "METEOR of the first 10 questions, each matched to one gold question", matchQuestions),
		averitecEvidence("AVeriTeC-QA", "the same of the questions with their answers", matchAnswers),

		meteor(),
		rouge("ROUGE-1", "F measure of the words in common, in any script", overlapOf[string]),
		rouge("ROUGE-2", "F measure of the word pairs in common", bigramOverlap),
		rouge("ROUGE-L", "F measure of the longest common subsequence of words", subsequenceOverlap),
		chrF(),
		numberMatch(),
	}
}
