package datasets

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

func climateFeverFormat() Format {
	return Format{
		Name:  "climate-fever",
		Help:  "Climate-FEVER: claims about the climate, each with five sentences from Wikipedia",
		Tasks: []Task{Verify, Classify},
		Keys:  labelKeys(),
		Question: "Does what is known about the climate support the claim, refute it, " +
			"do both (DISPUTED), or leave it open (NOT_ENOUGH_INFO)?",
		UsualLabels: map[string]string{"DISPUTED": "conflicting"},
		Read:        readClimateFever,
	}
}

func readClimateFever(task Task, spec *settings.Spec) (*Split, error) {
	fields := NewDocumentFieldReader(spec)
	for _, column := range fields.columns {
		if column.Overlaps(records.Named("evidence_label", "votes", "entropy")) {
			return nil, fault.Inputf(`key "document_fields": the column %v holds the gold, so a method would see the answer`, column)
		}
	}
	sentences := records.Named("evidences")
	split, err := layout{
		id:     records.Named("claim_id", "id"),
		text:   records.Named("claim"),
		label:  records.Named("claim_label", "label"),
		labels: []string{"SUPPORTS", "REFUTES", "NOT_ENOUGH_INFO", "DISPUTED"},
		gold:   sentences,
		more: func(row *records.Row, item *Item) {
			for _, v := range row.List(row.Need(sentences), "the evidences") {
				addClimateSentence(row.Within(v, "an evidence"), item, fields)
			}
		},
	}.read(task, spec)
	if err != nil {
		return nil, err
	}
	return split, fields.Check(spec.Source("path").Name)
}

// addClimateSentence adds a sentence to an item's evidence. It is relevant if it takes a side.
func addClimateSentence(row *records.Row, item *Item, fields *FieldReader) {
	sentence := Document{
		ID:     row.ID(row.Need(records.Named("evidence_id")), "the evidence_id"),
		Text:   row.Text(row.Need(records.Named("evidence")), "the evidence"),
		Fields: fields.Read(row),
	}
	if slices.ContainsFunc(item.Input.Evidence, func(other Document) bool { return other.ID == sentence.ID }) {
		row.Failf("the evidence %s is listed twice: keep one", records.Quote(sentence.ID))
	}
	item.Input.Evidence = append(item.Input.Evidence, sentence)
	switch label := row.Text(row.Get(records.Named("evidence_label")), "the evidence_label"); FoldLabel(label) {
	case "supports", "refutes":
		if item.Gold.Relevance == nil {
			item.Gold.Relevance = map[string]int{}
		}
		item.Gold.Relevance[sentence.ID] = 1
	case "notenoughinfo", "":
	default:
		row.Failf("the evidence_label %s is not SUPPORTS, REFUTES or NOT_ENOUGH_INFO", records.Quote(label))
	}
}
