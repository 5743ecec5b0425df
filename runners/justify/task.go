package justify

import (
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/trace"
)

// Task returns the task of justifying a verdict. Few datasets have gold for all
// three parts of its answer, and some keep the reference text among the evidence.
func Task() tasks.Definition {
	return tasks.Definition{
		Shape:       datasets.ShapeOf(datasets.Justify),
		Help:        "writes a justification for a claim from its evidence, and may add a verdict",
		Metrics:     []string{"ROUGE-1", "ROUGE-2", "ROUGE-L"},
		Baseline:    "lead",
		Source:      evidenceRead,
		PartialGold: true,
		CheckItems:  tasks.RefuseReferenceAsEvidence,
	}
}

// evidenceRead joins the distinct passages that a method read, which its justification must be faithful to.
func evidenceRead(_ datasets.Input, read []trace.Passage) string {
	var texts []string
	for _, passage := range read {
		texts = lists.AppendNew(texts, passage.Text)
	}
	return strings.Join(texts, "\n")
}
