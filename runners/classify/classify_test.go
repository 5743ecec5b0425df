package classify_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/reports"
)

func TestMethodsThatLearnFromTheTrainSplit(t *testing.T) {
	for system, want := range map[string]string{
		"method = 'majority'":                                                    "No No",
		"method = 'nearest'":                                                     "Yes No",
		"method = 'tfidf-logistic'\nngrams = 2":                                  "Yes No",
		"method = 'tfidf-logistic'\nc = 0.001":                                   "Yes No",
		"method = 'tfidf-logistic'\nc = 0.001\nclass_weight = 'none'":            "No No",
		"method = 'entity-logistic'\ntagger = 'm'\nc = 10":                       "Yes No",
		"method = 'entity-logistic'\ntagger = 'm'\nc = 10\nentity_rules = false": "No No",
	} {
		if _, items := newStudy(t, system).run(); predicted(items) != want {
			t.Errorf("%q predicts %s, want %s", system, predicted(items), want)
		}
	}
}

func TestEachDatasetAndSettingHasItsOwnRegression(t *testing.T) {
	s := newStudy(t, "method = 'tfidf-logistic'\nc = 0.001\ngrid.class_weight = ['balanced', 'none']\n"+
		"[[dataset]]\nname = 'flipped'\nformat = 'table'\ntrain = 'flipped.csv'\ndev = 'dev.csv'")
	s.write("flipped.csv", strings.NewReplacer("Yes", "No", "No", "Yes").Replace(trainRows))
	summary, _ := s.run()
	var got []float64
	for _, cell := range summary.Cells {
		got = append(got, cell.Metrics["accuracy"].Value)
	}
	if want := []float64{1, 0.5, 0.5, 0, 0.5, 0.5}; !slices.Equal(got, want) {
		t.Errorf("accuracies %v, want %v", got, want)
	}
}

func TestAFittedClassifierIsStoredAndSharedByRuns(t *testing.T) {
	s := newStudy(t, "method = 'tfidf-logistic'")
	stored := func() []string {
		files, _ := filepath.Glob(filepath.Join(s.cache(), "stages", "classifier-*", "weights"))
		return files
	}
	probability := func() float64 {
		if err := os.RemoveAll(s.out()); err != nil {
			t.Fatal(err)
		}
		_, items := s.run()
		return items[0].Prediction.Probabilities["Yes"]
	}
	fitted := probability()
	weights, err := os.ReadFile(stored()[0])
	if err != nil {
		t.Fatal(err)
	}
	file, _ := filepath.Rel(s.dir, stored()[0])
	s.write(file, string(make([]byte, len(weights))))
	if got := probability(); got != 0.5 {
		t.Errorf("stored weights of zero give %v", got)
	}
	s.write(file, string(weights[1:]))
	if got := probability(); got != fitted || len(stored()) != 1 {
		t.Errorf("after damage, %d classifiers give %v, want %v", len(stored()), got, fitted)
	}
	s.write("train.csv", strings.Replace(trainRows, "Zoë,No", "Zoë,Yes", 1))
	if got := probability(); got == fitted || len(stored()) != 2 {
		t.Errorf("after a label has changed, %d classifiers give %v", len(stored()), got)
	}
}

func TestLogisticRegressionTakesManyLabels(t *testing.T) {
	s := newStudy(t, "method = 'tfidf-logistic'")
	s.write("train.csv", "text,label\nrain and wind,weather\nlate goal,sport\nrates rise,money\ncold rain,weather\n")
	s.write("dev.csv", "text,label\na goal,sport\nwind,weather\nrates fall,money\n???,money\n")
	summary, items := s.run()
	if got := predicted(items[:3]); got != "sport weather money" || !strings.Contains(fmt.Sprint(summary.Cells[0].Warnings), "shares no word") {
		t.Errorf("labels %s, warnings %q", got, summary.Cells[0].Warnings)
	}
}

func TestEntityCountsAreStoredAndReported(t *testing.T) {
	s := newStudy(t, "method = 'entity-logistic'\ntagger = 'm'\nentity_map = { loc = 'GPE' }")
	summary, items := s.run()
	want := map[string]int{"entities:NUM": 1, "entities:DATE": 1, "entities:GPE": 0, "entities:LOC": 0, "entities:PER": 1, "entities:ORG": 0}
	if !maps.Equal(items[0].Counts, want) || items[1].Counts["entities:GPE"] != 1 {
		t.Errorf("counts %v and %v", items[0].Counts, items[1].Counts)
	}
	if _, err := (reports.Options{}).Write(s.out(), summary); err != nil {
		t.Fatal(err)
	}
	if table, _ := os.ReadFile(filepath.Join(s.out(), "tables", "entities.md")); !strings.Contains(string(table), "| Yes | 1 | 3.000 |") {
		t.Errorf("table:\n%s", table)
	}
}

