package experiments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// annotator extracts a sentence for each label in the claim, which is a list such
// as "True+False" or "none". Asked for the verdict, it gives the first label offered.
func annotator(r scripted.Request) scripted.Reply {
	if _, offered, ok := strings.Cut(r.Last(), "Which label fits the claim: "); ok {
		return scripted.Reply{Text: fmt.Sprintf(`{"label": %q}`, strings.Split(offered, ",")[0])}
	}
	var sentences []string
	for i, label := range strings.Split(strings.Split(r.Last(), `"`)[3], "+") {
		if label != "none" {
			sentences = append(sentences, fmt.Sprintf(`{"text": "Fact %d.", "label": %q}`, i+1, label))
		}
	}
	return scripted.Reply{Text: `{"sentences": [` + strings.Join(sentences, ",") + `]}`}
}

// votesLab has a claim for each list of votes. Its evidence lacks the third sentence.
func votesLab(t *testing.T, labels, votes, settings string) (*lab, experiments.Options, *scripted.Server) {
	t.Helper()
	server := scripted.New(t, annotator)
	set := strings.Split(labels, ",")
	var rows []string
	for claim := range strings.SplitSeq(votes, ",") {
		rows = append(rows, fmt.Sprintf(`{"claim": %q, "doc": "Fact 1. Fact 2. Fact 30.", "label": %q}`, claim, set[0]))
	}
	config := fmt.Sprintf("task = 'verify'\nbaselines = false\n[[dataset]]\nname = 'd'\nformat = 'ct25-numerical'\ndev = 'dev.json'\nlabels = ['%s']\n", strings.Join(set, "','"))
	l := newLab(t, config+chatModel+"[[system]]\nmethod = 'two-step'\nmodel = 'm'\n"+settings, map[string]string{"dev.json": "[" + strings.Join(rows, ",") + "]"})
	return l, experiments.Options{Set: []string{"models.m.base_url=" + server.URL}}, server
}

func TestAggregation(t *testing.T) {
	const (
		numerical = "True,False,Conflicting"
		mixes     = "none,True+True,True+False,True+False+True,False+Conflicting+False,true+True+True+False,True+Maybe"
		liar      = "pants-fire,false,barely-true,half-true,mostly-true,true"
	)
	for _, c := range []struct{ labels, votes, settings, want string }{
		{numerical, mixes, "", "False,True,False,False,Conflicting,True,unreadable"},
		{numerical, mixes, "aggregation = 'conflict'", "False,True,Conflicting,Conflicting,Conflicting,True,unreadable"},
		{numerical, mixes, "aggregation = 'majority'", "False,True,False,True,False,True,unreadable"},
		{numerical, mixes, "aggregation = 'model'\nno_evidence = 'conflicting'", "Conflicting,True,True,True,True,True,unreadable"},
		{numerical, "True+True+False", "ungrounded = 'ignore'", "True"},
		{numerical, "True+False", "precedence = ['True', 'False', 'Conflicting']", "True"},
		{"SUPPORTS,REFUTES,NOT ENOUGH INFO", "none,NOT ENOUGH INFO+SUPPORTS,SUPPORTS+REFUTES", "", "NOT ENOUGH INFO,SUPPORTS,REFUTES"},
		{"SUPPORT,REFUTE,NOTENOUGHINFO", "none,SUPPORT+REFUTE,SUPPORT+NOTENOUGHINFO", "aggregation = 'conflict'", "NOTENOUGHINFO,NOTENOUGHINFO,SUPPORT"},
		{"agree,disagree,discuss,unrelated", "none,agree+disagree,discuss+unrelated", "aggregation = 'conflict'", "unrelated,discuss,discuss"},
		{"agree,disagree,discuss,unrelated", "unrelated+unrelated+agree", "aggregation = 'majority'", "agree"},
		{liar, "none,true+mostly-true,true+barely-true,false+pants-fire", "aggregation = 'conflict'", "false,mostly-true,half-true,pants-fire"},
		{"ja,nein,offen", "none,ja+offen,ja+nein", "aggregation = 'conflict'\nprecedence = ['nein', 'ja', 'offen']\nno_evidence = 'offen'\nconflict_label = 'offen'", "offen,ja,offen"},
	} {
		l, options, _ := votesLab(t, c.labels, c.votes, c.settings)
		var got []string
		for _, item := range l.items(l.run(options).Cells[0]) {
			got = append(got, item.Prediction.Label+strings.TrimPrefix(item.Status, "ok"))
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%s with %q: %q, want %s", c.votes, c.settings, got, c.want)
		}
	}

	l, options, _ := votesLab(t, "ja,nein", "ja", "no_evidence = 'nein'")
	if _, err := l.tryRun(options); err == nil || !strings.Contains(err.Error(), `does not know what the label "ja" means`) {
		t.Errorf("labels without a known precedence gave %v", err)
	}
}

