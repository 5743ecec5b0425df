package cli_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

const (
	tollDataset = "format = 'averitec'\ndev = 'dev.json'\ndev_pool = 'pool.jsonl'\ntrain = 'train.json'"
	tollSystem  = "method = 'questions'\nmodel = 'm'\nevidence = 'bm25-lucene'\nevidence_k = 1\nquestions = 2\nquery = 'question'\n"
)

func tollFiles() map[string]string {
	return map[string]string{
		"dev.json": `[{"claim": "The mayor doubled the toll", "label": "Refuted",
			"questions": [{"question": "Who sets prices?", "answers": [{"answer": "The council sets prices."}]}]}]`,
		"train.json": `[{"claim": "The mayor sold the ferry", "label": "Supported",
			"questions": [{"question": "Who bought it?", "answers": [{"answer": "A bank."}]}]}]`,
		"pool.jsonl": `{"claim_id": 0, "top_3": [{"sentence": "The council sets prices.", "url": "https://example.org/council"}, ` +
			`{"sentence": "A crossing costs 3 euros.", "url": "https://example.org/cost"}, ` +
			`{"sentence": "It was 2 euros in 2019.", "url": "https://example.org/2019"}]}`,
		"run.trec": "0 Q0 0:1 1 2 run\n0 Q0 0:2 2 1 run\n",
	}
}

// factChecker gives the reply under the first key that the prompt's last line has, of the changes or else of a smooth fact-check.
func factChecker(changes ...string) func(scripted.Request) scripted.Reply {
	smooth := []string{
		"to check this claim", `{"questions": ["Who sets prices?", "What does a crossing cost?", "One too many?"]}`,
		"ask next", `{"questions": ["who sets prices", "How much in 2019?"]}`,
		"Who sets", `{"passage": 1, "answer": "The council sets prices."}`,
		"crossing", `{"passage": 1, "answer": 3.50}`,
		"2019", `{"answer": "It was 2 euros."}`,
		"Which label", `{"label": "Refuted"}`,
	}
	replies := append(changes, smooth...)
	return func(r scripted.Request) scripted.Reply {
		last := r.Last()[strings.LastIndexByte(r.Last(), '\n')+1:]
		for i := 0; i < len(replies); i += 2 {
			if strings.Contains(last, replies[i]) {
				text, isCut := strings.CutSuffix(replies[i+1], "[cut]")
				if isCut {
					return scripted.Reply{Text: text, Finish: "length"}
				}
				return scripted.Reply{Text: text}
			}
		}
		return scripted.Reply{Text: "nothing is scripted for " + last}
	}
}

func TestQuestionsAreAnsweredFromTheirOwnEvidence(t *testing.T) {
	t.Parallel()
	p := newVerdictProject(t, tollDataset, tollSystem, tollFiles(), factChecker())
	plan, _ := p.claimgrid(0, "plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"))
	contains(t, plan, "1 to make, and at most 10 in all")
	p.claimgrid(0, p.runArgs("out")...)

	var steps []string
	for _, call := range p.verdictRecords()[0].Steps {
		steps = append(steps, call.Step)
	}
	if got := strings.Join(steps, ","); got != "questions,answer 1,answer 2,follow-up 1,answer 3,follow-up 2,verdict" {
		t.Errorf("the steps are %s", got)
	}
	const want = `[{"claim_id":0,"claim":"The mayor doubled the toll","pred_label":"Refuted","evidence":[` +
		`{"question":"Who sets prices?","answer":"The council sets prices.","url":"https://example.org/council"},` +
		`{"question":"What does a crossing cost?","answer":"3.50","url":"https://example.org/cost"},` +
		`{"question":"How much in 2019?","answer":"It was 2 euros.","url":"https://example.org/2019"}]}]`
	if got := p.submittedDev("d.json"); got != want || p.summary().Cells[0].Metrics["AVeriTeC"].Value != 1 {
		t.Errorf("the file has %s", got)
	}
	p.claimgrid(0, p.runArgs("again", "--offline")...)
	p.sameResults("out", "again")
}

