package justify_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
)

const (
	direct   = "method = 'direct'\nmodel = 'm'\n"
	prompted = "verify = 'prompted'\nverifier = 'm'\n"
	nli      = "method = 'extractive'\nnli = 'm'\n"
	attack   = `{"premises": [{"passage": 1, "text": "The toll never doubled.", "relation": "attacks"}]}`
)

// sources lists each premise's source, with "?" if it is ungrounded.
func sources(item results.Item) string {
	var list []string
	for _, p := range item.Prediction.Premises {
		list = append(list, p.Source+map[bool]string{true: "?"}[p.Ungrounded])
	}
	return strings.Join(list, " ")
}

func TestPremisesAreTracedToTheirSources(t *testing.T) {
	const reply = `{"premises": [
		{"passage": 2, "text": "The toll never doubled.", "relation": "attacks"},
		{"passage": 2, "text": "the toll never doubled.", "relation": "attacks"},
		{"passage": "[1]", "text": "In May the toll rose by 10%.", "relation": "Partial_support"},
		{"passage": 2, "text": "The toll rose by 100% in May.", "relation": "supports"},
		{"passage": 9, "text": "Motorists found the toll high.", "relation": "partially attacks"},
		{"passage": 1, "text": "It rained all week.", "relation": "attacks"}]}`
	for keys, want := range map[string]string{
		"":                                  "c:1 c:1 c:1? ?",
		"grounding = 'quote'":               "c:1 c:0? c:1? ?",
		"grounded_from = 0.5":               "c:1 c:1 c:1? c:1",
		"grounding = 'nli'\ngrounder = 'm'": "c:1 c:0? c:1? c:1",
	} {
		cell, item := newStudy(t, direct+"premises = 4\n"+keys, reply).run()
		if got := sources(item); got != want || cell.Counts["ungrounded premises"] != strings.Count(want, "?") {
			t.Errorf("with %q the sources are %q and the counts %v, want %q", keys, got, cell.Counts, want)
		}
		if cell.Counts["repeated premises"] != 1 || cell.Counts["surplus premises"] != 1 {
			t.Errorf("with %q the counts are %v", keys, cell.Counts)
		}
	}
	const grounded = "Attacks: The toll never doubled.\nPartially supports: In May the toll rose by 10%."
	for keys, want := range map[string]string{"": grounded + "\nSupports (ungrounded): The toll rose by 100% in May.", "ungrounded = 'omit'": grounded} {
		if _, item := newStudy(t, direct+"premises = 3\n"+keys, reply).run(); item.Prediction.Text != want || len(item.Prediction.Premises) != 3 {
			t.Errorf("with %q the prediction is %v", keys, item.Prediction)
		}
	}
}

func TestUnreadableSummariesFailAndGetNoVerdict(t *testing.T) {
	for _, c := range [][2]string{
		{"json", "The toll rose."}, {"json", `{"summary": "x"}`}, {"json", `{"premises": [{"text": "x", "relation": "refutes"}]}`},
		{"json", `{"premises": [{"relation": "attacks"}]}`}, {"text", "The toll rose."}, {"text", ""},
	} {
		cell, item := newStudy(t, direct+prompted+"reply = '"+c[0]+"'", c[1]).run()
		if item.Status != "unreadable" || len(item.Steps) != 1 || cell.Metrics["accuracy"].N != 1 {
			t.Errorf("%q gave the status %s after %d calls", c, item.Status, len(item.Steps))
		}
	}
}