func TestASentenceThatIsNotInTheEvidenceIsFlagged(t *testing.T) {
	l, options, _ := votesLab(t, "True,False", "True+True+False", "")
	cell := l.run(options).Cells[0]
	item := l.items(cell)[0]
	id := item.Evidence[0].ID
	want := fmt.Sprintf("[{Fact 1. True %s false} {Fact 2. True %[1]s false} {Fact 3. False  true}]", id)
	if got := fmt.Sprint(item.Prediction.Premises); got != want || cell.Counts["ungrounded"] != 1 || cell.Counts["sentences"] != 3 {
		t.Errorf("premises %s, counts %v", got, cell.Counts)
	}
}

func TestAPlaceholderIsNoSentence(t *testing.T) {
	reply := `{"sentences": [{"text": "...", "label": "True"}]}`
	_, items := prompted(t, claimsConfig+"[[system]]\nmethod = 'two-step'\nmodel = 'm'\n", claims(), reply, experiments.Options{})
	if got := items[0].Prediction; items[0].Status != "unreadable" || got.Label != "" || got.Premises != nil {
		t.Errorf("got %+v with the status %s, want an unreadable reply", got, items[0].Status)
	}
}

func TestThePlanOfAVerdictIsExactUnlessAModelAggregates(t *testing.T) {
	for settings, want := range map[string]string{
		"grid.aggregation = ['precedence', 'conflict', 'majority']": "3 false 3",
		"aggregation = 'model'": "6 true 5", // no sentence, so no second call
	} {
		l, options, server := votesLab(t, "True,False,Conflicting", "none,True,False", settings)
		plan := l.planned(options)
		l.run(options)
		if got := fmt.Sprint(plan.ToMake, plan.AtMost, len(server.Requests())); got != want || l.planned(options).ToMake != 0 {
			t.Errorf("%s: planned, bound and made are %s, want %s", settings, got, want)
		}
	}
}

func TestAPlanSaysWhenItHasNotReachedACorpus(t *testing.T) {
	server := scripted.New(t, annotator)
	const system = "[models.e]\nprovider = 'openai'\nmodel = 'e'\n[retrievers.near]\nmethod = 'dense'\nmodel = 'e'\n" +
		"[[system]]\nmethod = 'direct'\nmodel = 'm'\nevidence = 'near'\n"
	for settings, want := range map[string]bool{
		"": false,
		"prompting = 'fixed-icl'\nretriever = 'near'": true, // the examples are sought after the evidence
	} {
		l := newLab(t, claimsConfig+chatModel+system+settings, claims())
		if got := l.fullPlan(set("models.m.base_url="+server.URL, "models.e.base_url="+server.URL)).Total; got.Unbounded != want {
			t.Errorf("%q: %+v", settings, got)
		}
	}
}

func TestTwoStepExamplesQuoteTheirOwnEvidence(t *testing.T) {
	files := claims()
	files["train.json"] = `[{"claim": "the bridge toll doubled in May", "label": "False",
		"doc": "Cats sleep all day long. The bridge toll doubled in May. The bridge toll fell a little. Dogs bark."}]`
	config := claimsConfig + "[[system]]\nmethod = 'two-step'\nmodel = 'm'\nprompting = 'chosen'\nsentences = 1\nexample_length = 58\n"
	cell, items := prompted(t, config, files, `{"sentences": []}`, experiments.Options{})
	messages := items[0].Steps[0].Messages
	if !strings.Contains(messages[1].Content, `["Cats sleep all day long. The bridge toll fell a little."]`) ||
		messages[2].Content != `{"sentences": [{"text": "The bridge toll fell a little.", "label": "False"}]}` {
		t.Errorf("the example is %q", messages[1:3])
	}
	if !strings.Contains(fmt.Sprint(cell.Warnings), "offer 0 labelled True") || cell.Counts["no-evidence"] != 4 {
		t.Errorf("warnings %q, counts %v", cell.Warnings, cell.Counts)
	}
}

