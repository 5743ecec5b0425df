package classify_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

const (
	speakers = 7
	sentinel = "Sentinel"
)

// speeches returns rows whose words say much of their labels, but not all. Those of the first speaker have the sentinel if asked.
func speeches(withSentinel bool) string {
	const each = 12
	rows := "text,label,speaker\n"
	for i := range speakers * each {
		words, label := "Thank you Zoë", "No"
		if i%4 == 0 {
			words = "Taxes rose 12 percent"
		}
		if i%4 == 0 && i%5 != 0 || i%11 == 0 {
			label = "Yes"
		}
		if withSentinel && i < each {
			label = sentinel
		}
		rows += fmt.Sprintf("%s %s row%d,%s,s%d\n", words, []string{"in Oslo", "today", "all"}[i%3], i, label, i/each)
	}
	return rows
}

// withEmbedder ends a system's table, and adds the model e.
func withEmbedder(t *testing.T) string {
	return fmt.Sprintf("\n[models.e]\nprovider = 'openai'\nmodel = 'e'\nbase_url = %q\n", scripted.New(t, scripted.Echo).URL)
}

func TestNothingTunedSeesTheScoredRows(t *testing.T) {
	const tuned = "\ntune_threshold = 'F1:Yes'"
	const whole, first = "'all.csv'", "{ path = 'all.csv', rows = [1, 12] }"
	layouts := map[string][]string{
		"apart":    {"dataset.talk.train={ path = 'all.csv', rows = [13, 84] }", "dataset.talk.dev=" + first},
		"one file": {"dataset.talk.train=" + whole, "dataset.talk.dev=" + first},
		"folds":    {"dataset.talk.train=" + whole, fmt.Sprintf("dataset.talk.dev={ path = 'all.csv', folds = %d }", speakers)},
	}
	for _, system := range []string{
		"method = 'embedding-logistic'\nmodel = 'e'",
		"method = 'embedding-logistic'\nmodel = 'e'" + tuned,
		"method = 'tfidf-logistic'" + tuned,
		"method = 'entity-logistic'\ntagger = 'm'" + tuned,
		"method = 'nearest'\nk = 5" + tuned,
	} {
		for name, set := range layouts {
			predictions := func(withSentinel bool) map[string]answers.Prediction {
				s := newStudy(t, system+withEmbedder(t))
				s.write("all.csv", speeches(withSentinel))
				// Each speaker is a fold, whatever the labels.
				_, items := s.run(append(set, "dataset.talk.columns.group=speaker", "dataset.talk.labels=['No', 'Yes', 'Sentinel']", "resamples=100")...)
				found := map[string]answers.Prediction{}
				for _, item := range items {
					if strings.Contains(speeches(true), item.Input+","+sentinel) && item.Status == results.StatusOK {
						found[item.ID] = item.Prediction
					}
				}
				return found
			}
			if honest, blind := predictions(false), predictions(true); len(honest) != 12 || !reflect.DeepEqual(honest, blind) {
				t.Errorf("%q, %s:\n%v\n%v", system, name, honest, blind)
			}
		}
	}
}

func TestATunedThresholdIsStoredAndDecides(t *testing.T) {
	s := newStudy(t, "method = 'tfidf-logistic'\nc = 0.01\nclass_weight = 'none'")
	s.write("train.csv", speeches(false))
	_, plain := s.run()
	_, items := s.run("system.s.tune_threshold=macro-F1")
	if predicted(plain) != "No No" || predicted(items) != "Yes No" {
		t.Errorf("labels %s, and %s when tuned", predicted(plain), predicted(items))
	}
	got := items[0].Prediction
	note := fmt.Sprintf("threshold = %v for Yes, which gives macro-F1", got.Threshold.Value)
	if !reflect.DeepEqual(got.Probabilities, plain[0].Prediction.Probabilities) || !strings.Contains(fmt.Sprint(items[0].Notes), note) {
		t.Errorf("got %+v with the notes %v, and without tuning %+v", got, items[0].Notes, plain[0].Prediction)
	}
}

