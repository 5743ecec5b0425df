//go:build python

package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// initWithPython returns a folder that init has written, and makes python3 the Python that has NumPy and scikit-learn.
func initWithPython(t *testing.T) *project {
	python := os.Getenv("CLAIMGRID_PYTHON")
	if python == "" {
		t.Skip("needs CLAIMGRID_PYTHON: a Python with scikit-learn")
	}
	t.Setenv("PATH", filepath.Dir(python)+string(os.PathListSeparator)+os.Getenv("PATH"))
	p := &project{T: t, dir: t.TempDir()}
	p.claimgrid(0, "init", p.dir)
	return p
}

func (p *project) runTrusted(config string, more ...string) {
	p.Helper()
	args := []string{"run", p.path(config), "--trust", "--cache", p.path("cache"), "--out", p.path("out")}
	p.claimgrid(0, append(args, more...)...)
}

func TestInitsProgramsRun(t *testing.T) {
	p := initWithPython(t)
	p.runTrusted("programs.toml")
	cell, items := p.labelled("first-words params.words=6")
	if got := items[1].Prediction.Text; got != "No filter Northmere lake has turned" {
		t.Errorf("the step and the method make %q", got)
	}
	// By difflib, 25 letters match of the 35 of the prediction and the 30 of the gold.
	if got := items[1].Scores["likeness"]; got != 2*25.0/(35+30) || cell.Metrics["likeness"].N != 20 {
		t.Errorf("the metric gives %v, and in all %+v", got, cell.Metrics["likeness"])
	}
	_, items = p.labelled("nearest retrievers.overlap.params.letters=5")
	contains(t, items[18].Examples[0].Text, "panels")
}

func TestInitsClassifierRunsScikitLearn(t *testing.T) {
	p := initWithPython(t)
	p.runTrusted("classifier.toml", "--only", "language=eng", "--only", "params.c=10")
	_, items := p.labelled("svm params.c=10")
	var got []string
	for _, item := range items {
		got = append(got, item.Prediction.Label)
	}

	direct := exec.CommandContext(t.Context(), "python3", "-c", `
import json
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
train, dev = (json.load(open(f"data/verdicts/{split}-eng.json", encoding="utf-8")) for split in ("train", "dev"))
words = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))
svm = LinearSVC(C=10, random_state=0).fit(words.fit_transform(r["claim"] for r in train), [r["label"] for r in train])
print(*svm.predict(words.transform(r["claim"] for r in dev)), end="")`)
	direct.Dir, direct.Stderr = p.dir, os.Stderr
	want, err := direct.Output()
	if err != nil || strings.Join(got, " ") != string(want) {
		t.Errorf("the grid has %v, and scikit-learn by itself gives %s (%v)", got, want, err)
	}
}

