package metrics_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

func TestTextScores(t *testing.T) {
	for _, tc := range []struct {
		name, prediction, reference string
		want                        float64
	}{
		{"METEOR", "the bridge fell", "The bridge fell", 1 - 0.5/27},
		{"METEOR", "fell the bridge", "the bridge fell", 1 - 0.5*8/27},
		{"METEOR", "bridges", "bridge", 0.5},
		{"METEOR", "car", "auto", 0.5},
		{"METEOR", "large", "big", 0},                                 // the synonym stage sees the stem "larg"
		{"METEOR", "a b", "a b a", 1 / (0.9 + 0.1*2/3) * 2 / 3 * 0.5}, // "a" takes the last position
		{"METEOR", "", "bridge", 0},
		{"METEOR", "bridge", "", 0},
		{"METEOR", "up—down", "up — down", 0},
		{"METEOR:nltk3.10", "up—down", "up — down", 1 - 0.5/27},
		{"METEOR:whitespace", "bridge.", "bridge", 0},
		{"METEOR:unicode", "แมว!", "แมว", 1 - 0.5/8},
		{"ROUGE-1", "the the cat", "The cat sat, twice", 4.0 / 7},
		{"ROUGE-2", "the the cat", "The cat sat, twice", 2.0 / 5},
		{"ROUGE-L", "c a x b", "a b c", 4.0 / 7},
		{"ROUGE-1", "cats was", "cat wa", 0},
		{"ROUGE-1:stem", "cats was", "cat wa", 0.5}, // three letters are too few to stem
		{"ROUGE-1:ascii", "पुल गिरा", "पुल गिरा", 0},
		{"ROUGE-1", "पुल गिरा", "पुल गिरा", 1},
		{"ROUGE-1:unicode", "पुल गिरा", "पुल बना", 0.5},
		{"chrF", "a b", "ab", 1},
		{"chrF", "A", "a", 0},
		{"chrF", "éa", "éab", 5 * (7.0 / 12) / (4 + 7.0/12)},
		{"number-match", "98% agree", "1% agree", 0},
		{"number-match", "45,000 came", "45.000 kamen", 1},
		{"number-match", "٤٥٠٠٠ and 3 and 3", "3 of 45 000", 1},
		{"number-match", "7 came", "some came", 0},
		{"number-match", "many came", "some came", 1},
		{"number-match", " ", "some came", 0},
	} {
		if rows, _ := scoreTexts(t, tc.name, [][2]string{{tc.prediction, tc.reference}}); !near(rows[0], tc.want, 1e-12) {
			t.Errorf("%s(%q, %q) = %v, want %v", tc.name, tc.prediction, tc.reference, rows[0], tc.want)
		}
	}
}

func TestTheBestReferenceCounts(t *testing.T) {
	const prediction, alike, unlike = "the 2 bridges fell", "2 bridges fell down", "a tower of 9 floors stands"
	for _, name := range []string{"METEOR", "METEOR:unicode", "ROUGE-1", "ROUGE-2:ascii", "ROUGE-L", "chrF", "chrF:corpus", "number-match"} {
		value := func(references ...string) float64 {
			gold := answers.Gold{Text: references[0], OtherTexts: references[1:]}
			_, summary := score(t, name, metrics.Options{}, metrics.Case{Prediction: answers.Prediction{Text: prediction}, Gold: gold})
			return summary.Estimates[name].Value
		}
		want := value(alike)
		if want <= value(unlike) || value(alike, unlike) != want || value(unlike, alike, unlike) != want {
			t.Errorf("%s: %v and %v with several references, want %v", name, value(alike, unlike), value(unlike, alike, unlike), want)
		}
	}
}

func TestScriptWarnings(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"METEOR", "สะพานพังแล้ว", "in 1 of 1 items the script has no spaces"},
		{"METEOR:whitespace", "桥塌了", "no spaces"},
		{"METEOR:unicode", "สะพานพังแล้ว", ""},
		{"METEOR", "पुल गिरा", ""},
		{"ROUGE-L:ascii", "انهار الجسر 2", "most of a text is thrown away"},
		{"ROUGE-L:ascii", "Most się zawalił", "words are cut"},
		{"ROUGE-L:ascii", "The bridge “fell” — 😀", ""},
		{"ROUGE-L", "انهار الجسر", ""},
	} {
		_, summary := scoreTexts(t, tc.name, [][2]string{{tc.text, tc.text}})
		wantWarning(t, summary, tc.want)
	}
	arabic := metrics.Case{Gold: answers.Gold{Text: "جسر"}}
	summary := fill(mustParse(t, metrics.Options{}, "ROUGE-1:ascii", "chrF", "ROUGE-2:ascii"), []metrics.Case{arabic}).Summarize(1, 0)
	wantWarning(t, summary, "ROUGE-1:ascii, ROUGE-2:ascii: in 1 of 1")
}

func TestAccentsEncodedInTwoWays(t *testing.T) {
	pair := [][2]string{{"a visit to the old cafe\u0301 in town", "a visit to the old café in town"}}
	for name, want := range map[string]string{"METEOR": "NFC", "ROUGE-1:ascii": "NFC", "chrF": "NFC", "chrF:corpus": "NFC", "METEOR:unicode": "", "ROUGE-1": ""} {
		_, summary := scoreTexts(t, name, pair)
		wantWarning(t, summary, want)
	}
}

func TestCorpusChrFPoolsCounts(t *testing.T) {
	_, summary := scoreTexts(t, "chrF:corpus", [][2]string{{"a", "a"}, {"", "b"}})
	if got, want := summary.Estimates["chrF:corpus"].Value, 5*0.5/4.5; !near(got, want, 1e-15) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNumberMatchOnNumericItems(t *testing.T) {
	_, summary := scoreTexts(t, "number-match:numeric", [][2]string{{"2", "2"}, {"none", "3"}, {"4", "none"}})
	if got := summary.Estimates["number-match:numeric"]; got.Value != 0.5 || got.N != 2 {
		t.Errorf("got %+v", got)
	}
}

func FuzzTextMetrics(f *testing.F) {
	f.Add(`"Mr. Lee can't," she said. . . (1,5)`, "ΟΔΟΣ \xff แมว 'tis .5")
	parsed := mustParse(f, metrics.Options{}, "METEOR", "METEOR:nltk3.10", "METEOR:unicode", "ROUGE-L:unicode:stem", "ROUGE-2", "chrF", "number-match")
	f.Fuzz(func(t *testing.T, prediction, reference string) {
		for _, m := range parsed {
			if x := m.Score(metrics.Case{Prediction: answers.Prediction{Text: prediction}, Gold: answers.Gold{Text: reference}}); !(x >= 0 && x <= 1+1e-15) {
				t.Errorf("%s = %v", m.Name, x)
			}
		}
	})
}