func TestOneCellScoresSummaryRankingAndVerdict(t *testing.T) {
	cell, item := newStudy(t, direct+prompted+"evidence = 'bm25-lucene'\nevidence_k = 1\npassage_words = 5", attack).run()
	// "attacks the toll never doubled" shares two words with the reference's eight.
	for name, want := range map[string]float64{"ROUGE-1": 4.0 / 13, "R@5": 2.0 / 3, "accuracy": 1} {
		if got := cell.Metrics[name].Value; fmt.Sprintf("%.6f", got) != fmt.Sprintf("%.6f", want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	asked, judged := last(item.Steps[0].Messages), last(item.Steps[1].Messages)
	if sources(item) != "d1#2" || !strings.Contains(asked, "[1] The toll never doubled.\n\n") || strings.Contains(asked, "May") {
		t.Errorf("the source is %s, from the prompt\n%s", sources(item), asked)
	}
	if !strings.Contains(judged, `{"claim": "The toll doubled.", "summary": "Attacks: The toll never doubled."}`) {
		t.Errorf("the verifier read\n%s", judged)
	}
}

func TestCellsLackTheScoresThatTheyHaveNothingFor(t *testing.T) {
	for system, want := range map[string]string{"method = 'human'": "ROUGE-1", "method = 'lead'": "ROUGE-1 accuracy", "method = 'human'\nevidence = 'bm25'": "R@5 ROUGE-1"} {
		if cell, _ := newStudy(t, system, "").run(); strings.Join(slices.Sorted(maps.Keys(cell.Metrics)), " ") != want {
			t.Errorf("%s has %v, want %s", system, cell.Metrics, want)
		}
	}
}

func TestTheReferenceIsNeverBothReadAndScored(t *testing.T) {
	s := newStudy(t, "method = 'lead'", "")
	s.set = []string{`dataset.town.columns={evidence="target"}`}
	if cell, item := s.run(); len(cell.Metrics) != 1 || !strings.HasPrefix(item.Prediction.Text, "REFERENCE") {
		t.Errorf("a reference that is read as evidence gave %v", cell.Metrics)
	}
	s = newStudy(t, "method = 'lead'", "")
	s.write("dev.jsonl", `{"id": "c", "claim": "The toll doubled.", "label": "False", "target": "It fell.", "evidence": "It  fell. "}`)
	s.wantError(`the evidence of item "c" is its reference text`)
	s.write("dev.jsonl", `{"id": "c", "claim": "The toll doubled.", "label": "False", "target": "It fell. By half.", "evidence": ["it fell .", "By half"]}`)
	s.wantError(`the evidence of item "c" is its reference text`)

	const long = "The council raised the toll by a tenth in May, and so it has not doubled at all."
	s = newStudy(t, "method = 'human'\nevidence = 'bm25-lucene'", "")
	s.write("dev.jsonl", `{"id": "c", "claim": "The toll doubled.", "label": "False", "target": "`+long+`"}`)
	s.write("corpus.tsv", "id\ttext\nd1\tOur ruling. "+long+"\n")
	if _, item := s.run(); !strings.Contains(strings.Join(item.Warnings, " "), "holds the item's reference text") {
		t.Errorf("a retrieved reference gave the warnings %q", item.Warnings)
	}
}

func TestAReferenceInsideTheArticleIsFoundHoweverItIsRead(t *testing.T) {
	const first, second = "The council raised the toll by a tenth in May of that same year.", "No vote to double it was ever held by any of the members of the council."
	const third = "Drivers who say otherwise have mistaken the fee for lorries for that for cars."
	for _, c := range []struct {
		system, article string
		leaks           bool
	}{
		{"method = 'lead'", first + " " + second + " " + third, true},
		{"method = 'human'\npassage_words = 6", first + " " + second + " " + third, true},
		{"method = 'human'\npassage_words = 22", strings.ToUpper(first + " " + second), true},
		{"method = 'human'", second, false}, // a quotation
		{"method = 'human'\nevidence = { method = 'bm25-lucene' }", first + " " + second + " " + third, false},
	} {
		s := newStudy(t, c.system, "")
		s.write("dev.jsonl", fmt.Sprintf(`{"id": "c", "claim": "Zebras.", "label": "False", "target": %q, "article": %q}`,
			first+" "+second+" "+third, "Here is our ruling. "+c.article+" So we rule."))
		if _, item := s.run(); strings.Contains(strings.Join(item.Warnings, " "), "holds the item's reference text") != c.leaks {
			t.Errorf("%q on %q gave the warnings %q", c.system, c.article, item.Warnings)
		}
	}
}

func TestExtractive(t *testing.T) {
	const weak, middling, strong = "Partially supports: Drivers said the toll was high.", "Partially attacks: The toll rose by 10% in May.", "Attacks: The toll never doubled."
	for keys, want := range map[string][]string{
		"":                                {middling, weak, strong},
		"premises = 2":                    {middling, strong},
		"partial_from = 0.6":              {strong},
		"sentences = 1":                   {strong},
		"sentences = 1\nembedder = 'm'":   {strong},
		"premises = 3\nfull_from = 0.2":   {"Attacks: The toll rose by 10% in May.", "Supports: Drivers said the toll was high.", strong},
		"partial_from = 1\nfull_from = 1": nil,
	} {
		_, item := newStudy(t, nli+keys, "").run()
		if item.Prediction.Text != strings.Join(want, "\n") || strings.Count(sources(item), "c:1") != len(want) || item.Status != "ok" {
			t.Errorf("with %q the prediction is %v (%s)", keys, item.Prediction, item.Error)
		}
	}
}

func TestCDAESummarisesTheSentencesMostLikeTheClaim(t *testing.T) {
	s := newStudy(t, "method = 'cdae'\nmodel = 'm'\nsentences = 2", "The toll rose a little, and")
	s.finish = endpoint.CutOff
	cell, item := s.run()
	if asked := last(item.Steps[0].Messages); !strings.Contains(asked, "Evidence: Drivers said the toll was high. The toll never doubled.\n") {
		t.Errorf("the prompt is\n%s", asked)
	}
	if item.Prediction.Text != s.summary || cell.Counts["cut summaries"] != 1 {
		t.Errorf("the prediction is %v, and the counts %v", item.Prediction, cell.Counts)
	}
}

func TestNoModelSummarisesNothing(t *testing.T) {
	s := newStudy(t, direct+prompted, attack)
	s.write("dev.jsonl", `{"id": "c", "claim": "The toll doubled.", "label": "False"}`)
	if _, item := s.run(); len(item.Steps) != 1 || item.Steps[0].Step != "verdict" || item.Prediction.Text != "" || len(item.Warnings) == 0 {
		t.Errorf("got %+v", item)
	}
}

func TestTargetsAreTaughtAndShownInTheFormAskedFor(t *testing.T) {
	for reply, want := range map[string][]string{
		"json": {`{"premises": []}`, `{"premises": [{"passage": 2, "text": "Rides cost nothing.", "relation": "supports"}]}`},
		"text": {"None", "Supports: Rides cost nothing. [2]"},
	} {
		s := newStudy(t, "method = 'fixed-icl'\nk = 2\nmodel = 'tuned'\nreply = '"+reply+"'", want[1])
		_, item := s.run()
		var trained, shown []string
		for _, example := range s.trained {
			trained = append(trained, last(example.Messages))
		}
		for _, message := range item.Steps[0].Messages {
			if message.Role == "assistant" {
				shown = append(shown, message.Content)
			}
		}
		slices.Sort(trained)
		slices.Sort(shown)
		if !slices.Equal(trained, want) || !slices.Equal(shown, want) || sources(item) != "c:1?" {
			t.Errorf("%s: trained %q, showed %q, and read %v", reply, trained, shown, item.Prediction)
		}
	}
	s := newStudy(t, "method = 'direct'\nmodel = 'tuned'", attack)
	s.write("train.jsonl", strings.Replace(files["train.jsonl"], "supports: ", "", 1))
	s.wantError(`the target of training row "t1" is no list of premises`)
}

func TestVerifiersLearnFromTheSystemsOwnSummaries(t *testing.T) {
	for _, kind := range []string{"encoder", "prompted"} {
		s := newStudy(t, direct+"verifier = 'tuned'\nverify = '"+kind+"'", attack)
		if _, item := s.run(); item.Prediction.Label != "False" || len(s.trained) != 2 {
			t.Errorf("%s: the verdict is %q (%s) after %d examples", kind, item.Prediction.Label, item.Error, len(s.trained))
		}
		for _, example := range s.trained {
			if text := fmt.Sprint(example); !strings.Contains(text, "Attacks (ungrounded): The toll never doubled.") || strings.Contains(text, "Rides") {
				t.Errorf("%s was trained %s", kind, text)
			}
		}
	}
}

func TestJointReadsPremisesOrProse(t *testing.T) {
	for reply, want := range map[string]string{"Attacks: The toll never doubled. Supports: Pigs fly.": "d1 ?", "It never doubled.": ""} {
		cell, item := newStudy(t, "method = 'joint'\nmodel = 'm'\nevidence = { method = 'dense', model = 'm' }", reply).run()
		if sources(item) != want || item.Prediction.Text == "" || cell.Metrics["R@5"].Value != 1 {
			t.Errorf("%q gave %v (%s) and %v", reply, item.Prediction, item.Error, cell.Metrics)
		}
	}
}

func TestJointIsTaughtWholeJudgedDocumentsOfACorpusThatItCuts(t *testing.T) {
	s := newStudy(t, "", "It never doubled.")
	s.write("grid.toml", strings.Replace(head, `corpus = "corpus.tsv"`, `train_qrels = "train.qrels"`, 1)+
		"method = 'joint'\nmodel = 'tuned'\nevidence = { method = 'dense', model = 'm' }\nattack_loss = 0\nevidence_corpus = 'corpus.tsv'\npassage_words = 4")
	s.write("train.jsonl", `{"id": "t1", "claim": "Cats nap.", "label": "True"}`+"\n"+`{"id": "t2", "claim": "Tolls rose.", "label": "False"}`)
	s.write("train.qrels", "t1 0 d1 1\nt2 0 d1 1\n")
	s.run()
	if len(s.trained) != 2 || last(s.trained[0].Messages) != "Cats sleep all day. The toll never doubled." {
		t.Errorf("it was trained %+v", s.trained)
	}
}

func TestPlansCountEveryCall(t *testing.T) {
	for _, system := range []string{
		direct, direct + prompted, direct + "premises = 1\ngrounding = 'nli'\ngrounder = 'm'", nli + prompted + "embedder = 'm'\nsentences = 2",
		direct + prompted + "evidence = { method = 'dense', model = 'm' }", direct + "verify = 'encoder'\nverifier = 'tuned'",
	} {
		s := newStudy(t, system, strings.Replace(attack, "never", "has not", 1))
		e, err := s.load()
		if err != nil {
			t.Fatal(err)
		}
		plan, err := e.Plan(t.Context(), filepath.Join(s.dir, "cache"))
		if err != nil || s.calls > 0 {
			t.Fatal(err, s.calls)
		}
		s.run()
		if plan.Total.ToMake != s.calls || plan.Total.AtMost == (system == direct) {
			t.Errorf("%q: the plan is %+v, and the run made %d calls", system, plan.Total, s.calls)
		}
	}
}

func TestSystemsThatCannotWorkAreRefused(t *testing.T) {
	for system, want := range map[string]string{
		direct + "verify = 'encoder'":                        `"verifier" is missing`,
		direct + "verifier = 'm'":                            "verify",
		direct + "prompt = 'claim.tmpl'":                     "never shows the evidence",
		direct + prompted + "verifier_prompt = 'claim.tmpl'": "never shows the summary",
		nli + "partial_from = 0.9":                           `above "full_from"`,
	} {
		s := newStudy(t, system, "")
		s.write("claim.tmpl", "{{.Claim}}")
		s.wantError(want)
	}
}
