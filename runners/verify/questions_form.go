package verify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
)

// noAnswer is how AVeriTeC's gold says that the evidence does not answer a question.
var noAnswer = answers.GoldQuestion{}.Pairs()[0].Answer

// A questionForm is what the prompts of "questions" see, and how their replies are read.
type questionForm struct {
	labelSet
	spec *settings.Spec
	most int  // questions in a round
	json bool // replies are asked for as JSON
}

// An inquiryView is what all four prompts see. Each has the parts that exist by then.
type inquiryView struct {
	Claim, Language string
	Labels          []string
	Meanings        map[string]string
	Count           int
	JSON            bool
	ask.Named

	Examples  []questionsExample
	Questions []exchange

	Question string
	Passages []ask.Passage
}

type questionsExample struct {
	Claim, Answer string
	Questions     []string
	ask.Named
}

func (f questionForm) view(in datasets.Input, exchanges []exchange) inquiryView {
	return inquiryView{
		Claim: in.Text, Language: in.LanguageName(), Labels: f.labels, Meanings: f.glosses(), Count: f.most, JSON: f.json,
		Named: ask.FieldsOf(in.Fields), Questions: answered(exchanges),
	}
}

func (f questionForm) viewExamples(in datasets.Input, examples []datasets.Item) any {
	v := f.view(in, nil)
	for _, example := range examples {
		v.Examples = append(v.Examples, questionsExample{
			example.Input.Text, f.demonstrate(example), f.goldQuestions(example), ask.FieldsOf(example.Input.Fields),
		})
	}
	return v
}

func (f questionForm) viewQuestion(in datasets.Input, question string, passages []datasets.Document) inquiryView {
	v := f.view(in, nil)
	v.Question, v.Passages = question, ask.Passages(passages)
	return v
}

func (f questionForm) goldQuestions(item datasets.Item) (questions []string) {
	for _, q := range item.Gold.Questions[:min(f.most, len(item.Gold.Questions))] {
		questions = append(questions, wording.OneLine(q.Question))
	}
	return questions
}

// demonstrate returns the reply that holds a training item's first gold questions, or nothing if it has none.
func (f questionForm) demonstrate(item datasets.Item) string {
	questions := f.goldQuestions(item)
	if f.json && questions != nil {
		return `{"questions": ` + schema.JSON(questions) + `}`
	}
	return strings.Join(questions, "\n")
}

// ifJSON returns a schema, unless bare replies are asked for.
func (f questionForm) ifJSON(of json.RawMessage) json.RawMessage {
	if !f.json {
		return nil
	}
	return of
}

func (f questionForm) questionsSchema() json.RawMessage {
	list := schema.Array(schema.Key("items", schema.String()), schema.Key("maxItems", f.most))
	return f.ifJSON(schema.Object(schema.Key("questions", list)))
}

// answerSchema has the passage before the answer, so that a model finds its source before it writes.
func (f questionForm) answerSchema() json.RawMessage {
	return f.ifJSON(schema.Object(schema.Key("passage", schema.Integer(schema.Key("minimum", 0))), schema.Key("answer", schema.String())))
}

// bare reports whether the reply to a prompt is read as bare text, as is whatever a pattern has picked.
func (f questionForm) bare(promptKey string) bool {
	_, pattern := models.FormKeyNames(promptKey)
	return !f.json || f.spec.Has(pattern)
}

// readQuestions returns as many of a reply's questions as were asked for, less those that have been asked before.
func (f questionForm) readQuestions(reply models.Reply, bare bool, asked []exchange) ([]string, error) {
	read := questionsInJSON
	if bare {
		read = questionsInLines
	}
	listed, err := read(reply)
	seen := map[string]bool{}
	for _, e := range asked {
		seen[wording.Bare(e.Question)] = true
	}
	var questions []string
	for _, question := range listed {
		if !seen[wording.Bare(question)] && len(questions) < f.most {
			questions, seen[wording.Bare(question)] = append(questions, wording.OneLine(question)), true
		}
	}
	return questions, err
}

