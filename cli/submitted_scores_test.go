package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// awkwardText has few words, so that rankings tie, and characters that files must quote.
func awkwardText(r *rand.Rand) string {
	words := []string{"ferry", "Fähre", "bridge", "closed", "9,5", `"so"`, "=1+1", "a;b", "fares", "قارب", "None", "it's"}
	text := "The"
	for range 2 + r.IntN(5) {
		text += " " + words[r.IntN(len(words))]
	}
	return text
}

func csvText(comma rune, rows [][]string) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = comma
	_ = w.WriteAll(rows)
	return text.String()
}

func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// A submittedTask is a format with an official file, and a way to invent its data.
type submittedTask struct {
	format, task, file string
	metrics            []string
	labels             []string
	systems            string // further keys of the dataset may stand before them
	data               func(r *rand.Rand, n int, labels []string) string
}

func inventPosts(r *rand.Rand, n int, _ []string) string {
	rows := [][]string{{"post", "normalized claim"}}
	for i := range n {
		rows = append(rows, []string{fmt.Sprint(awkwardText(r), "\n", i/2), awkwardText(r)})
	}
	return csvText(',', rows)
}

func inventSentences(r *rand.Rand, n int, labels []string) string {
	rows := [][]string{{"Sentence_id", "Text", "class_label"}}
	for i, id := range r.Perm(n) {
		rows = append(rows, []string{fmt.Sprint(id), awkwardText(r), labels[i%len(labels)]})
	}
	return csvText('\t', rows)
}

func inventClaims(r *rand.Rand, n int, labels []string) string {
	var rows []map[string]any
	for i := range n {
		rows = append(rows, map[string]any{"claim": fmt.Sprint(awkwardText(r), " ", i), "label": labels[r.IntN(len(labels))], "doc": awkwardText(r)})
	}
	return jsonText(rows)
}

func inventRumors(r *rand.Rand, n int, labels []string) string {
	var rows []map[string]any
	for i := range n {
		var timeline [][]string
		for k := range 3 + r.IntN(15) {
			timeline = append(timeline, []string{"https://example.org/port", fmt.Sprint(1000*i + 7*k + 1), awkwardText(r)})
		}
		label, evidence := labels[i%len(labels)], timeline[:1+r.IntN(3)]
		if label == "NOT ENOUGH INFO" {
			evidence = [][]string{}
		}
		rows = append(rows, map[string]any{"id": fmt.Sprint("r", i), "rumor": awkwardText(r), "label": label, "timeline": timeline, "evidence": evidence})
	}
	return jsonText(rows)
}

func inventOpinions(r *rand.Rand, n int, labels []string) string {
	text := "sentence_id\tsentence\tlabel\n"
	for i, id := range r.Perm(n) {
		text += fmt.Sprintf("s%d\t\"%s\t%s\n", id, awkwardText(r), labels[i%len(labels)])
	}
	return text
}

// inventMentions returns a file that is both the tweets and the corpus of papers.
func inventMentions(r *rand.Rand, n int, _ []string) string {
	rows := [][]string{{"post_id", "tweet_text", "cord_uid", "abstract"}}
	for i, id := range r.Perm(n) {
		rows = append(rows, []string{fmt.Sprint(id), awkwardText(r), fmt.Sprint("p", i), awkwardText(r)})
	}
	return csvText('\t', rows)
}

// The next three invent claims whose evidence is in the files of sideFiles.

func inventFever(r *rand.Rand, n int, labels []string) (lines string) {
	for i := range n {
		label, sentence := labels[i%len(labels)], []any{1, 2, fmt.Sprint("Port_-COLON-", r.IntN(3)), r.IntN(2)}
		if label == "NOT ENOUGH INFO" {
			sentence = []any{1, nil, nil, nil}
		}
		lines += jsonText(map[string]any{"id": 500 - i, "claim": awkwardText(r), "label": label, "evidence": [][]any{{sentence}}}) + "\n"
	}
	return lines
}

func inventSciFact(r *rand.Rand, n int, labels []string) (lines string) {
	for i := range n {
		evidence := map[string]any{}
		if label := labels[i%len(labels)]; label != "NOT_ENOUGH_INFO" {
			evidence[fmt.Sprint(r.IntN(3))] = []any{map[string]any{"label": label, "sentences": []int{r.IntN(2)}}}
		}
		lines += jsonText(map[string]any{"id": 500 - i, "claim": awkwardText(r), "evidence": evidence}) + "\n"
	}
	return lines
}

