package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/results"
)

// standInFlag makes the test program stand in for a user's, in any role.
const standInFlag = "-stand-in-for-a-role"

func init() {
	if len(os.Args) == 2 && os.Args[1] == standInFlag {
		standIn()
		os.Exit(0)
	}
}

type standInRequest struct {
	ID, Text   string
	Documents  []datasets.Document
	Gold       answers.Gold
	Prediction answers.Prediction
}

// standIn notes all that it is given, files included, in ROLE.log. Its param "reply" replaces the keys of every reply.
func standIn() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	lines.Scan()
	var first struct {
		Role, Corpus, Train string
		Labels              []string
		Params              struct {
			Reply string
			Sign  float64
		}
	}
	first.Params.Sign = 1
	_ = json.Unmarshal(lines.Bytes(), &first)
	log, _ := os.OpenFile(first.Role+".log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	corpusFile, _ := os.ReadFile(first.Corpus)
	trainFile, _ := os.ReadFile(first.Train)
	fmt.Fprintf(log, "%s\n%s%s", lines.Bytes(), corpusFile, trainFile)
	var corpus []datasets.Document
	for line := range strings.Lines(string(corpusFile)) {
		corpus = append(corpus, datasets.Document{})
		_ = json.Unmarshal([]byte(line), &corpus[len(corpus)-1])
	}

	for lines.Scan() {
		fmt.Fprintf(log, "%s\n", lines.Bytes())
		var request standInRequest
		_ = json.Unmarshal(lines.Bytes(), &request)
		reply := map[string]any{}
		switch {
		case first.Params.Reply != "":
			id, _ := json.Marshal(request.ID)
			fmt.Printf("{\"id\": %s, %s}\n", id, first.Params.Reply)
			continue
		case first.Role == "retriever" && request.Documents != nil:
			reply["ranking"] = sharedWords(request.Text, request.Documents, first.Params.Sign)
		case first.Role == "retriever":
			reply["ranking"] = sharedWords(request.Text, corpus, first.Params.Sign)
		case first.Role == "metric":
			reply["score"] = standInScore(request)
		case first.Role == "step" && strings.Contains(request.Text, "Schule"):
			reply["drop"] = "about a school"
		case first.Role == "step":
			reply["text"], reply["gold"] = request.Gold.Text, map[string]any{"other_texts": []string{request.Text}}
		case strings.Contains(request.Text, "fails"):
			reply["error"] = "no idea"
		case first.Labels != nil:
			reply["label"] = first.Labels[0]
		default:
			reply["text"] = request.Text
		}
		reply["id"] = request.ID
		_ = json.NewEncoder(os.Stdout).Encode(reply)
	}
}

// sharedWords scores every document, and leaves them unsorted.
func sharedWords(query string, documents []datasets.Document, sign float64) (hits []answers.Hit) {
	for _, document := range documents {
		hit := answers.Hit{ID: document.ID}
		for word := range strings.FieldsSeq(document.Text) {
			if slices.Contains(strings.Fields(query), word) {
				hit.Score += sign
			}
		}
		hits = append(hits, hit)
	}
	return hits
}

// standInScore is the accuracy of a label, or else the reciprocal rank.
func standInScore(request standInRequest) float64 {
	if request.Prediction.Label != "" && request.Prediction.Label == request.Gold.Label {
		return 1
	}
	for i, hit := range request.Prediction.Ranking {
		if request.Gold.Relevance[hit.ID] > 0 {
			return 1 / float64(i+1)
		}
	}
	return 0
}