func TestAPlanCountsTheTaggersCalls(t *testing.T) {
	for system, want := range map[string]int{
		"method = 'entity-logistic'\ntagger = 'm'":                                6 + 2,
		"method = 'encoder'\nmodel = 'm'\nentity_tokens = true\ntagger = 'm'":     2 + 2,
		"method = 'encoder'\nmodel = 'tuned'\nentity_tokens = true\ntagger = 'm'": 6 + 2 + 2,
	} {
		s := newStudy(t, system)
		e, err := s.load(experiments.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if plan, err := e.Plan(t.Context(), s.cache()); err != nil || plan.Total.ToMake != want {
			t.Errorf("%q: plan %+v, error %v; want %d calls", system, plan, err, want)
		}
	}
}

func TestAnEncoderIsTaughtAndAskedWithTheSameTokens(t *testing.T) {
	s := newStudy(t, "method = 'encoder'\nmodel = 'tuned'\nentity_tokens = true\ntagger = 'm'")
	if _, items := s.run(); predicted(items) != "Yes Yes" || len(s.jobs) != 1 {
		t.Fatalf("labels %s after %d trainings", predicted(items), len(s.jobs))
	}
	job := s.jobs[0]
	if fmt.Sprint(job.Labels, job.AddedTokens) != "[No Yes] [[NUM] [DATE] [GPE] [LOC] [PER] [ORG]]" ||
		job.Train[0].Text != "[PER] cut [NUM] jobs in [DATE]" || job.Train[0].Label != "Yes" {
		t.Errorf("job %+v", job)
	}
	slices.Sort(s.classified)
	if want := []string{"Thank you so much [LOC]", "[PER] says taxes rose [NUM] in [DATE]"}; !slices.Equal(s.classified, want) {
		t.Errorf("the model saw %q", s.classified)
	}
}

func TestASplitThatLacksALabelSharesTheModel(t *testing.T) {
	s := newStudy(t, "method = 'encoder'\nmodel = 'tuned'")
	s.write("test.csv", "text,label\nTolls fell,Yes\n")
	s.run("dataset.talk.test=test.csv", `splits=["dev", "test"]`)
	if len(s.jobs) != 1 || s.jobs[0].Train[0].Text != "Zoë cut 40 jobs in 2019" {
		t.Errorf("jobs %+v", s.jobs)
	}
}

func TestOnlyWhatIsTaughtShapesTheHead(t *testing.T) {
	s := newStudy(t, "method = 'encoder'\nmodel = 'tuned'\n[[dataset]]\nname = 'more'\nformat = 'table'\ntrain = 'more.csv'\ndev = 'more.csv'")
	s.write("more.csv", "text,label\nPerhaps,Maybe\nHello,No\n")
	s.write("test.csv", "text,label\nTolls fell,Yes\nWho knows,Unsure\n")
	const test = "dataset.talk.test=test.csv"
	s.run(test, "dataset.more.test=test.csv", `splits=["dev", "test"]`, "models.tuned.train.on=talk")
	if len(s.jobs) != 1 || fmt.Sprint(s.jobs[0].Labels) != "[No Yes]" {
		t.Fatalf("jobs %+v", s.jobs)
	}
	s.probabilities = map[string]float64{"Maybe": 0.5, "No": 0.3, "Yes": 0.2}
	_, items := s.run(`models.tuned.train.on=["talk", "more"]`)
	if fmt.Sprint(s.jobs[1].Labels) != "[Maybe No Yes]" || items[0].Status != string(models.Unreadable) {
		t.Errorf("the head has %q, and an item of a dataset without Maybe is %s", s.jobs[1].Labels, items[0].Status)
	}
	if _, err := s.try("dataset.talk.dev=test.csv"); !strings.Contains(fmt.Sprint(err), `a dev row has the label "Unsure"`) || len(s.jobs) != 2 {
		t.Errorf("got %v after %d trainings", err, len(s.jobs))
	}
}

func TestAFittedModelIsWarnedOfItsOwnRows(t *testing.T) {
	s := newStudy(t, "method = 'tfidf-logistic'")
	for train, want := range map[string]bool{"'train.csv'": true, "{ path = 'train.csv', rows = [1, 4] }": false} {
		summary, _ := s.run("dataset.talk.train="+train, "dataset.talk.dev={ path = 'train.csv', rows = [5, 6] }")
		if strings.Contains(fmt.Sprint(summary.Warnings), "split dev shares rows with the train split") != want {
			t.Errorf("train = %s: warnings %q", train, summary.Warnings)
		}
	}
}

func TestAReadyMadeModelsLabelsAreMappedByName(t *testing.T) {
	for _, c := range []struct {
		probabilities   map[string]float64
		labelMap        string
		want, complaint string
	}{
		{map[string]float64{"YES": 0.7, "no": 0.3}, "{}", "Yes Yes", ""},
		{map[string]float64{"major": 0.4, "minor": 0.3, "chat": 0.3}, "{ major = 'yes', Minor = 'No', chat = 'No' }", "No No", ""},
		{map[string]float64{"a": 0.5, "b": 0.5}, "{ a = 'Yes', b = 'Yes' }", "Yes Yes", `has no label for "No"`},
	} {
		s := newStudy(t, "method = 'encoder'\nmodel = 'm'\nlabel_map = "+c.labelMap)
		s.probabilities = c.probabilities
		summary, items := s.run()
		if warnings := strings.Join(summary.Cells[0].Warnings, ""); predicted(items) != c.want || !strings.Contains(warnings, c.complaint) || (warnings == "") != (c.complaint == "") {
			t.Errorf("%v: labels %s, warnings %q", c.probabilities, predicted(items), warnings)
		}
	}
}

func TestBadInputIsRefusedWithItsCure(t *testing.T) {
	for _, c := range []struct{ system, train, want string }{
		{"method = 'encoder'\nmodel = 'm'", trainRows, `as in label_map = { "LABEL_0" = "No" }`},
		{"method = 'encoder'\nmodel = 'm'\nlabel_map = { LABEL_0 = 'Yess' }", trainRows, `key "label_map.LABEL_0": unknown label "Yess" (did you mean "Yes"?)`},
		{"method = 'encoder'\nmodel = 'm'\nentity_tokens = true", trainRows, `key "tagger" is missing`},
		{"method = 'encoder'\nmodel = 'm'\ntagger = 'm'", trainRows, "applies only when entity_tokens is true"},
		{"method = 'entity-logistic'\ntagger = 'm'\nentity_map = { MISC = 'GEP' }", trainRows, `unknown group "GEP" (did you mean "GPE"?)`},
		{"method = 'entity-logistic'\ntagger = 'tuned'", trainRows, "nothing can teach it"},
		{"method = 'tfidf-logistic'", "text,label\na,No\nb,No\n", "needs two labels or more"},
	} {
		s := newStudy(t, c.system)
		s.probabilities = map[string]float64{"LABEL_0": 0.5, "LABEL_1": 0.5}
		s.write("train.csv", c.train)
		if _, err := s.try(); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: error %v, want %s", c.system, err, c.want)
		}
	}
}