func TestAPythonRetrieverChoosesExamplesThroughToAReplay(t *testing.T) {
	p := initWithPython(t)
	p.server = scripted.New(t, func(request scripted.Request) scripted.Reply { // repeats the answer of the last example
		return scripted.Reply{Text: request.Messages[len(request.Messages)-2].Content}
	})
	p.write("test-eng.csv", "post\nFree panels from Northmere Energy\n")
	p.write("programs/retriever.py", p.read("programs/retriever.py")+"\nopen('ran', 'w')\n")
	p.write("icl.toml", fmt.Sprintf(`
task = "normalize"

[[dataset]]
name     = "posts"
format   = "ct25-claimnorm"
language = "eng"
train    = "data/posts/train-eng.csv"
dev      = "data/posts/dev-eng.csv"
test     = "test-eng.csv"

[models.chat]
provider = "openai"
base_url = %q
model    = "chat"

[[system]]
name      = "icl"
method    = "fixed-icl"
model     = "chat"
retriever = { method = "command", command = ["python3", "programs/retriever.py"] }
grid.k    = [1, 2]
grid."retriever.params.letters" = [1, 4]`, p.server.URL))

	p.runTrusted("icl.toml")
	weak, _ := p.labelled("icl k=1 retriever.params.letters=1")
	strong, _ := p.labelled("icl k=1 retriever.params.letters=4")
	if a, b := weak.Metrics["METEOR"].Value, strong.Metrics["METEOR"].Value; a >= b {
		t.Errorf("examples that share letters give %v, and those that share runs of four give %v", a, b)
	}
	chosen, _ := p.claimgrid(0, "select", p.path("out"))
	contains(t, chosen, "retriever.params.letters=4")
	p.claimgrid(0, "submit", p.path("out"), "--trust", "--cache", p.path("cache"))
	p.claimgrid(0, "submit", "--check", p.path("out-test/submission/task2_eng.zip"), "--format", "ct25-claimnorm", "--test", p.path("test-eng.csv"))
	contains(t, fmt.Sprint(p.files("out-test/cells")), `"prediction":{"text":"The Northmere Energy Board is giving away solar panels"}`)

	if err := os.Remove(p.path("ran")); err != nil {
		t.Fatal(err)
	}
	chats := p.chats()
	for _, run := range []string{"out", "out-test"} {
		p.claimgrid(0, "bundle", p.path(run), "--out", p.path(run+".zip"), "--with-data")
		p.claimgrid(0, "replay", p.path(run+".zip"), "--out", p.path(run+"-replayed"))
	}
	p.sameResults("out", "out-replayed")
	if _, err := os.Stat(p.path("ran")); err == nil || p.chats() != chats {
		t.Error("a replay ran the program or called the model")
	}
}

// script returns the command of a script that begins by importing the helper, as claimgrid would start it in the locale C.
func (p *project) script(code string) *exec.Cmd {
	p.write("programs/mine.py", "import claimgrid\n"+code)
	cmd := exec.CommandContext(p.Context(), "python3", p.path("programs/mine.py"))
	cmd.Env = append(cmd.Environ(), "CLAIMGRID_PROTOCOL=1", "LC_ALL=C", "PYTHONCOERCECLOCALE=0", "PYTHONUTF8=0")
	return cmd
}

func firstLineOf(role, more string) string {
	return fmt.Sprintf(`{"protocol": 1, "role": %q, "task": "normalize", "answers": ["text"], "language": "deu"%s}`+"\n", role, more)
}