func inventQuestions(r *rand.Rand, n int, labels []string) string {
	var rows []map[string]any
	for i := range n {
		question := map[string]any{"question": "The?", "answers": []any{map[string]any{"answer": awkwardText(r)}}}
		rows = append(rows, map[string]any{"claim": awkwardText(r), "label": labels[i%len(labels)], "questions": []any{question}})
	}
	return jsonText(rows)
}

// sideFiles writes the corpus or the pools of a format that has them, and returns the dataset's keys for them.
func sideFiles(p *project, r *rand.Rand, format string) (keys string) {
	var lines string
	for i := range 40 {
		first, second := awkwardText(r), awkwardText(r)
		switch {
		case format == "fever" && i < 3:
			keys = `corpus = "side.jsonl"`
			lines += jsonText(map[string]any{"id": fmt.Sprint("Port_-COLON-", i), "lines": "0\t" + first + "\n1\t" + second}) + "\n"
		case format == "scifact" && i < 3:
			keys = "corpus = \"side.jsonl\"\nunit = \"sentence\""
			lines += jsonText(map[string]any{"doc_id": i, "abstract": []string{first, second}}) + "\n"
		case format == "averitec":
			keys = `dev_pool = "side.jsonl"`
			lines += jsonText(map[string]any{"claim_id": i, "top_2": []map[string]string{{"sentence": first}, {"sentence": second}}}) + "\n"
		}
	}
	p.write("side.jsonl", lines)
	return keys
}

func submittedTasks() []submittedTask {
	const asked = "[[system]]\nname = \"asked\"\nmethod = \"zero-shot\"\nmodel = \"m\"\n"
	verdicts, stances := []string{"True", "False", "Conflicting"}, []string{"SUPPORTS", "REFUTES", "NOT ENOUGH INFO"}
	const searching = asked + "grid.evidence = [\"bm25\", \"random\"]\n[[system]]\nmethod = \"vote\"\nof = [\"asked\"]\n"
	return []submittedTask{
		{"fever", "verify", "dev.jsonl", []string{"FEVER", "evidence-P", "evidence-R", "evidence-F1"}, stances, searching, inventFever},
		{"scifact", "verify", "dev.jsonl", []string{"SciFact:abstract-rationale", "SciFact:sentence-label", "accuracy"},
			[]string{"SUPPORT", "CONTRADICT", "NOT_ENOUGH_INFO"}, searching, inventSciFact},
		{"averitec", "verify", "dev.json", []string{"AVeriTeC", "AVeriTeC-Q", "AVeriTeC-QA"},
			[]string{"Supported", "Refuted"}, searching, inventQuestions},
		{"ct25-claimnorm", "normalize", "dev.csv", []string{"METEOR", "ROUGE-L", "chrF"}, nil, asked, inventPosts},
		{"ct23-checkworthy", "classify", "dev.tsv", []string{"F1:Yes", "accuracy"}, []string{"Yes", "No"}, asked, inventSentences},
		{"ct25-subjectivity", "classify", "dev.tsv", []string{"macro-F1", "F1:SUBJ"}, []string{"OBJ", "SUBJ"}, asked, inventOpinions},
		{"ct25-sources", "retrieve", "dev.tsv", []string{"MRR@5", "R@10"}, nil,
			"corpus = \"dev.tsv\"\n[[system]]\nmethod = \"bm25\"\n", inventMentions},
		{"ct25-numerical", "verify", "dev.json", []string{"macro-F1", "F1:True"}, verdicts, asked, inventClaims},
		{"ct25-numerical", "classify", "dev.json", []string{"macro-F1"}, verdicts, asked, inventClaims},
		{"ct24-rumors", "retrieve", "dev.json", []string{"R@5", "R@10", "MAP", "MRR", "nDCG"}, stances, `
[[system]]
name        = "lexical"
grid.method = ["bm25", "tfidf-cosine"]
[[system]]
method = "fuse"
of     = ["bm25", "random"]
[[system]]
method = "rerank"
first  = "random"
second = "dph"
top    = 3
[[system]]
method = "vote"
of     = ["lexical", "fuse"]
`, inventRumors},
		{"ct24-rumors", "verify", "dev.json", []string{"macro-F1", "strict-macro-F1", "R@10", "MAP"}, stances, searching, inventRumors},
		{"ct24-rumors", "verify", "dev.json", []string{"strict-macro-F1", "R@5"}, stances,
			asked + "evidence = { method = \"random\", depth = 1000 }\n", inventRumors},
	}
}