func TestPromptsGuessNoQuestionFromTheLabels(t *testing.T) {
	const topics = "text,label\nrain,weather\ngoal,sport\n"
	for _, c := range []struct{ keys, dev, reply, question, want string }{
		{"", devRows, "yes.", "\nWhich label fits the text best?\n", "Yes Yes"},
		{"question = 'Is it rude?'", devRows, "Yes or no", "\nIs it rude?\n", " "},
		{"", topics, "Label: sport", "Which label fits the text best?\nThe labels are:\nsport\nweather\n", "sport sport"},
	} {
		messages, labels := ask(t, "method = 'zero-shot'\n"+c.keys, c.dev, c.reply)
		if len(messages) != 2 || !strings.Contains(messages[0].Content, c.question) || labels != c.want {
			t.Errorf("%q: labels %q from %q", c.keys, labels, messages)
		}
	}
}

func TestExamplesAreTurns(t *testing.T) {
	messages, _ := ask(t, "method = 'fixed-icl'\nk = 1", devRows, "No")
	want := []models.Message{
		{Role: "user", Content: "<text>\nTaxes rose 12 percent in Oslo\n</text>"}, {Role: "assistant", Content: `{"label": "Yes"}`},
		{Role: "user", Content: "<text>\nZoë says taxes rose 9 percent in 2020\n</text>"},
	}
	if !slices.Equal(messages[1:], want) {
		t.Errorf("messages %q", messages)
	}
}

// ask returns the first item's prompt, and all the labels read from one reply.
func ask(t *testing.T, system, dev, reply string) ([]models.Message, string) {
	t.Helper()
	server := scripted.New(t, scripted.Always(scripted.Reply{Text: reply}))
	s := newStudy(t, fmt.Sprintf("%s\nmodel = 'chat'\n[models.chat]\nprovider = 'openai'\nmodel = 'chat'\nbase_url = %q", system, server.URL))
	s.write("dev.csv", dev)
	_, items := s.run()
	return items[0].Steps[0].Messages, predicted(items)
}