func newRoleProject(t *testing.T, files map[string]string) *project {
	p := &project{T: t, dir: t.TempDir()}
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

// runStandIn runs a config in which COMMAND names the stand-in, into the folder "out".
func (p *project) runStandIn(status int, config string, more ...string) (stderr string) {
	p.Helper()
	self, err := os.Executable()
	if err != nil {
		p.Fatal(err)
	}
	p.write("grid.toml", strings.ReplaceAll(config, "COMMAND", fmt.Sprintf("[%q, %q]", self, standInFlag)))
	_, stderr = p.claimgrid(status, p.runArgs("out", append(more, "--trust")...)...)
	return stderr
}

// labelled returns the first cell with a label, and its items.
func (p *project) labelled(label string) (results.Cell, []results.Item) {
	p.Helper()
	var labels []string
	for _, cell := range p.summary().Cells {
		labels = append(labels, cell.Label())
		if cell.Label() != label {
			continue
		}
		var items []results.Item
		for item, err := range results.Items[results.Item](p.path("out"), cell.ID) {
			if err != nil {
				p.Fatal(err)
			}
			items = append(items, item)
		}
		return cell, items
	}
	p.Fatalf("no cell is labelled %q, of %q", label, labels)
	return results.Cell{}, nil
}

// rankedIDs writes a cell's rankings as in "a b | b a".
func (p *project) rankedIDs(label string) string {
	p.Helper()
	_, items := p.labelled(label)
	var rankings []string
	for _, item := range items {
		var ids []string
		for _, hit := range item.Prediction.Ranking {
			ids = append(ids, hit.ID)
		}
		rankings = append(rankings, strings.Join(ids, " "))
	}
	return strings.Join(rankings, " | ")
}

func (p *project) starts(role string) int { return strings.Count(p.read(role+".log"), `"protocol"`) }

var smallCollection = map[string]string{
	"documents.tsv": "id\ttext\na\tred bridge shut\nb\tred ferry\nc\tblue ferry sold\nd\tgreen school\n",
	"queries.tsv":   "id\ttext\nq1\tred bridge\nq2\tblue ferry sold red\nq3\tgreen\n",
	"qrels.txt":     "q1 0 a 1\nq2 0 b 1\n",
}

const collectionConfig = `
task    = "retrieve"
metrics = ["MRR"]

[[dataset]]
name      = "small"
format    = "collection"
corpus    = "documents.tsv"
dev       = "queries.tsv"
dev_qrels = "qrels.txt"

[retrievers.mine]
method  = "command"
command = COMMAND
`

func TestAProgramRetrievesAloneAndInsideOtherRetrievers(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, smallCollection)
	const config = collectionConfig + `
[[system]]
name    = "alone"
method  = "command"
command = COMMAND
depth   = 3

[[system]]
name      = "first"
method    = "rerank"
first     = "mine"
second    = "bm25-lucene"
top       = 1
keep_rest = false

[[system]]
name   = "second"
method = "rerank"
first  = "bm25-lucene"
second = { method = "command", command = COMMAND }
grid."second.params.sign" = [1, -1]

[[system]]
name   = "fused"
method = "fuse"
rule   = "sum"
of     = ["mine", { method = "command", command = COMMAND, params = { sign = 2 } }]
grid."retrievers.mine.params.sign" = [-1, -3]
`
	p.runStandIn(0, config)
	for label, want := range map[string]string{
		"alone":                                "a b d | c b a | d c b", // ties go by id, descending
		"first":                                "a | c | d",
		"second second.params.sign=1":          "a b | c b a | d",
		"second second.params.sign=-1":         "b a | a b c | d",
		"fused retrievers.mine.params.sign=-1": "a b d c | c b a d | d c b a",
		"fused retrievers.mine.params.sign=-3": "d c b a | d a b c | c b a d",
	} {
		if got := p.rankedIDs(label); got != want {
			t.Errorf("%s ranks %s, want %s", label, got, want)
		}
	}

	starts := p.starts("retriever")
	p.claimgrid(0, p.runArgs("again", "--trust")...)
	p.sameResults("out", "again")
	if p.starts("retriever") != starts {
		t.Error("a second run started the program")
	}
	p.write("documents.tsv", smallCollection["documents.tsv"]+"e\tred red bridge\n")
	p.runStandIn(0, config)
	contains(t, p.rankedIDs("alone"), "e a b |")
}

func TestAProgramsWrongRankingStopsTheRun(t *testing.T) {
	t.Parallel()
	const alone, second = `method = "mine"`, "method = \"rerank\"\nfirst = \"bm25-lucene\"\nsecond = \"mine\""
	for _, c := range []struct{ system, reply, want string }{
		{alone, `"ranking": [{"id": "z", "score": 1}]`, `"z", which is no id of documents.tsv`},
		{alone, `"ranking": [{"id": "a", "score": 1}, {"id": "a", "score": 0}]`, "twice"},
		{alone, `"ranking": [{"id": "a", "score": 1e999}]`, "score"},
		{alone, `"ranking": [{"id": "a", "score": NaN}]`, "NaN"},
		{alone, `"ranking": [{"id": "a"}]`, "score"},
		{alone, `"text": "a"`, `neither "ranking"`},
		{second, `"ranking": [{"id": "d", "score": 1}]`, `"d", which is not among the request's "documents"`},
	} {
		p := newRoleProject(t, smallCollection)
		contains(t, p.runStandIn(wrongReply, fmt.Sprintf("%sparams.reply = %q\n[[system]]\n%s", collectionConfig, c.reply, c.system)), c.want)
	}
}

