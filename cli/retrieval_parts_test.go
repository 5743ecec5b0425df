package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// In this collection the title says which document is relevant, and the body points to the next one.
const misleadingBodies = `task = "retrieve"
metrics   = ["MRR"]
baselines = false
splits    = ["dev"]
[[dataset]]
name            = "d"
format          = "collection"
language        = "eng"
corpus          = "corpus.csv"
document_fields = ["title", "body"]
train           = "queries.csv"
train_qrels     = "train.qrels"
dev             = "queries.csv"
dev_qrels       = "dev.qrels"
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
[retrievers.title]
method    = "fields"
retriever = "bm25"
fields    = "title"
[retrievers.body]
method    = "fields"
retriever = "bm25"
fields    = "body"
[retrievers.fused]
method = "fuse"
of     = ["title", "body"]
rule   = "sum"
tune   = "MRR"
[retrievers.learnt]
method = "learn-to-rank"
of     = ["title", "body"]
[retrievers.second]
method = "rerank"
first  = "bm25"
second = "learnt"
`

// newRankingProject has 12 training queries and 6 of dev, in one file. They find nothing until their hashtags are cut into words.
func newRankingProject(t *testing.T, system string) *project {
	p := newBareProject(t, misleadingBodies+"[[system]]\nname = \"s\"\n"+system, func(request scripted.Request) scripted.Reply {
		_, tag, _ := strings.Cut(request.Last(), "#About")
		topic := "topic " + strings.Fields(strings.TrimPrefix(tag, "Topic"))[0]
		if strings.Contains(request.Raw, "normalized_claim") {
			return scripted.Reply{Text: fmt.Sprintf(`{"normalized_claim": %q}`, topic)}
		}
		return scripted.Reply{Text: topic}
	})
	corpus, queries, qrels := "id,title,body\n", "id,text\n", [2]string{}
	for i := range 18 {
		corpus += fmt.Sprintf("d%d,on %d,%d %[3]d\n", i, 100+i, 100+(i+1)%18)
		queries += fmt.Sprintf("q%d,#AboutTopic%d today\n", i, 100+i)
		qrels[i/12] += fmt.Sprintf("q%d 0 d%[1]d 1\n", i)
	}
	p.write("corpus.csv", corpus)
	p.write("queries.csv", queries)
	p.write("train.qrels", qrels[0])
	p.write("dev.qrels", qrels[1])
	return p
}

// rankings returns the run files of a results folder, in the order of their cells' names.
func (p *project) rankings(out string) (runs string) {
	paths, _ := filepath.Glob(p.path(out + "/cells/*/run.trec"))
	if len(paths) == 0 {
		p.Fatalf("%s has no run file", out)
	}
	for _, path := range paths {
		relative, _ := filepath.Rel(p.dir, path)
		runs += p.read(relative)
	}
	return runs
}

func (p *project) wantMRR(want ...float64) {
	p.Helper()
	cells := p.summary().Cells
	if len(cells) != len(want) {
		p.Fatalf("got %d cells, want %d", len(cells), len(want))
	}
	for i, cell := range cells {
		if got := cell.Metrics["MRR"].Value; got != want[i] {
			p.Errorf("%s has MRR %v, want %v", cell.ID, got, want[i])
		}
	}
}

const tunedParts = `method = "rewrite"
clean = "tweet"
grid.retriever = ["bm25", "fused", "learnt", "second"]
`

func TestTunedRetrieversLearnFromRewrittenQueriesAndNeverFromScoredOnes(t *testing.T) {
	p := newRankingProject(t, tunedParts)
	p.claimgrid(0, p.runArgs("out")...)
	p.wantMRR(0.5, 1, 1, 1)
	contains(t, p.read("out/tables/tuned.md"), "fuse, from 12 of 12 training queries: title 0.", "learn-to-rank, from 12 of 12")

	// The scored rows' gold now favours the body, and the train split has it too.
	var sentinel string
	for i := 12; i < 18; i++ {
		sentinel += fmt.Sprintf("q%d 0 d%d 1000\n", i, i-1)
	}
	p.write("dev.qrels", sentinel)
	p.write("train.qrels", p.read("train.qrels")+sentinel)
	p.claimgrid(0, p.runArgs("sentinel")...)
	if p.rankings("out") != p.rankings("sentinel") {
		t.Error("the gold of the scored rows changed a ranking")
	}

	_, stderr := p.claimgrid(2, p.runArgs("itself", "--set", "dataset.d.train_qrels=dev.qrels")...)
	contains(t, stderr, "fuse: it learns from queries with relevant documents, and the dataset has none apart from those that are scored")
}

