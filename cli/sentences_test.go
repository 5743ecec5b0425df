package cli_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// newVerdictProject has one system named "s", a dataset and a chat model "m".
func newVerdictProject(t *testing.T, dataset, system string, files map[string]string, chat func(scripted.Request) scripted.Reply) *project {
	p := &project{T: t, dir: t.TempDir(), server: scripted.New(t, chat)}
	for name, text := range files {
		p.write(name, text)
	}
	p.write("grid.toml", fmt.Sprintf(`task = "verify"
baselines = false
resamples = 100
[[dataset]]
name = "d"
language = "eng"
%s
[models.m]
provider = "openai"
base_url = %q
model = "m"
[[system]]
name = "s"
%s
`, dataset, p.server.URL, system))
	return p
}

// verdictRecords returns the records of the first cell.
func (p *project) verdictRecords() (items []results.Item) {
	p.Helper()
	for item, err := range results.Items[results.Item](p.path("out"), p.summary().Cells[0].ID) {
		if err != nil {
			p.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

// submittedDev returns the official file of the dev split, without white space between its tokens.
func (p *project) submittedDev(name string) string {
	p.Helper()
	p.claimgrid(0, "submit", p.path("out"), "--split", "dev", "--out", p.path("sent"), "--use", "id="+p.summary().Cells[0].ID)
	var first json.RawMessage
	if err := json.NewDecoder(strings.NewReader(p.read(filepath.Join("sent", "submission", name)))).Decode(&first); err != nil {
		p.Fatal(err)
	}
	return jsonText(first)
}

// exportedExamples returns what a system with the model "tuned" would be trained on.
func (p *project) exportedExamples() (lines []string) {
	p.Helper()
	p.write("grid.toml", p.read("grid.toml")+"[models.tuned]\nfrom = 'm'\ntrain = {}\n")
	p.claimgrid(0, "train", "export", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"), "--out", p.path("export"))
	for name, text := range p.files("export") {
		if strings.Contains(name, "train") && strings.HasSuffix(name, ".jsonl") {
			lines = append(lines, strings.Split(strings.TrimSpace(strings.ReplaceAll(text, `\"`, `"`)), "\n")...)
		}
	}
	return lines
}

const (
	teaDataset = "format = 'scifact'\ndev = 'dev.jsonl'\ntrain = 'train.jsonl'\ncorpus = 'corpus.jsonl'\nunit = 'sentence'"
	teaSelect  = "[system.evidence]\nmethod = 'sentences'\nfirst = 'bm25-lucene'\nsecond = 'bm25-lucene'\n"
)

// The first sentence of abstract 8 would be two to a splitter. Abstract 9 has "oolong" only in its title.
func teaFiles() map[string]string {
	const gold = `"evidence": {"8": [{"label": "SUPPORT", "sentences": [2]}], "9": [{"label": "CONTRADICT", "sentences": [1]}]}}`
	return map[string]string{
		"dev.jsonl":   `{"id": 1, "claim": "Oolong tea wakes mice", ` + gold + "\n" + `{"id": 2, "claim": "Quasars", "evidence": {}}`,
		"train.jsonl": `{"id": 3, "claim": "Oolong tea wakes the mice", ` + gold,
		"corpus.jsonl": `{"doc_id": 7, "title": "Cages", "abstract": ["Mice like straw in cages.", "Straw is dry."]}
{"doc_id": 8, "title": "Sleep", "abstract": ["We asked. We measured.", "Tea was brewed daily.", "Tea wakes mice."]}
{"doc_id": 9, "title": "Oolong", "abstract": ["It is a drink.", "Mice slept on in spite of it."]}`,
	}
}

// judgeTea supports a claim by a sentence that says "wakes", and contradicts it by one that says "slept".
func judgeTea(r scripted.Request) scripted.Reply {
	_, evidence, _ := strings.Cut(r.Last(), `"evidence"`)
	label := "NOT_ENOUGH_INFO"
	if strings.Contains(evidence, "wakes") {
		label = "SUPPORT"
	} else if strings.Contains(evidence, "slept") {
		label = "CONTRADICT"
	}
	return scripted.Reply{Text: jsonText(map[string]string{"label": label})}
}

func TestSentencesAreSelectedFromTheBestDocuments(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{
		"":                          "8:2 8:1 9:1 7:0",
		"top = 1":                   "8:2 8:1",
		"top = 2":                   "8:2 8:1 9:1", // by its title
		"top = 2\nper_document = 1": "8:2 9:1",
		"depth = 1":                 "8:2",
		"threshold = 1.0":           "8:2",
		"threshold = 100.0":         "",
	} {
		p := newVerdictProject(t, teaDataset, "method = 'direct'\nmodel = 'm'\n"+teaSelect+keys, teaFiles(), judgeTea)
		p.claimgrid(0, p.runArgs("out")...)
		var got []string
		for _, hit := range p.verdictRecords()[0].Prediction.Ranking {
			got = append(got, hit.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q selects %v, want %s", keys, got, want)
		}
	}
}

func TestEachAbstractGetsItsOwnVerdict(t *testing.T) {
	t.Parallel()
	system := "method = 'direct'\nmodel = 'm'\njudge_documents = true\n" + teaSelect + "per_document = 1"
	p := newVerdictProject(t, teaDataset, system, teaFiles(), judgeTea)
	p.claimgrid(0, p.runArgs("out")...)
	for name, score := range p.summary().Cells[0].Metrics {
		if strings.HasPrefix(name, "SciFact") && score.Value != 1 {
			t.Errorf("%s is %v", name, score.Value)
		}
	}
	const want = `{"id":1,"evidence":{"8":{"label":"SUPPORT","sentences":[2]},"9":{"label":"CONTRADICT","sentences":[1]}}}`
	calls := p.chats()
	if got := p.submittedDev("d.jsonl"); got != want || calls != 3 {
		t.Errorf("%d calls give %s", calls, got)
	}

	p = newVerdictProject(t, teaDataset, system, teaFiles(), func(r scripted.Request) scripted.Reply {
		if strings.Contains(r.Last(), "slept") {
			return scripted.Reply{Text: "Who knows"}
		}
		return judgeTea(r)
	})
	p.claimgrid(3, p.runArgs("out")...)
	item := p.verdictRecords()[0]
	if got := fmt.Sprint(item.Status, item.Prediction.Documents); got != "unreadable[{8 SUPPORT [2]}]" || item.Prediction.Label != "" {
		t.Errorf("one unreadable verdict leaves %s and the label %q", got, item.Prediction.Label)
	}
}

func TestAJudgeOfDocumentsLearnsFromEachWithItsOwnLabel(t *testing.T) {
	t.Parallel()
	system := "method = 'direct'\nmodel = 'tuned'\njudge_documents = true\n" + teaSelect + "per_document = 1"
	lines := newVerdictProject(t, teaDataset, system, teaFiles(), judgeTea).exportedExamples()
	if len(lines) != 3 {
		t.Fatalf("the examples are %q", lines)
	}
	contains(t, lines[0], `["Tea wakes mice."]`, `{"label": "SUPPORT"}`)
	contains(t, lines[2], `["Mice like straw in cages."]`, `{"label": "NOT_ENOUGH_INFO"}`)
	contains(t, lines[1], `["Mice slept on in spite of it."]`, `{"label": "CONTRADICT"}`)
}

func TestFeverSentencesKeepTheirLineNumbers(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"dev.jsonl": `{"id": 1, "claim": "Tea wakes mice", "label": "SUPPORTS", "evidence": [[[1, 1, "Tea_-COLON-1", 3]]]}`,
		"pages.jsonl": `{"id": "", "lines": ""}
{"id": "Mouse", "lines": "0\tMice squeak at night and by day."}
{"id": "Tea_-COLON-1", "lines": "0\tIt is a drink.\n1\t\n3\tIt wakes mice.\tMouse"}`,
	}
	p := newVerdictProject(t, "format = 'fever'\ndev = 'dev.jsonl'\ncorpus = 'pages.jsonl'", "method = 'direct'\nmodel = 'm'\n"+teaSelect+"top = 1",
		files, scripted.Always(scripted.Reply{Text: "SUPPORTS"}))
	p.claimgrid(0, p.runArgs("out")...)
	const want = `{"id":1,"predicted_label":"SUPPORTS","predicted_evidence":[["Tea_-COLON-1",3],["Tea_-COLON-1",0]]}`
	if got := p.submittedDev("d.jsonl"); got != want || p.summary().Cells[0].Metrics["FEVER"].Value != 1 {
		t.Errorf("the file has %s", got)
	}
}

func TestSentencesOfAnyCorpusAreGroupedByTheirIDs(t *testing.T) {
	t.Parallel()
	const dataset, direct = "format = 'table'\ndev = 'dev.csv'\nlabels = ['True', 'False']", "method = 'direct'\nmodel = 'm'\nevidence_corpus = 'c.csv'\n"
	for _, c := range []struct {
		corpus, keys string
		status       int
		want         string
	}{
		{"a:0,Tea is hot\na:1,It wakes mice\nb:0,Mice squeak all night long", "", 0, "[{a:1 It wakes mice} {a:0 Tea is hot}]"},
		{"a,Tea is hot. It wakes mice.\nb,Mice squeak all night long", "passage_words = 3\n", 0, "[{a#2 It wakes mice.} {a#1 Tea is hot.}]"},
		{"a,Tea is hot\nb,Mice squeak", "", 2, `unit = "sentence"`},
		{"a:0,Tea is hot\nb:0,Mice squeak\na:1,It wakes mice", "", 2, `"a" do not stand together`},
	} {
		files := map[string]string{"dev.csv": "claim,label\nTea wakes mice,True\n", "c.csv": "id,text\n" + c.corpus}
		p := newVerdictProject(t, dataset, direct+c.keys+teaSelect+"top = 1", files, scripted.Always(scripted.Reply{Text: "True"}))
		_, got := p.claimgrid(c.status, p.runArgs("out")...)
		if c.status == 0 {
			got = fmt.Sprint(p.verdictRecords()[0].Evidence)
		}
		contains(t, got, c.want)
	}
}

func TestATunedFirstStageLearnsFromWholeDocuments(t *testing.T) {
	t.Parallel()
	const system = `method = "direct"
model = "m"
[system.evidence]
method = "sentences"
first  = { method = "learn-to-rank", of = ["bm25-lucene", "tfidf-cosine"] }
second = { method = "learn-to-rank", of = ["bm25-lucene", "tfidf-cosine"] }
top    = 2`
	p := newVerdictProject(t, teaDataset, system, teaFiles(), judgeTea)
	p.claimgrid(0, p.runArgs("out")...)
	if got := p.verdictRecords()[0].Prediction.Ranking; len(got) != 5 || strings.Contains(fmt.Sprint(got), "7:") {
		t.Errorf("the ranking is %v, want the sentences of the two relevant abstracts", got)
	}
}

func TestAVoteJudgesEachAbstract(t *testing.T) {
	t.Parallel()
	// The first voter gives its one label to all three abstracts that it read, and the two others judge each.
	system := "method = 'direct'\nmodel = 'm'\n" + teaSelect + "per_document = 1\n" +
		"[[system]]\nname = 'judge'\nmethod = 'direct'\nmodel = 'm'\njudge_documents = true\ngrid.evidence_k = [3, 4]\n" +
		teaSelect + "per_document = 1\n[[system]]\nmethod = 'vote'\nof = ['s', 'judge']"
	_, items := newVerdictProject(t, teaDataset, system, teaFiles(), judgeTea).cellsByLabel()
	if got := items["vote"][0].Prediction; fmt.Sprint(got.Label, got.Documents) != "SUPPORT[{8 SUPPORT [2]} {9 CONTRADICT [1]}]" {
		t.Errorf("the vote is %+v", got)
	}
}

func TestAPlanCountsTheSentencesOfTheLongestDocuments(t *testing.T) {
	t.Parallel()
	const system = `method = "questions"
model = "m"
questions = 1
follow_ups = 0
evidence = { method = "sentences", first = "bm25-lucene", second = { method = "llm-pointwise", model = "m" }, top = 2 }`
	p := newVerdictProject(t, teaDataset, system, teaFiles(), judgeTea)
	plan, _ := p.claimgrid(0, "plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"))
	contains(t, plan, "2 to make, and at most 16 in all") // for each claim three steps, and 3 + 2 sentences
}