func TestAFailureOfQuestionsTouchesOnlyItsPart(t *testing.T) {
	t.Parallel()
	const council, cost, earlier = "The council sets prices.@council", "3.50@cost", "It was 2 euros.@2019"
	for _, c := range []struct {
		keys    string
		changes []string
		want    []string // the status and the label, and then each answer with its source
	}{
		{"follow_ups = 0", nil, []string{"ok Refuted", council, cost}},
		{"", []string{"Which label", "Hm"}, []string{"unreadable ", council, cost, earlier}},
		{"", []string{"ask next", "Hm"}, []string{"ok Refuted", council, cost}},
		{"", []string{"crossing", `{"passage": 1, "answer": "..."}`}, []string{"ok Refuted", council, "@", earlier}},
		{"", []string{"crossing", `{"passage": 0, "answer": ""}`}, []string{"ok Refuted", council, "No answer could be found.@", earlier}},
		{"", []string{"crossing", `{"passage": 7, "answer": "9 euros"}`}, []string{"ok Refuted", council, "9 euros@", earlier}},
		{"", []string{"crossing", `{"answer": "A crossing: gold."}`}, []string{"ok Refuted", council, "A crossing: gold.@", earlier}},
		{"reply = 'text'\nfollow_ups = 0", []string{"to check", "Who sets prices?", "Who sets", "See [1]."}, []string{"ok Refuted", "See [1].@council"}},
		{"", []string{"from the passages", "Hm"}, []string{"unreadable ", "@", "@"}},
		{"", []string{"to check", `{"questions": []}`}, []string{"unreadable "}},
		{"follow_ups = 0", []string{"to check", `{"questions": ["Quasars?"]}`}, []string{"ok Refuted", "No answer could be found.@"}},
		{"reply = 'text'", []string{
			"to check", "Here they are:\n1. **Who sets prices?**\nThe mayor does.\n- Q2: \"How much in 2019?\"\n3. And wh[cut]",
			"ask next", "NONE", "Who sets", "The council sets prices.", "2019", "NONE.", "Which label", "Refuted",
		}, []string{"ok Refuted", council, "No answer could be found.@"}},
	} {
		p := newVerdictProject(t, tollDataset, tollSystem+c.keys, tollFiles(), factChecker(c.changes...))
		status := 3
		if strings.HasPrefix(c.want[0], "ok") {
			status = 0
		}
		p.claimgrid(status, p.runArgs("out")...)
		item := p.verdictRecords()[0]
		got := []string{item.Status + " " + item.Prediction.Label}
		for _, q := range item.Prediction.Questions {
			got = append(got, q.Answer+"@"+strings.TrimPrefix(q.URL, "https://example.org/"))
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", c.want) {
			t.Errorf("%q %q: got %q, want %q", c.keys, c.changes, got, c.want)
		}
	}
}

func TestTheClaimGivesAQuestionItsSubject(t *testing.T) {
	t.Parallel()
	chat := factChecker("to check", `{"questions": ["Why?"]}`, "Why?", `{"passage": 1, "answer": "It wakes them."}`, "Which label", "SUPPORT")
	p := newVerdictProject(t, teaDataset, "method = 'questions'\nmodel = 'm'\nevidence = 'bm25-lucene'\nfollow_ups = 0", teaFiles(), chat)
	p.claimgrid(0, p.runArgs("out")...)
	if got := fmt.Sprint(p.verdictRecords()[0].Prediction.Questions); got != "[{Why? It wakes them. 8:2}]" {
		t.Errorf("the questions are %s", got)
	}
}

func TestARunFileAnswersOnlyTheClaim(t *testing.T) {
	t.Parallel()
	const file = "{ method = 'run-file', path = 'run.trec' }"
	p := newVerdictProject(t, tollDataset, "method = 'questions'\nmodel = 'm'\nevidence = { method = 'rerank', second = 'bm25', first = "+file+" }",
		tollFiles(), factChecker())
	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, `name it under the key "pool"`)

	p = newVerdictProject(t, tollDataset, tollSystem+"pool = "+file, tollFiles(), factChecker())
	p.claimgrid(0, p.runArgs("out")...)
	item := p.verdictRecords()[0]
	if got := fmt.Sprint(item.Evidence); got != "[{0:1 A crossing costs 3 euros.} {0:2 It was 2 euros in 2019.}]" {
		t.Errorf("the evidence is %s", got)
	}
}