func TestTunedRetrieversLearnOutsideTheirFold(t *testing.T) {
	p := newRankingProject(t, tunedParts)
	p.write("grid.toml", strings.NewReplacer(
		"train           = \"queries.csv\"\ntrain_qrels     = \"train.qrels\"\n", "judged_only = true\n",
		`dev             = "queries.csv"`, `dev = { path = "queries.csv", folds = 6 }`,
	).Replace(p.read("grid.toml")))
	ofLast := func(out string) (lines []string) {
		p.claimgrid(0, p.runArgs(out)...)
		for line := range strings.Lines(p.rankings(out)) {
			if strings.HasPrefix(line, "q17 ") {
				lines = append(lines, line)
			}
		}
		return lines
	}
	before := ofLast("out")
	p.wantMRR(0.5, 1, 1, 1)
	contains(t, p.read("out/tables/tuned.md"), "fold 6: fuse, from 5 of 5")
	p.write("dev.qrels", strings.Replace(p.read("dev.qrels"), "q17 0 d17 1", "q17 0 d16 1000", 1))
	if after := ofLast("sentinel"); len(before) != 8 || fmt.Sprint(before) != fmt.Sprint(after) {
		t.Errorf("a row's own gold changed its rankings from %q to %q", before, after)
	}
}

func TestWrittenQueriesArePlannedCachedAndReplayed(t *testing.T) {
	p := newRankingProject(t, `retriever = "learnt"
grid.method = ["llm-rewrite", "rewrite-by-system"]
model = "m"
system = { method = "zero-shot", model = "m" }
`)
	judgedOnly := []string{"--set", "dataset.d.judged_only=true"}
	stdout, _ := p.claimgrid(0, append([]string{"plan", p.path("grid.toml"), "--cache", p.path("cache")}, judgedOnly...)...)
	contains(t, stdout, "36 to make")
	p.claimgrid(0, p.runArgs("out", judgedOnly...)...)
	p.wantMRR(1, 1)
	if p.chats() != 36 {
		t.Errorf("%d calls were made for two rewritings of 18 queries", p.chats())
	}
	p.claimgrid(0, "bundle", p.path("out"), "--cache", p.path("cache"), "--out", p.path("run.zip"), "--with-data")
	stdout, _ = p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
	contains(t, stdout, "Every figure of the 2 cells equals")

	_, stderr := p.claimgrid(2, p.runArgs("taught", "--set", "system.s.system.method=fixed-icl")...)
	contains(t, stderr, "learns from posts with their claims", "rewrite-from-file")
}

func TestAPlanBoundsTheLaterCallsOfTrainingQueries(t *testing.T) {
	p := newRankingProject(t, `method = "llm-rewrite"
model = "m"
retriever = { method = "llm-rewrite", write = "document", model = "m", keep_query = true, retriever = "learnt" }
`)
	stdout, _ := p.claimgrid(0, "plan", p.path("grid.toml"), "--cache", p.path("cache"), "--set", "dataset.d.judged_only=true")
	contains(t, stdout, "18 to make", "36 in all")

	_, stderr := p.claimgrid(2, "plan", p.path("grid.toml"), "--cache", p.path("cache"), "--set", "retrievers.body.fields=bdy")
	contains(t, stderr, `no field "bdy" to search: did you mean "body"?`)
}

func TestQueriesFromAFileAreThoseOfTheirOwnSplit(t *testing.T) {
	p := newRankingProject(t, "method = \"rewrite-from-file\"\nretriever = \"fused\"\npath = \"{split}-claims.csv\"\n")
	claims := [2]string{"id,prediction\n", "id,prediction\n"}
	posts := [2]string{"id,text\n", "id,text\n"}
	qrels := [2]string{}
	for i := range 18 { // both splits number their rows from 0
		claims[i/12] += fmt.Sprintf("%d,%d\n", i%12, 100+i)
		posts[i/12] += fmt.Sprintf("%d,post%d\n", i%12, i)
		qrels[i/12] += fmt.Sprintf("%d 0 d%d 1\n", i%12, i)
	}
	for i, split := range []string{"train", "dev"} {
		p.write(split+"-claims.csv", claims[i])
		p.write(split+".csv", posts[i])
		p.write(split+".qrels", qrels[i])
	}
	own := []string{"--set", "dataset.d.train=train.csv", "--set", "dataset.d.dev=dev.csv"}
	_, stderr := p.claimgrid(2, p.runArgs("refused", own...)...)
	contains(t, stderr, `train_path = "train.csv"`)
	p.claimgrid(0, p.runArgs("out", append(own, "--set", "system.s.train_path={split}-claims.csv")...)...)
	p.wantMRR(1)
	contains(t, p.read("out/tables/tuned.md"), "from 12 of 12 training queries")
}