// wrongReply is the exit status after a reply that breaks the protocol.
const wrongReply = 1

func TestOneProcessSearchesAllPools(t *testing.T) {
	t.Parallel()
	rumors, claims := "", ""
	for i := range 30 {
		rumors += fmt.Sprintf(`{"id": "r%[1]d", "rumor": "bridge shut", "label": "SUPPORTS", "evidence": [["u", "a%[1]d", "bridge shut"]], `+
			`"timeline": [["u", "a%[1]d", "bridge shut"], ["u", "b%[1]d", "a bridge"]]}`+"\n", i)
		claims += fmt.Sprintf(`{"claim": "ferry n%[1]d", "label": "%[2]v", "evidence": ["other. ferry", "the ferry n%[1]d", "none"]}`+"\n", i, i%2 == 0)
	}
	p := newRoleProject(t, map[string]string{"rumors.json": rumors})
	p.runStandIn(0, `
task    = "retrieve"
dataset = [{ name = "rumors", format = "ct24-rumors", dev = "rumors.json" }]
system  = [{ name = "mine", method = "command", command = COMMAND }]`)
	contains(t, p.rankedIDs("mine"), "a0 b0 | a1 b1 | a2 b2 |")
	if n := p.starts("retriever"); n != 1 {
		t.Errorf("%d processes searched the timelines", n)
	}

	for _, passages := range []string{"", "passage_words = 3"} {
		p = newRoleProject(t, map[string]string{"claims.jsonl": claims})
		p.runStandIn(0, `
task    = "verify"
metrics = ["accuracy"]
dataset = [{ name = "claims", format = "table", dev = "claims.jsonl" }]
[[system]]
name       = "mine"
method     = "command"
command    = COMMAND
evidence   = { method = "command", command = COMMAND }
evidence_k = 1
`+passages)
		_, items := p.labelled("mine")
		for i, item := range items {
			if len(item.Evidence) != 1 || item.Evidence[0].Text != fmt.Sprint("the ferry n", i) {
				t.Errorf("item %d has the evidence %v", i, item.Evidence)
			}
		}
		if n := p.starts("retriever"); n != 1 {
			t.Errorf("%d processes searched the items' own documents", n)
		}
	}
}

func TestOnlyAStepAndAMetricSeeTheGoldOfScoredItems(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, map[string]string{
		"train.csv": posts("alt", 6), "dev.csv": "post,normalized claim\nDie Fähre ist verkauft,SENTINEL\n",
	})
	p.runStandIn(0, `
task = "normalize"
system = [
  { name = "method", method = "command", command = COMMAND },
  { name = "examples", method = "nearest", retriever = { method = "command", command = COMMAND } },
]
checks.mine = { method = "command", command = COMMAND }

[[dataset]]
name    = "posts"
format  = "ct25-claimnorm"
train   = "train.csv"
dev     = "dev.csv"
prepare = [{ method = "command", command = COMMAND, params.reply = '"drop": false' }]`)
	for role, sees := range map[string]bool{"method": false, "retriever": false, "step": true, "metric": true} {
		log := p.read(role + ".log")
		contains(t, log, "Die Fähre ist verkauft")
		if strings.Contains(log, "SENTINEL") != sees {
			t.Errorf("the %s should see the gold: %v, and was given:\n%s", role, sees, log)
		}
	}
}

func TestARunWarnsOfScoredTextsThatAProgramMayLearnFrom(t *testing.T) {
	t.Parallel()
	const header = "post,normalized claim\n"
	p := newRoleProject(t, map[string]string{"train.csv": header + "a,A\nb,B\nc,C\n", "dev.csv": header + "c,C\nb,B\nd,D\n"})
	const config = `
task    = "normalize"
dataset = [{ name = "posts", format = "ct25-claimnorm", train = "train.csv", dev = "dev.csv" }]
system  = [{ method = "command", command = COMMAND }]`
	contains(t, p.runStandIn(0, config), "learns from only 2 of its 3 rows", "repeats the text of 1 of the 3 items")
	if stderr := p.runStandIn(0, config, "--set", "system.command.train=false"); strings.Contains(stderr, "repeats") {
		t.Errorf("a program without training rows draws a warning:\n%s", stderr)
	}
}

