package datasets

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func sciFactFormat() Format {
	return Format{
		Name:  "scifact",
		Help:  "SciFact: scientific claims, each with the abstracts and sentences that support or contradict it",
		Tasks: []Task{Verify, Retrieve, Classify},
		Keys: layoutKeys(
			settings.Key{Name: "corpus", Kind: settings.File, Help: "the abstracts"},
			settings.Key{
				Name: "unit", Kind: settings.Text, Default: "abstract", Choices: []string{"abstract", "sentence"},
				Help: "what one document is; a sentence is named DOC_ID:N",
			},
		),
		Metrics: map[Task][]string{
			Verify: {"SciFact:abstract-label", "SciFact:abstract-rationale", "SciFact:sentence", "SciFact:sentence-label"},
		},
		UsualLabels: map[string]string{contradicts: "refutes"},
		Read:        readSciFact,
	}
}

func readSciFact(task Task, spec *settings.Spec) (*Split, error) {
	sentences := spec.Text("unit") == "sentence"
	split, err := layout{
		id:     records.Named("id"),
		text:   records.Named("claim"),
		labels: []string{supports, contradicts, NoSide},
		gold:   records.Named("evidence", "cited_doc_ids"),
		more:   func(row *records.Row, item *Item) { addGoldDocuments(row, &item.Gold, sentences) },
	}.read(task, spec)
	if err != nil {
		return nil, err
	}
	if task == Verify {
		split.EvidenceForm = DocumentVerdicts
	}
	return split, sciFactAbstracts(sentences).attach(split, spec)
}

// addGoldDocuments reads an object from the id of each abstract to its rationales. The file has no label
// for the claim, which gets that of its abstracts. In the published files they never disagree.
func addGoldDocuments(row *records.Row, gold *answers.Gold, sentences bool) {
	v := row.Get(records.Named("evidence"))
	if !row.HasNested(v) {
		return
	}
	var verdicts []answers.DocumentVerdict
	for id, rationales := range row.Members(v, "the evidence") {
		document := readGoldDocument(row, id, rationales)
		if gold.Relevance == nil {
			gold.Relevance = map[string]int{}
		}
		if sentences {
			for _, n := range slices.Concat(document.Rationales...) {
				gold.Relevance[SentenceID(id, n)] = 1
			}
		} else {
			gold.Relevance[id] = 1
		}
		gold.Documents = append(gold.Documents, document)
		verdicts = append(verdicts, answers.DocumentVerdict{ID: id, Label: document.Label})
	}
	gold.Label = ClaimLabel(verdicts)
}

func readGoldDocument(row *records.Row, id string, rationales records.Value) answers.GoldDocument {
	document := answers.GoldDocument{ID: id}
	for _, v := range row.List(rationales, "the evidence of the abstract "+records.Quote(id)) {
		rationale := row.Within(v, "a rationale")
		written := row.Text(rationale.Need(records.Named("label")), "a rationale's label")
		label := strings.ToUpper(FoldLabel(written))
		sentences := row.Ordinals(rationale.Need(records.Named("sentences")), "a rationale's sentence")
		switch {
		case label != supports && label != contradicts:
			row.Failf("a rationale's label is %s, and must be %s or %s", records.Quote(written), supports, contradicts)
		case document.Label != "" && label != document.Label:
			row.Failf("the rationales of the abstract %s have different labels", records.Quote(id))
		case len(sentences) == 0:
			row.Failf("a rationale of the abstract %s has no sentence", records.Quote(id))
		}
		document.Label, document.Rationales = label, append(document.Rationales, sentences)
	}
	if document.Rationales == nil {
		row.Failf("the abstract %s has no rationale", records.Quote(id))
	}
	return document
}

func sciFactAbstracts(sentences bool) articleFile {
	id, title, abstract := records.Named("doc_id"), records.Named("title"), records.Named("abstract")
	file := articleFile{kind: "abstracts", id: id, body: abstract, documents: func(row *records.Row) []Document {
		text := joinValues(row, []records.Value{row.Get(title), row.Need(abstract).OrPrintedTexts()}, "the abstract")
		return []Document{{ID: row.ID(row.Need(id), "the doc_id"), Text: text}}
	}}
	if sentences {
		abstracts := file
		file.parents = &abstracts
		file.kind, file.documents = "sentences of abstracts", func(row *records.Row) (documents []Document) {
			paper := row.ID(row.Need(id), "the doc_id")
			for n, sentence := range row.List(row.Need(abstract), "the abstract") {
				documents = append(documents, Document{ID: SentenceID(paper, n), Text: strings.TrimSpace(row.Text(sentence, "a sentence"))})
			}
			return documents
		}
	}
	return file
}