func TestQuestionsGiveTheirSourcesAsSciFactsRationales(t *testing.T) {
	t.Parallel()
	chat := factChecker(
		"to check", `{"questions": ["Does tea wake mice?"]}`, "Does tea", `{"passage": 2, "answer": "It was brewed."}`, "Which label", "SUPPORT")
	p := newVerdictProject(t, teaDataset, "method = 'questions'\nmodel = 'm'\nevidence = 'bm25-lucene'\nfollow_ups = 0", teaFiles(), chat)
	p.claimgrid(0, p.runArgs("out")...)
	got := p.verdictRecords()[0].Prediction
	if fmt.Sprint(got.Documents) != "[{8 SUPPORT [1]}]" || got.Ranking[0].ID != "8:1" || got.Ranking[1].ID != "8:2" {
		t.Errorf("the prediction is %+v", got)
	}
}

func TestQuestionsAreLearntFromTrainingRowsAlone(t *testing.T) {
	t.Parallel()
	predict := func(files map[string]string) string {
		p := newVerdictProject(t, tollDataset, tollSystem+"prompting = 'fixed-icl'\nk = 1", files, factChecker())
		p.claimgrid(0, p.runArgs("out")...)
		item := p.verdictRecords()[0]
		return jsonText([]any{item.Prediction, item.Steps})
	}
	files := tollFiles()
	honest := predict(files)
	contains(t, honest, `{\"questions\": [\"Who bought it?\"]}`)
	files["dev.json"] = `[{"claim": "The mayor doubled the toll", "label": "Supported", "questions": [{"question": "SENTINEL", "answers": []}]}]`
	withoutKeys := func(record string) string { return regexp.MustCompile(`"key":"\w+"`).ReplaceAllString(record, "") } // they depend on the port
	if got := predict(files); withoutKeys(got) != withoutKeys(honest) {
		t.Errorf("another gold gives %s, and not %s", got, honest)
	}

	for key, want := range map[string][]string{
		"model = 'tuned'":                      {`{"questions": ["Who bought it?"]}`},
		"model = 'm'\nverdict_model = 'tuned'": {`Answer: A bank.`, `{"label": "Supported"}`},
	} {
		p := newVerdictProject(t, tollDataset, "method = 'questions'\n"+key+"\n", tollFiles(), factChecker())
		contains(t, strings.Join(p.exportedExamples(), "\n"), want...)
	}
}

func TestFaultsOfQuestionsStopTheRunBeforeAnyCall(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{tollDataset, "answer_prompt = 'own.tmpl'", "never shows the question"},
		{tollDataset, "follow_up_prompt = 'own.tmpl'", "never shows the answers"},
		{tollDataset, "verdict_prompt = 'own.tmpl'", "never shows the answers"},
		{tollDataset, "pool = 'bm25'", `key "pool" needs a retriever`},
		{teaDataset, "prompting = 'chosen'\nevidence = 'bm25'", "no gold questions"},
	} {
		files := tollFiles()
		maps.Copy(files, teaFiles())
		files["own.tmpl"] = "{{.Claim}}"
		p := newVerdictProject(t, c[0], "method = 'questions'\nmodel = 'm'\n"+c[1], files, factChecker())
		_, stderr := p.claimgrid(2, p.runArgs("out")...)
		contains(t, stderr, c[2])
		if p.chats() > 0 {
			t.Errorf("%s: %d calls were made", c[1], p.chats())
		}
	}
}

func TestQuestionsNeedARetrieverForACorpus(t *testing.T) {
	t.Parallel()
	p := newVerdictProject(t, teaDataset, "method = 'questions'\nmodel = 'm'", teaFiles(), factChecker())
	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, `add a retriever, such as evidence = "bm25"`)
	if p.chats() > 0 {
		t.Errorf("%d calls were made", p.chats())
	}
}

func TestAPlanCountsTheCallsOfVotersOnce(t *testing.T) {
	t.Parallel()
	p := newVerdictProject(t, tollDataset, tollSystem+"grid.follow_ups = [0, 2]\n[[system]]\nmethod = 'vote'\nof = ['s']", tollFiles(), factChecker())
	for _, only := range [][]string{nil, {"--only", "system=s"}, {"--only", "system=vote"}} {
		plan, _ := p.claimgrid(0, append([]string{"plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache")}, only...)...)
		contains(t, plan, "1 to make, and at most 13 in all") // 4 and 10, of which the first is shared
	}
}