func TestThePythonHelper(t *testing.T) {
	p := initWithPython(t)
	const two = `{"id": "0", "text": "Fähre"}` + "\n" + `{"id": "1", "text": ""}` + "\n"
	const query = `{"id": "q", "text": "", "limit": 2, "documents": [{"id": "a", "text": ""}, {"id": "b", "text": ""}, {"id": "c", "text": ""}]}`
	const firstFailsNot = `{"id":"0","text":"F"} {"id":"1","error":"IndexError: string index out of range (mine.py, line 3, in `
	for name, c := range map[string]struct {
		code, input, replies, stderr string
		fails                        bool
	}{
		"prints and children stay off the protocol": {
			code: "import os\nprint('loading', flush=True)\n@claimgrid.method\ndef f(item):\n" +
				"    print(item.text); os.write(1, b'raw'); os.system('cat; echo child')\n    return item.text.upper()\nclaimgrid.serve()",
			input: firstLineOf("method", "") + two, replies: `{"id":"0","text":"F\u00c4HRE"} {"id":"1","text":""}`, stderr: "loading\nFähre\nrawchild",
		},
		"an exception fails its item": {
			code:  "@claimgrid.method\ndef f(item): return item.text[0]\nclaimgrid.serve()",
			input: firstLineOf("method", "") + two, replies: firstFailsNot + `f)"}`, stderr: "Traceback",
		},
		"and no other of its batch": {
			code:  "@claimgrid.method(batch=8)\ndef f(items): yield from map(lambda item: item.text[0], items)\nclaimgrid.serve()",
			input: firstLineOf("method", "") + two, replies: firstFailsNot + `<lambda>)"}`,
		},
		"a missing file stops the script, after its finished answers": {
			code:  "@claimgrid.method\ndef f(item): return item.text or open('gone')\nclaimgrid.serve()",
			input: firstLineOf("method", "") + two, replies: `{"id":"0","text":"F\u00e4hre"}`, stderr: "FileNotFoundError", fails: true,
		},
		"NumPy's scores are cut by the rule for ties": {
			code:  "import numpy\n@claimgrid.retriever\ndef f(q): return zip(numpy.array(q.documents.ids), numpy.float32([1, 1, 1]))\nclaimgrid.serve()",
			input: firstLineOf("retriever", "") + query, replies: `{"id":"q","ranking":[{"id":"c","score":1.0},{"id":"b","score":1.0}]}`,
		},
		"documents have places, and a query has fields": {
			code:    "@claimgrid.retriever\ndef f(q): return {q.documents[-1].id: len(q.fields['who'])}\nclaimgrid.serve()",
			input:   firstLineOf("retriever", "") + strings.Replace(query, `"limit"`, `"fields": {"who": "Ada"}, "limit"`, 1),
			replies: `{"id":"q","ranking":[{"id":"c","score":3.0}]}`,
		},
		"a field that the config does not name": {
			code:    "@claimgrid.retriever\ndef f(q): return q.fields['who']\nclaimgrid.serve()",
			input:   firstLineOf("retriever", "") + query,
			replies: `{"id":"q","error":"KeyError: \"who is not among the config's fields or document_fields\" (mine.py, line 3, in f)"}`,
		},
		"a document stands for its id": {
			code:  "@claimgrid.retriever\ndef f(q): return zip(q.documents, [3, 1, 2])\nclaimgrid.serve()",
			input: firstLineOf("retriever", "") + query, replies: `{"id":"q","ranking":[{"id":"a","score":3.0},{"id":"c","score":2.0}]}`,
		},
		"an answer of the wrong type": {
			code:  "@claimgrid.method\ndef f(item): return {'label': 'a'} if item.text else {1}\nclaimgrid.serve()",
			input: firstLineOf("method", "") + two,
			replies: `{"id":"0","error":"TypeError: a method returns a str or a claimgrid.Prediction, and not a dict"} ` +
				`{"id":"1","error":"TypeError: an answer can't hold a set"}`,
		},
		"a score that is no number is not cut away": {
			code:  "@claimgrid.retriever\ndef f(q): return {'a': 2, 'b': 1, 'c': float('nan')}\nclaimgrid.serve()",
			input: firstLineOf("retriever", "") + query, replies: `{"id":"q","error":"ValueError: document 'c' has the score nan"}`,
		},
		"a step sends its changes, even those made in place": {
			code:    "import numpy\n@claimgrid.step\ndef f(row):\n    row.gold.relevance['d'] = numpy.int64(2)\n    return row\nclaimgrid.serve()",
			input:   firstLineOf("step", "") + `{"id": "0", "text": "a", "gold": {"text": "b", "relevance": {"d": 1}}}`,
			replies: `{"id":"0","gold":{"relevance":{"d":2}}}`,
		},
		"a batch of the wrong length": {
			code:  "@claimgrid.method(batch=1)\ndef f(items): return []\nclaimgrid.serve()",
			input: firstLineOf("method", "") + two, stderr: "returned 0 answers for a batch of 1", fails: true,
		},
		"a misspelt param": {
			code:  "@claimgrid.method\ndef f(item, words=1): ...\nclaimgrid.serve()",
			input: firstLineOf("method", `, "params": {"wrods": 2}`) + two, stderr: "unexpected keyword argument 'wrods'", fails: true,
		},
		"a role without a function": {
			code:  "@claimgrid.method\ndef f(item): ...\nclaimgrid.serve()",
			input: firstLineOf("metric", ""), stderr: "no function has @claimgrid.metric", fails: true,
		},
		"a script that does not serve": {input: firstLineOf("method", ""), stderr: "ended before it called claimgrid.serve()"},
	} {
		var stdout, stderr bytes.Buffer
		cmd := p.script(c.code)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.input), &stdout, &stderr
		err := cmd.Run()
		replies := strings.TrimSpace(strings.ReplaceAll(stdout.String(), "\n", " "))
		if replies != c.replies || !strings.Contains(stderr.String(), c.stderr) || (err != nil) != c.fails {
			t.Errorf("%s: the replies are %s, the error %v, and standard error:\n%s", name, replies, err, &stderr)
		}
	}
}