func TestARumorIsRetrievedAndJudgedInOneCell(t *testing.T) {
	rumor := func(id, text, evidence string) string {
		return fmt.Sprintf(`{"id": %q, "rumor": %q, "label": "REFUTES", "evidence": [["a", %q, ""]], "timeline": `+
			`[["a", "1", "The bridge is open"], ["a", "2", "Buses run"], ["a", "3", "No ferry sank"], ["a", "4", "A bridge photo"]]}`+"\n", id, text, evidence)
	}
	files := map[string]string{"train.jsonl": rumor("t", "bridge photo faked", "1"), "dev.jsonl": rumor("found", "ferry sank", "3") + rumor("missed", "bridge shut", "2")}
	config := `task = "verify"
metrics = ["R@5", "MAP", "macro-F1", "strict-macro-F1"]
[[dataset]]
name = "rumors"
format = "ct24-rumors"
language = "eng"
train = "train.jsonl"
dev = "dev.jsonl"
[[system]]
model = "m"
prompting = "chosen"
evidence = "bm25-lucene"
`
	for method, example := range map[string]string{
		"direct": `{"label": "REFUTES"}`, "two-step": `{"sentences": [{"text": "The bridge is open", "label": "REFUTES"}]}`,
	} {
		reply := `{"label": "REFUTES", "sentences": [{"text": "No ferry sank", "label": "REFUTES"}]}`
		cell, items := prompted(t, config+fmt.Sprintf("method = %q\n", method), files, reply, experiments.Options{})
		m := cell.Metrics
		got := fmt.Sprintf("%.3f %.3f %.3f %.3f", m["R@5"].Value, m["MAP"].Value, m["macro-F1"].Value, m["strict-macro-F1"].Value)
		if got != "0.500 0.500 0.333 0.222" || shownAnswers(items[0]) != example || len(items[0].Evidence) != 1 {
			t.Errorf("%s: scores %s, example %s, evidence %v", method, got, shownAnswers(items[0]), items[0].Evidence)
		}
	}
}

func TestVerdictsOnThePublicLabelSets(t *testing.T) {
	data := realdata.Path(t, ".")
	for labels, dataset := range map[string]string{
		"pants-fire, false, barely-true, half-true, mostly-true, true": `format = "liar-plus"
			train = "liar-plus/test2.jsonl"
			dev = "liar-plus/val2.jsonl"
			corpus = "liar-plus/test2.jsonl"
			corpus_columns = { id = "json_file_id", text = "justification" }`,
		"agree, disagree, discuss, unrelated": `format = "fnc-1"
			train = { path = "fnc-1/competition_test_stances.csv", bodies = "fnc-1/competition_test_bodies.csv", rows = [11, 500] }
			dev = { path = "fnc-1/competition_test_stances.csv", bodies = "fnc-1/competition_test_bodies.csv", rows = [1, 10] }`,
		"SUPPORT, REFUTE, NOTENOUGHINFO": `format = "check-covid"
			train = "check-covid/train/covidCheck_train_composed+extracted.json"
			dev = "check-covid/dev/covidCheck_dev_composed+extracted.json"
			corpus = "check-covid/corpus.json"`,
	} {
		first, _, _ := strings.Cut(labels, ",")
		server := scripted.New(t, scripted.Always(scripted.Reply{Text: fmt.Sprintf(`{"label": %q, "sentences": [{"text": "x", "label": %[1]q}]}`, first)}))
		systems := "[[system]]\nname = 's'\nmodel = 'm'\nprompting = 'chosen'\ngrid.method = ['direct', 'two-step']\n"
		if first == "pants-fire" { // its claims come without evidence
			systems += "evidence = 'bm25'"
		}
		l := newLab(t, "task = 'verify'\nbaselines = false\n[[dataset]]\nname = 'd'\nlanguage = 'eng'\n"+dataset+chatModel+systems, nil)
		for _, cell := range l.run(experiments.Options{Data: data, Limit: 2, Set: []string{"models.m.base_url=" + server.URL}}).Cells {
			item := l.items(cell)[1]
			var shown []string
			for _, example := range item.Examples {
				shown = append(shown, example.Answer)
			}
			if item.Prediction.Label != first || strings.Join(shown, ", ") != labels || !strings.Contains(item.Steps[0].Messages[0].Content, "\n"+first+": the ") {
				t.Errorf("%s: %s with examples of %v, under %s", cell.ID, item.Prediction.Label, shown, item.Steps[0].Messages[0].Content)
			}
		}
	}
}