func TestARetrieverGetsTheNamedFieldsOfItsQuery(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, smallCollection)
	p.write("queries.tsv", "id\ttext\tspeaker\tnote\nq1\tred bridge\tAda\tSENTINEL\nq2\tblue\tBo\tSENTINEL\n")
	p.runStandIn(0, collectionConfig+"[[system]]\nmethod = 'mine'", "--set", `dataset.small.fields=["speaker"]`)
	if log := p.read("retriever.log"); !strings.Contains(log, `"fields":{"speaker":"Ada"}`) || strings.Contains(log, "SENTINEL") {
		t.Errorf("the retriever was given:\n%s", log)
	}
}

func TestAProgramWithoutFilesDrawsAWarning(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, map[string]string{"dev.csv": posts("neu", 2), "Makefile": "", "grid.toml": `
task    = "normalize"
dataset = [{ name = "posts", format = "ct25-claimnorm", dev = "dev.csv", prepare = [{ method = "command", command = ["make", "step"] }] }]
system  = [{ name = "a", method = "command", command = ["make", "a"] }, { name = "b", method = "command", command = ["make", "b"], files = ["Makefile"] }]`})
	_, stderr := p.claimgrid(3, p.runArgs("out", "--offline")...)
	contains(t, stderr, "the program make a names no file", "the program make step names no file")
	if strings.Contains(stderr, "make b names no file") {
		t.Errorf("a program with files draws a warning:\n%s", stderr)
	}
}

func TestAProgramChoosesExamplesOnlyFromOtherFolds(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, map[string]string{"dev.csv": posts("neu", 12)})
	p.runStandIn(0, `
task    = "normalize"
dataset = [{ name = "posts", format = "ct25-claimnorm", dev = "dev.csv", folds = 3 }]
system  = [{ method = "nearest", k = 12, retriever = { method = "command", command = COMMAND } }]`)
	_, items := p.labelled("nearest")
	folds := map[string]int{}
	for _, item := range items {
		folds[item.ID] = item.Fold
	}
	for _, item := range items {
		if len(item.Examples) != 8 {
			t.Errorf("item %s has %d examples, and the other folds hold 8", item.ID, len(item.Examples))
		}
		for _, example := range item.Examples {
			if folds[example.ID] == item.Fold {
				t.Errorf("item %s has the example %s from its own fold", item.ID, example.ID)
			}
		}
	}
	processes := strings.Split(p.read("retriever.log"), `"protocol"`)[1:]
	for _, given := range processes {
		for _, item := range items {
			isAsked := strings.Contains(given, fmt.Sprintf(`%q,"limit"`, item.Input))
			if isAsked == strings.Contains(given, item.Gold.Text+`"`) {
				t.Errorf("a process should have either the query or the gold of item %s:\n%s", item.ID, given)
			}
		}
	}
	if len(processes) != 3 {
		t.Errorf("%d processes ran for 3 folds", len(processes))
	}
}

func TestAProgramChangesAndDropsRows(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, map[string]string{"dev.csv": posts("neu", 8)})
	const config = `
task    = "normalize"
system  = [{ method = "copy" }]
dataset = [{ name = "posts", format = "ct25-claimnorm", dev = "dev.csv", prepare = [{ method = "command", command = COMMAND }] }]`
	p.runStandIn(0, config)
	_, items := p.labelled("copy")
	want := answers.Gold{Text: "Die Fähre ist kostenlos seit neu2", OtherTexts: []string{"Die Fähre neu2 ist wohl kostenlos teilt das"}}
	if len(items) != 6 || items[1].ID != "2" || items[1].Input != want.Text || !reflect.DeepEqual(items[1].Gold, want) {
		t.Errorf("got the items %+v", items)
	}
	if prepared := p.summary().Prepared[0]; prepared.Changed != 6 || prepared.Dropped["about a school"] != 2 {
		t.Errorf("got the counts %+v", prepared)
	}
	p.claimgrid(0, p.runArgs("again", "--trust")...)
	if n := p.starts("step"); n != 1 {
		t.Errorf("two runs started the step %d times", n)
	}
}

const labelledClaims = "text,label\none,yes\ntwo,no\nthis fails,no\nfour,no\nfive,no\n"