func TestThePythonHelperAnswersABatchThatIsNotFull(t *testing.T) {
	p := initWithPython(t)
	cmd := p.script("@claimgrid.method(batch=100)\ndef f(items): return [item.text for item in items]\nclaimgrid.serve()")
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	replies := bufio.NewReader(output)
	_, _ = io.WriteString(input, firstLineOf("method", ""))
	for i := range 3 {
		fmt.Fprintf(input, `{"id": "%d", "text": "a"}`+"\n", i)
		if reply, err := replies.ReadString('\n'); reply != fmt.Sprintf(`{"id":"%d","text":"a"}`+"\n", i) {
			t.Fatalf("reply %d is %q, and the error %v", i, reply, err)
		}
	}
	_ = input.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestThePythonHelperReadsOnlySoFarAheadOfItsBatch(t *testing.T) {
	p := initWithPython(t)
	cmd := p.script("@claimgrid.method(batch=8)\ndef f(items): return [item.text for item in items]\nclaimgrid.serve()")
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	const requests, mostAhead = 10_000, 2_000 // the helper's queue, and what two pipes hold of such lines
	var sent atomic.Int64
	go func() {
		defer input.Close()
		_, _ = io.WriteString(input, firstLineOf("method", ""))
		for i := range requests {
			fmt.Fprintf(input, `{"id": "%d", "text": "%01000d"}`+"\n", i, 0)
			sent.Add(1)
		}
	}()
	var replies, ahead int64
	for lines := bufio.NewScanner(output); lines.Scan(); replies++ {
		ahead = max(ahead, sent.Load()-replies)
	}
	if err := cmd.Wait(); err != nil || replies != requests || ahead > mostAhead {
		t.Errorf("it gave %d replies, and read up to %d requests ahead (%v)", replies, ahead, err)
	}
}

func TestTheManualsPythonRuns(t *testing.T) {
	p := initWithPython(t)
	page := manualPages(t)["docs/programs.md"]
	p.write("programs/mine.py", codeBlocks(page, "python")[0])
	p.write("mine.toml", codeBlocks(page, "toml")[0])
	p.runTrusted("mine.toml")
	if _, items := p.labelled("mine params.words=6"); items[1].Prediction.Text != "No filter! Northmere lake has turned" {
		t.Errorf("the method answers %q", items[1].Prediction.Text)
	}
}

func TestThePythonHelperKeepsALabelWhoseProbabilitiesAreUnusable(t *testing.T) {
	p := initWithPython(t)
	for given, sent := range map[string]string{"[0.3, 0.7]": `"[0.3, 0.7]"`, "{'No': float('nan')}": `"{'No': nan}"`, "{1: 1}": `{"1":1.0}`} {
		cmd := p.script("@claimgrid.method\ndef f(item): return claimgrid.Prediction(label='No', probabilities=" + given + ")\nclaimgrid.serve()")
		cmd.Stdin = strings.NewReader(firstLineOf("method", "") + `{"id": "0", "text": ""}` + "\n")
		reply, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		contains(t, string(reply), `"label":"No"`, `"probabilities":`+sent)
	}
}
