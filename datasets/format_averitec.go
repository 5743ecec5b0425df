package datasets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/settings"
)

const (
	notEnoughEvidence   = "Not Enough Evidence"
	conflictingEvidence = "Conflicting Evidence/Cherrypicking"
)

func averitecFormat() Format {
	return Format{
		Name:  "averitec",
		Help:  "AVeriTeC: real claims, each checked by questions with answers from the web",
		Tasks: []Task{Verify, Justify, Classify},
		Keys:  labelKeys(corpusKeys(false)...),
		SplitKeys: []settings.Key{{
			Name: "pool", Kind: settings.File,
			Help: "the passages that come with each claim: records of claim_id and a list, such as top_10, of sentence and url",
		}},
		Metrics:     map[Task][]string{Verify: {"AVeriTeC", "AVeriTeC-Q", "AVeriTeC-QA"}},
		UsualLabels: map[string]string{notEnoughEvidence: "not enough info", conflictingEvidence: "conflicting"},
		Read:        readAveritec,
	}
}

func readAveritec(task Task, spec *settings.Spec) (*Split, error) {
	l := layout{
		id:     records.Named("claim_id"),
		text:   records.Named("claim"),
		label:  records.Named("label"),
		labels: []string{"Supported", "Refuted", notEnoughEvidence, conflictingEvidence},
		gold:   records.Named("questions", "justification", "fact_checking_article"),
		more:   func(row *records.Row, item *Item) { item.Gold.Questions = ReadQuestions(row) },
	}
	if ShapeOf(task).Text {
		l.target = records.Named("justification")
	}
	split, err := l.readWithCorpus(task, spec)
	if err != nil {
		return nil, err
	}
	if task == Verify {
		split.EvidenceForm = QuestionsAndAnswers
	}
	if spec.Has("pool") {
		err = attachPools(split, spec)
	}
	return split, err
}

// ReadQuestions reads a record's "questions" in the layout of AVeriTeC's gold. A Boolean answer gets its explanation after it.
func ReadQuestions(row *records.Row) (questions []answers.GoldQuestion) {
	for _, v := range row.List(row.Get(records.Named("questions")), "the questions") {
		record := row.Within(v, "a question")
		question := answers.GoldQuestion{Question: row.Text(record.Need(records.Named("question")), "a question")}
		given := record.Need(records.Named("answers"))
		if given.Kind == records.Object { // a single answer may stand without a list
			given = records.Value{Kind: records.List, Items: []records.Value{given}}
		}
		for _, v := range row.List(given, "the answers") {
			answer := row.Within(v, "an answer")
			text := row.Text(answer.Need(records.Named("answer")), "an answer")
			if strings.EqualFold(answer.Get(records.Named("answer_type")).Text, "Boolean") {
				text += ". " + row.Text(answer.Get(records.Named("boolean_explanation")), "the boolean_explanation")
			}
			question.Answers = append(question.Answers, text)
		}
		questions = append(questions, question)
	}
	return questions
}

// attachPools gives each claim the passages of its record in the key "pool" as its evidence.
func attachPools(split *Split, spec *settings.Spec) error {
	id := records.Named("claim_id")
	file, err := openSource(spec, "pool", records.Layout{Header: id.In, Wanted: `a column "claim_id"`})
	if err != nil {
		return err
	}
	defer file.Close()
	places, lines, fields := records.PlacesOf(split.IDs()), map[int]int{}, NewDocumentFieldReader(spec)
	split.sources = map[string]string{}
	for row := range file.Rows() {
		name := row.ID(row.Need(id), "the claim_id")
		i, found := places.Find(name)
		if !found {
			continue
		}
		item, claim := &split.Items[i], row.Text(row.Get(records.Named("claim")), "the claim")
		if line, repeated := lines[i]; repeated {
			row.Repeats(name, line)
		}
		if claim != "" && wording.Bare(claim) != wording.Bare(item.Input.Text) {
			row.Failf("the claim %s is not that of item %s of %s: is it this split's file?", records.Quote(claim), name, spec.Source("path").Name)
		}
		lines[i] = row.Line
		for _, v := range passagesOf(row) {
			passage := row.Within(v, "a passage")
			document := Document{
				ID:     SentenceID(item.Input.ID, len(item.Input.Evidence)),
				Text:   row.Text(passage.Need(records.Named("sentence", "text")), "a passage"),
				Fields: fields.Read(passage),
			}
			split.sources[document.ID] = row.Text(passage.Get(records.Named("url")), "the url")
			item.Input.Evidence = append(item.Input.Evidence, document)
		}
	}
	if err := file.Err(); err != nil {
		return err
	}
	for i, item := range split.Items {
		if lines[i] == 0 {
			return fault.Inputf("%s has no record with the claim_id %s: is it this split's file?", file.Name, item.Input.ID)
		}
	}
	err = cmp.Or(file.End(len(lines)), fields.Check(file.Name))
	split.Warnings = append(split.Warnings, file.Warnings()...)
	return err
}

// passagesOf returns a record's one list, whose name says how long it is, as top_10 does.
func passagesOf(row *records.Row) []records.Value {
	isList := func(name string) bool { return strings.HasPrefix(name, "top") && records.IsDigits(name[len("top"):]) }
	i := slices.IndexFunc(row.Folded, isList)
	if i < 0 || slices.ContainsFunc(row.Folded[i+1:], isList) {
		row.Failf("a record must have one list of passages with a name such as top_10, and this one has %s", records.Listed(row.Names))
		return nil
	}
	return row.List(row.Values[i], row.Names[i])
}
