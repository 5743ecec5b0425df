package metrics_test

import (
	"bytes"
	"encoding/csv"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/metrics"
)

func readData(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(realdata.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// claimRows returns the rows of a claim normalization file, without its header.
func claimRows(t testing.TB, name string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(readData(t, "ct25-task2-claimnorm/"+name))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func postsAndClaims(t testing.TB, name string) (pairs [][2]string) {
	t.Helper()
	for _, row := range claimRows(t, name) {
		pairs = append(pairs, [2]string(row))
	}
	return pairs
}

func TestPublishedMETEORRows(t *testing.T) {
	for _, name := range []string{"finetunedflant5-output.csv", "finetuned2-output.csv"} {
		rows := claimRows(t, "runs/"+name)
		if len(rows) != 1171 {
			t.Fatalf("%s has %d rows", name, len(rows))
		}
		var pairs [][2]string
		for _, row := range rows {
			pairs = append(pairs, [2]string{row[1], row[0]})
		}
		scores, _ := scoreTexts(t, "METEOR", pairs)
		for i, row := range rows {
			if want, err := strconv.ParseFloat(row[2], 64); err != nil || !near(scores[i], want, fourDecimals) {
				t.Errorf("%s, row %d: got %v, want %s", name, i+1, scores[i], row[2])
			}
		}
	}
}

func TestCopyingThePost(t *testing.T) {
	for language, want := range realdata.CopyFigures {
		name := "dev/dev-" + language + ".csv"
		_, summary := scoreTexts(t, "METEOR", postsAndClaims(t, name))
		if got := summary.Estimates["METEOR"]; !near(got.Value, want.METEOR, 1e-12) || got.N != want.N {
			t.Errorf("%s: got %+v, want %v", language, got, want)
		}
		// Two of the English file's posts are in a script without spaces, and a Hindi row encodes a letter in two ways.
		wantWarning(t, summary, map[string]string{"eng": "in 2 of 1171 items", "hi": "NFC", "tha": "of 61 items the script has no spaces"}[language])
	}
}

// A metric is of use on Thai if it ranks an item's own post above another item's.
// Many posts do not hold their claim, so chrF, which needs no words, is the yardstick.
func TestUnicodeMETEORTellsThaiClaimsApart(t *testing.T) {
	own := postsAndClaims(t, "dev/dev-tha.csv")
	var other [][2]string
	for i, pair := range own {
		other = append(other, [2]string{own[(i+len(own)/2)%len(own)][0], pair[1]})
	}
	wins := map[string]int{}
	for _, name := range []string{"METEOR", "METEOR:unicode", "chrF"} {
		right, a := scoreTexts(t, name, own)
		wrong, b := scoreTexts(t, name, other)
		for i := range own {
			if right[i] > wrong[i] {
				wins[name]++
			}
		}
		t.Logf("%s: own post %.3f, another %.3f; own is higher in %d of %d", name, a.Estimates[name].Value, b.Estimates[name].Value, wins[name], len(own))
	}
	if wins["METEOR:unicode"] < wins["chrF"]*9/10 || wins["METEOR:unicode"] <= wins["METEOR"] {
		t.Errorf("wins of %d: %v", len(own), wins)
	}
}

// fourDecimals is how far a value may be from its rounding.
const fourDecimals = 0.00005 + 1e-12

func TestTrecEval(t *testing.T) {
	for _, tc := range []struct {
		out, qrels, run string
		depth, rel      int
		compared        int
	}{
		{"out.test", "qrels.test", "results.test", 1000, 1, 13},
		{"out.test.a", "qrels.test", "results.test", 1000, 1, 44},
		{"out.test.aq", "qrels.test", "results.test", 1000, 1, 176},
		{"out.test.aqc", "qrels.test", "results.trunc", 1000, 1, 176},
		{"out.test.aqcM", "qrels.test", "results.trunc", 100, 1, 176},
		{"out.test.aql", "qrels.rel_level", "results.test", 1000, 2, 176},
		{"out.test.meas_params", "qrels.test", "results.test", 1000, 1, 44},
	} {
		t.Run(tc.out, func(t *testing.T) {
			cases := trecCases(t, tc.qrels, tc.run, tc.depth)
			queries := slices.Sorted(maps.Keys(cases))
			var ordered []metrics.Case
			for _, query := range queries {
				ordered = append(ordered, cases[query])
			}
			compared := 0
			for line := range strings.Lines(string(readData(t, "trec-eval/"+tc.out))) {
				fields := strings.Fields(line)
				name, ok := ourName(fields[0], tc.rel)
				if !ok {
					continue
				}
				rows, summary := score(t, name, metrics.Options{}, ordered...)
				got := summary.Estimates[name].Value
				if fields[1] != "all" {
					got = rows[slices.Index(queries, fields[1])]
				}
				if text := strconv.FormatFloat(got, 'f', 4, 64); text != fields[2] {
					t.Errorf("%s for %s: got %s, want %s", name, fields[1], text, fields[2])
				}
				compared++
			}
			if compared != tc.compared {
				t.Errorf("compared %d figures, want %d", compared, tc.compared)
			}
		})
	}
}

// ourName translates the name of one of trec_eval's measures.
func ourName(measure string, rel int) (string, bool) {
	family := strings.TrimRight(measure, "0123456789")
	name, ok := map[string]string{
		"map": "MAP", "recip_rank": "MRR", "Rprec": "Rprec", "bpref": "bpref", "ndcg": "nDCG",
		"P_": "P@", "recall_": "R@", "success_": "Success@", "map_cut_": "MAP@", "ndcg_cut_": "nDCG@",
	}[family]
	name += measure[len(family):]
	if rel > 1 && !strings.HasPrefix(name, "nDCG") {
		name += ":rel=" + strconv.Itoa(rel)
	}
	return name, ok
}

func trecCases(t *testing.T, qrels, run string, depth int) map[string]metrics.Case {
	rankings := map[string][]answers.Hit{}
	for line := range strings.Lines(string(readData(t, "trec-eval/"+run))) {
		f := strings.Fields(line)
		score, err := strconv.ParseFloat(f[4], 64)
		if err != nil {
			t.Fatal(err)
		}
		rankings[f[0]] = append(rankings[f[0]], answers.Hit{ID: f[2], Score: score})
	}
	cases := map[string]metrics.Case{}
	for line := range strings.Lines(string(readData(t, "trec-eval/"+qrels))) {
		f := strings.Fields(line)
		grade, err := strconv.Atoi(f[3])
		if err != nil {
			t.Fatal(err)
		}
		if _, ok := cases[f[0]]; !ok {
			hits := slices.SortedFunc(slices.Values(rankings[f[0]]), answers.Compare)
			cases[f[0]] = metrics.Case{
				Gold:       answers.Gold{Relevance: map[string]int{}},
				Prediction: answers.Prediction{Ranking: hits[:min(depth, len(hits))]},
			}
		}
		cases[f[0]].Gold.Relevance[f[2]] = grade
	}
	return cases
}