func TestAStepsWrongReplyStopsTheRun(t *testing.T) {
	t.Parallel()
	for reply, want := range map[string]string{
		`"error": "no tokenizer"`:     "no tokenizer",
		`"label": "yes"`:              `unknown field "label"`,
		`"drop": 1`:                   "a reason, true or false",
		`"gold": {"lable": "yes"}`:    `unknown field "lable"`,
		`"gold": {"label": "maybe"}`:  `"maybe" is not one of the dataset's`,
		`"gold": {"label": ""}`:       `"" is not one of the dataset's`,
		`"evidence": [{"text": "a"}]`: "needs an id of its own",
	} {
		p := newRoleProject(t, map[string]string{"dev.csv": labelledClaims})
		contains(t, p.runStandIn(wrongReply, fmt.Sprintf(`
task    = "classify"
system  = [{ method = "random" }]
dataset = [{ name = "d", format = "table", dev = "dev.csv", prepare = [{ method = "command", command = COMMAND, params.reply = %q }] }]`,
			reply)), want)
	}
}

const metricConfig = `
task    = "classify"
metrics = ["accuracy"]
dataset = [{ name = "d", format = "table", labels = ["no", "yes"], dev = "dev.csv", test = "test.csv" }]
system  = [
  { name = "agrees", method = "command", command = COMMAND, params.reply = '"label": "yes"' },
  { name = "denies", method = "command", command = COMMAND },
]

[checks.mine]
method  = "command"
command = COMMAND
`

func TestAProgramsMetricOfLabelsIsTreatedAsABuiltInOne(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, map[string]string{"dev.csv": labelledClaims, "test.csv": "text\nunseen\n"})
	p.runStandIn(3, metricConfig)
	cell, _ := p.labelled("denies")
	mine, accuracy := cell.Metrics["mine"], cell.Metrics["accuracy"]
	if mine.Value != 0.6 || mine.N != 5 || mine.CI95 != accuracy.CI95 {
		t.Errorf("the program gives %+v, and accuracy is %+v", mine, accuracy)
	}

	byMine, _ := p.claimgrid(0, "compare", p.path("out"), "--all-pairs", "--metrics", "mine", "--format", "csv")
	byAccuracy, _ := p.claimgrid(0, "compare", p.path("out"), "--all-pairs", "--metrics", "accuracy", "--format", "csv")
	if strings.ReplaceAll(byMine, "mine", "accuracy") != byAccuracy {
		t.Errorf("compare gives\n%s\nand by accuracy\n%s", byMine, byAccuracy)
	}
	p.claimgrid(0, "select", p.path("out"), "--metric", "mine")
	chosen, _ := p.claimgrid(0, "submit", p.path("out"), "--cache", p.path("cache"), "--trust")
	contains(t, chosen, "denies")
	if strings.Contains(p.read("metric.log"), "unseen") {
		t.Error("the metric was asked about a split without gold")
	}
}

func TestAProgramsMetricOfRankingsLeavesOutUnjudgedQueries(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, smallCollection)
	p.runStandIn(0, collectionConfig+"[[system]]\nmethod = \"mine\"\n[checks.rank]\nmethod = \"command\"\ncommand = COMMAND")
	cell, _ := p.labelled("mine")
	if mine := cell.Metrics["rank"]; mine.N != 2 || math.Abs(mine.Value-0.75) > 1e-12 || mine.CI95 != cell.Metrics["MRR"].CI95 {
		t.Errorf("the program gives %+v, and MRR is %+v", mine, cell.Metrics["MRR"])
	}
}

func TestAMetricsFaults(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key    string
		status int
		want   string
	}{
		{`params.reply = '"score": -1'`, wrongReply, "its score is -1"},
		{`params.reply = '"score": 37.5'`, wrongReply, "its score is 37.5"},
		{`params.reply = '"score": "1"'`, wrongReply, `no "score" that is a number`},
		{`params.reply = '"error": "no weights"'`, 3, "mine counts as 0 where its program failed"},
		{`part = "text"`, 2, "the check scores a text, which the task classify does not predict"},
	} {
		p := newRoleProject(t, map[string]string{"dev.csv": labelledClaims, "test.csv": "text\nunseen\n"})
		contains(t, p.runStandIn(c.status, metricConfig+c.key), c.want)
	}
}

func TestInitWritesTheHelperAloneIntoAFolderInUse(t *testing.T) {
	t.Parallel()
	p := newRoleProject(t, map[string]string{"README.md": "ours"})
	p.claimgrid(0, "init", p.dir, "--helper")
	if files := p.files("."); len(files) != 2 || !strings.Contains(files["claimgrid.py"], "def serve()") {
		t.Errorf("the folder has %d files", len(files))
	}
	_, stderr := p.claimgrid(2, "init", p.dir, "--helper")
	contains(t, stderr, "init overwrites nothing")
}
