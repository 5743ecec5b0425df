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

func submittedTasks() []submittedTask {
	const asked = "[[system]]\nname = \"asked\"\nmethod = \"zero-shot\"\nmodel = \"m\"\n"
	verdicts, stances := []string{"True", "False", "Conflicting"}, []string{"SUPPORTS", "REFUTES", "NOT ENOUGH INFO"}
	return []submittedTask{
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
		{"ct24-rumors", "verify", "dev.json", []string{"macro-F1", "strict-macro-F1", "R@10", "MAP"}, stances,
			asked + "grid.evidence = [\"bm25\", \"random\"]\n[[system]]\nmethod = \"vote\"\nof = [\"asked\"]\n", inventRumors},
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
[models.m]
provider = "openai"
base_url = %q
model = "m"
`, task.task, jsonText(task.metrics), task.format, task.file, task.systems, p.server.URL))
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