func TestRunScoresWhatIsSubmitted(t *testing.T) {
	t.Parallel()
	tasks := submittedTasks()
	for _, format := range submission.Formats() {
		if !slices.ContainsFunc(tasks, func(task submittedTask) bool { return task.format == format }) {
			t.Errorf("the format %s has an official file, and no case here", format)
		}
	}
	for i, task := range tasks {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(task.format, "/", task.task, "/", seed), func(t *testing.T) {
				t.Parallel()
				task.check(t, rand.New(rand.NewPCG(seed, uint64(i))))
			})
		}
	}
}

func (task submittedTask) check(t *testing.T, r *rand.Rand) {
	p := &project{T: t, dir: t.TempDir()}
	p.server = scripted.New(t, func(request scripted.Request) scripted.Reply {
		r := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(request.Last()))), 0))
		if task.labels != nil {
			return scripted.Reply{Text: jsonText(map[string]string{"label": task.labels[r.IntN(len(task.labels))]})}
		}
		claims := []string{awkwardText(r), awkwardText(r) + "\r\n" + awkwardText(r), `"` + awkwardText(r), "=" + awkwardText(r), "None"}
		return scripted.Reply{Text: jsonText(map[string]string{"normalized_claim": claims[r.IntN(len(claims))]})}
	})
	p.write(task.file, task.data(r, 12+r.IntN(20), task.labels))
	p.write("grid.toml", fmt.Sprintf(`task = %q
metrics = %s
resamples = 100
[[dataset]]
name = "d"
format = %q
language = "eng"
dev = %q
%s
%s
[models.m]
provider = "openai"
base_url = %q
model = "m"
`, task.task, jsonText(task.metrics), task.format, task.file, sideFiles(p, r, task.format), task.systems, p.server.URL))
	p.claimgrid(0, p.runArgs("out")...)

	for i, cell := range p.summary().Cells {
		out := p.path(fmt.Sprint("submitted", i))
		submit := []string{"submit", p.path("out"), "--split", "dev", "--out", out, "--use", "id=" + cell.ID}
		p.claimgrid(0, submit...)
		files, _ := filepath.Glob(out + "/submission/*")
		if len(files) == 0 {
			t.Errorf("%s: no file was written", cell.Name())
		}
		for _, file := range files {
			var names []string
			for name := range cell.Metrics {
				names = append(names, name)
			}
			stdout, _ := p.claimgrid(0, "score", "--format", task.format, "--task", task.task, "--language", "eng", "--resamples", "100",
				"--gold", p.path(task.file), "--pred", file, "--metrics", strings.Join(names, ","), "--json")
			var scored results.Summary
			if err := json.Unmarshal([]byte(stdout), &scored); err != nil {
				t.Fatal(err)
			}
			for name, want := range cell.Metrics {
				if got := scored.Cells[0].Metrics[name]; math.Abs(got.Value-want.Value) > 1e-12 || got.N != want.N || got.Signature != want.Signature {
					t.Errorf("%s: %s is %+v in run, and %+v for %s", cell.Name(), name, want, got, filepath.Base(file))
				}
			}
		}
	}
}

// Data frames read such a text as missing, and so does score.
func TestPredictedNaNFailsInRunAsInScore(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2, func(scripted.Request) scripted.Reply { return scripted.Reply{Text: `{"normalized_claim": "nan"}`} })
	p.claimgrid(3, p.runArgs("out", "--only", "zero-shot", "--set", `metrics=["chrF"]`)...)
	if cell := p.summary().Cells[0]; cell.Failed != 2 || cell.Metrics["chrF"].Value != 0 {
		t.Errorf("%d items failed, and chrF is %v", cell.Failed, cell.Metrics["chrF"].Value)
	}
}