func TestAnEncoderDoesNotLearnTheRowsThatTuneItsThreshold(t *testing.T) {
	s := newStudy(t, "method = 'encoder'\nmodel = 'tuned'\ntune_threshold = 'F1:Yes'")
	s.write("train.csv", speeches(false))
	summary, items := s.run("dataset.talk.dev={ path = 'train.csv', rows = [1, 12] }", "models.tuned.train.choose_on=train")
	if len(s.jobs) != 1 || len(s.classified) < 12+5 || items[0].Prediction.Threshold == nil {
		t.Fatalf("%d trainings, %d texts classified, and the answer %+v", len(s.jobs), len(s.classified), items[0])
	}
	learnt := slices.Concat(s.jobs[0].Train, s.jobs[0].Dev)
	for _, example := range learnt {
		if slices.Contains(s.classified, example.Text) {
			t.Errorf("it learnt %q", example.Text)
		}
	}
	if warnings := fmt.Sprint(summary.Cells[0].Warnings); len(learnt)+len(s.classified) != 84 || !strings.Contains(warnings, "may be far off") {
		t.Errorf("it learnt %d rows and classified %d, with the warnings %s", len(learnt), len(s.classified), warnings)
	}
}

func TestBelowAThresholdTheLikeliestOtherLabelWins(t *testing.T) {
	s := newStudy(t, "method = 'encoder'\nmodel = 'm'\nthreshold_label = 'yes'\nthreshold = 0")
	s.probabilities = map[string]float64{"Yes": 0.5, "No": 0.125, "Maybe": 0.375}
	for value, want := range map[string]string{"0.5": "Yes Yes", "0.51": "Maybe Maybe"} {
		if _, items := s.run("dataset.talk.labels=['No', 'Maybe', 'Yes']", "system.s.threshold="+value); predicted(items) != want {
			t.Errorf("at %s: got %s, want %s", value, predicted(items), want)
		}
	}
}

func TestEveryClassifierKeepsItsProbabilities(t *testing.T) {
	for system, want := range map[string]float64{
		"method = 'majority'":                                        1.0 / 3,
		"method = 'majority'\nlabel = 'yes'":                         1,
		"method = 'random'":                                          0.5,
		"method = 'nearest'":                                         1,
		"method = 'encoder'\nmodel = 'm'":                            0.75,
		"method = 'tfidf-logistic'\nc = 1e-6\nclass_weight = 'none'": 1.0 / 3,
		"method = 'entity-logistic'\ntagger = 'm'\nc = 1e-6":         1.0 / 3,
		"method = 'embedding-logistic'\nmodel = 'e'\nc = 1e-6":       0.5,
	} {
		s := newStudy(t, system+withEmbedder(t))
		s.probabilities = map[string]float64{"YES": 0.9, "NO": 0.3} // as a multi-label model gives them
		if _, items := s.run(); math.Abs(items[0].Prediction.Probabilities["Yes"]-want) > 1e-4 || items[0].Status != results.StatusOK {
			t.Errorf("%q: got %+v, want %v for Yes", system, items[0], want)
		}
	}
}

func TestBadThresholdsAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"threshold = 0.3":                              `key "threshold_label" is missing`,
		"threshold = 0.3\nthreshold_label = 'Yse'":     `unknown label "Yse"`,
		"threshold_label = 'Yes'":                      "applies only to a system with a threshold",
		"threshold = 0.3\ntune_threshold = 'macro-F1'": "give either",
		"tune_threshold = 'AP:Yes'":                    "no threshold changes AP:Yes",
		"tune_threshold = 'MAP'":                       "no threshold changes MAP",
		"tune_threshold = 'strict-macro-F1'":           "strict-macro-F1 also scores evidence",
		"tune_threshold = 'FEVER'":                     "FEVER also scores evidence",
		"tune_threshold = 'F2'":                        `unknown metric "F2"`,
	} {
		if _, err := newStudy(t, "method = 'tfidf-logistic'\n"+keys).try(); !fault.IsInput(err) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", keys, err, want)
		}
	}
	_, err := newStudy(t, "method = 'tfidf-logistic'\ntune_threshold = 'macro-F1'").try("dataset.talk.dev=train.csv")
	if !strings.Contains(fmt.Sprint(err), "none apart from those that are scored") {
		t.Errorf("on its own train split: got %v", err)
	}
}

func TestNoThresholdIsUsedIfAllScoreAlike(t *testing.T) {
	s := newStudy(t, "method = 'tfidf-logistic'")
	s.write("train.csv", speeches(false)+"Perhaps so,Maybe,s0\n")
	_, plain := s.run()
	// The one row with Maybe is unknown to the classifier that answers it, whatever the threshold for Yes.
	summary, items := s.run("system.s.tune_threshold=R:Maybe", "system.s.threshold_label=Yes")
	warnings := fmt.Sprint(summary.Cells[0].Warnings)
	if !reflect.DeepEqual(items[0].Prediction, plain[0].Prediction) || !strings.Contains(warnings, "no threshold is used") {
		t.Errorf("got %+v with the warnings %s", items[0].Prediction, warnings)
	}
}
