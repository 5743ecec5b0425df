package datasets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func checkCovidFormat() Format {
	return Format{
		Name:  "check-covid",
		Help:  "Check-COVID: news claims, each checked against a scientific abstract",
		Tasks: []Task{Verify, Retrieve, Justify},
		Keys: labelKeys(
			settings.Key{Name: "corpus", Kind: settings.File, Help: "the abstracts"},
			settings.Key{
				Name: "unit", Kind: settings.Text, Default: "abstract", Choices: []string{"abstract", "sentence"},
				Help: "what one document is",
			},
			settings.Key{
				Name: "evidence", Kind: settings.Text, Default: "abstract", Choices: []string{"abstract", "chosen"},
				Help: "what comes with a claim: its whole abstract, or the sentences of its evidence_set, on which its label rests",
			},
		),
		Read: readCheckCovid,
	}
}

// abstracts is Check-COVID's corpus, cut into the chosen unit.
type abstracts struct {
	sentences bool // a document is a sentence, and not an abstract
	chosen    bool // a claim's evidence is its evidence_set
	byPaper   map[string][]Document
	cut       map[string][]Document // into sentences, if they are needed
	corpus    *Corpus
	warnings  []string
}

func readCheckCovid(task Task, spec *settings.Spec) (*Split, error) {
	a := abstracts{sentences: spec.Text("unit") == "sentence", chosen: spec.Text("evidence") == "chosen"}
	if spec.Has("corpus") {
		if err := a.read(spec); err != nil {
			return nil, err
		}
	}
	gold := records.Named("evidence_set")
	if ShapeOf(task).OnlyRanks() {
		gold = gold.Or(records.Named("cord_id"))
	}
	split, err := layout{
		id:     records.Named("id"),
		text:   records.Named("claim"),
		label:  records.Named("label"),
		labels: []string{"SUPPORT", "REFUTE", "NOTENOUGHINFO"},
		gold:   gold,
		more:   func(row *records.Row, item *Item) { a.link(row, item, task) },
	}.read(task, spec)
	if err != nil {
		return nil, err
	}
	if a.corpus == nil {
		split.ScoreOnly = spec.Source("path").Name + " has no abstracts: name their file with the key corpus"
	}
	split.Warnings = append(split.Warnings, a.warnings...)
	return split, nil
}

func (a *abstracts) read(spec *settings.Spec) error {
	paper, title, abstract := records.Named("cord_id"), records.Named("title"), records.Named("abstract")
	file, err := openSource(spec, "corpus", records.Layout{Header: abstract.In, Wanted: `a column "abstract"`})
	if err != nil {
		return err
	}
	defer file.Close()
	a.byPaper, a.cut = map[string][]Document{}, map[string][]Document{}
	var all []Document
	reader := NewDocumentFieldReader(spec)
	for row := range file.Rows() {
		id := row.ID(row.Need(paper), "the cord_id")
		if _, repeated := a.byPaper[id]; repeated {
			row.Failf("the cord_id %s is also on an earlier line: ids must be distinct", records.Quote(id))
		}
		text := joinValues(row, []records.Value{row.Get(title), row.Need(abstract).OrPrintedTexts()}, "the abstract")
		fields := reader.Read(row)
		documents := []Document{{ID: id, Text: text, Fields: fields}}
		if a.sentences || a.chosen {
			for i, sentence := range row.List(row.Need(abstract), "the abstract") {
				a.cut[id] = append(a.cut[id], Document{ID: id + ":" + strconv.Itoa(i), Text: row.Text(sentence, "a sentence"), Fields: fields})
			}
		}
		if a.sentences {
			documents = a.cut[id]
		}
		a.byPaper[id], all = documents, append(all, documents...)
	}
	err = cmp.Or(file.End(len(a.byPaper)), reader.Check(file.Name))
	a.corpus, a.warnings = NewCorpus(file.Name, all), file.Warnings()
	return err
}

// link gives a claim its judgments and, unless finding it is the task, its abstract.
func (a *abstracts) link(row *records.Row, item *Item, task Task) {
	paper := row.ID(row.Need(records.Named("cord_id")), "the cord_id")
	item.Group = cmp.Or(item.Group, paper)
	documents, known := a.byPaper[paper]
	if a.corpus != nil && !known {
		row.Failf("%s has no abstract %s", a.corpus.Name, records.Quote(paper))
	}
	item.Input.Corpus, item.Gold.Relevance = a.corpus, map[string]int{paper: 1}
	if a.sentences || a.chosen {
		grades := a.evidenceSet(row, paper, known)
		if a.sentences {
			item.Gold.Relevance = grades
		}
		if a.chosen {
			documents = slices.DeleteFunc(slices.Clone(a.cut[paper]), func(d Document) bool { return grades[d.ID] == 0 })
		}
	}
	if !ShapeOf(task).OnlyRanks() {
		item.Input.Evidence = documents
	}
}

// evidenceSet returns the grades of a claim's sentences, by id.
func (a *abstracts) evidenceSet(row *records.Row, paper string, known bool) map[string]int {
	grades := map[string]int{}
	for _, v := range row.List(row.Get(records.Named("evidence_set")), "the evidence_set") {
		evidence := row.Within(v, "an element of evidence_set")
		index, grade := row.ID(evidence.Need(records.Named("sent_index")), "the sent_index"), 1
		if n, err := strconv.Atoi(index); err != nil || n < 0 || known && n >= len(a.cut[paper]) {
			row.Failf("the abstract %s has no sentence %s", records.Quote(paper), records.Quote(index))
		}
		if strings.EqualFold(evidence.Get(records.Named("type")).Text, "PRIMARY") {
			grade = 2
		}
		grades[paper+":"+index] = max(grade, grades[paper+":"+index])
	}
	return grades
}