func questionsInJSON(reply models.Reply) ([]string, error) {
	var object struct{ Questions *[]string }
	if err := reply.JSON(&object); err != nil {
		return nil, err
	}
	switch {
	case object.Questions == nil:
		return nil, models.Failf(models.Unreadable, `the reply's JSON has no list "questions"`)
	case len(*object.Questions) > 0 && !slices.ContainsFunc(*object.Questions, hasWords):
		return nil, models.Failf(models.Unreadable, `the reply's questions have no words, or only the prompt's "..."`)
	}
	return slices.DeleteFunc(*object.Questions, func(question string) bool { return !hasWords(question) }), nil
}

// questionLine matches a line that ends in a question mark. Its group lacks any bullet, number, emphasis and quotation marks.
var questionLine = regexp.MustCompile(`(?im)^(?:[ \t>*_•"“-]|\d+[.)]\s|(?:question|q) ?\d*[*_]*:)*(.*[\pL\pN].*[?？؟])[ \t\r*_"”]*$`)

// questionsInLines takes only the lines that are questions, since others may be a lead-in or the model's own answers.
func questionsInLines(reply models.Reply) (questions []string, err error) {
	text, err := reply.Prose("questions")
	if err != nil || saysNone(text) {
		return nil, err
	}
	for _, line := range questionLine.FindAllStringSubmatch(text, -1) {
		questions = append(questions, line[1])
	}
	if questions == nil {
		return nil, models.Failf(models.Unreadable, "no line of the reply ends in a question mark")
	}
	return questions, nil
}

// saysNone reports whether a bare reply is the word by which the prompts have a model decline.
func saysNone(text string) bool { return strings.Trim(text, " .*\"") == "NONE" }

// sourceShare is the share of an answer's own words that a passage must hold, to be its source without being named.
const sourceShare = 0.5

// readAnswer returns an answer or noAnswer. Its source is the passage that the reply names, or else the one that is closest to it.
func (f questionForm) readAnswer(reply models.Reply, question string, passages []datasets.Document) (string, *datasets.Document, error) {
	read := answerInJSON
	if f.bare("answer_prompt") {
		read = bareAnswer
	}
	answer, number, err := read(reply)
	if err != nil || answer == noAnswer {
		return answer, nil, err
	}
	if number >= 1 && number <= len(passages) {
		return answer, &passages[number-1], nil
	}
	id, share := evidence.ClosestToAnswer(question, answer, passages)
	if share < sourceShare {
		return answer, nil, nil
	}
	return answer, &passages[slices.Index(evidence.IDs(passages), id)], nil
}

// answerInJSON returns the number of the passage too, or 0 if the reply names none.
func answerInJSON(reply models.Reply) (answer string, passage int, err error) {
	var object struct {
		Passage any
		Answer  json.RawMessage
	}
	if err := reply.JSON(&object); err != nil {
		return "", 0, err
	}
	if json.Unmarshal(object.Answer, &answer) != nil && !bytes.ContainsAny(object.Answer, "[{") {
		answer = string(object.Answer) // a number or a truth value, as it is written
	}
	cited := fmt.Sprint(object.Passage)
	switch {
	case cited == "0":
		return noAnswer, 0, nil
	case !hasWords(answer):
		return "", 0, models.Failf(models.Unreadable, `the reply's JSON has no "answer", or an empty one`)
	}
	passage, _ = strconv.Atoi(cited)
	return wording.OneLine(answer), passage, nil
}

var citation = regexp.MustCompile(`\[(\d+)\]`)

// bareAnswer takes the first passage that the reply cites as the prompt numbers them, as in "[2]".
func bareAnswer(reply models.Reply) (answer string, passage int, err error) {
	answer, err = reply.Prose("answer")
	if saysNone(answer) {
		answer = noAnswer
	}
	cited := citation.FindStringSubmatch(answer)
	if cited != nil {
		passage, _ = strconv.Atoi(cited[1])
	}
	return wording.OneLine(answer), passage, err
}
