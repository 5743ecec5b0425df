package training_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
)

// traceOf is what a toy ranker learns beside its seed, so that other examples give other scores.
func traceOf(job models.TrainJob) float64 {
	data, _ := json.Marshal([]any{job.Train, job.Dev})
	return float64(crc32.ChecksumIEEE(data)) / (1 << 32)
}

// rankerAnswers embeds or scores texts in a way that shows the toy's weight.
func rankerAnswers(request endpoint.Request, weight float64) (response endpoint.Response) {
	for _, text := range request.Texts {
		answer := endpoint.Answer{Text: fmt.Sprint(weight / float64(len(text)))}
		if request.Kind == endpoint.Embed {
			answer = endpoint.Answer{Vector: append(scripted.BagOfWords(text), float32(weight))}
		}
		response.Answers = append(response.Answers, answer)
	}
	return response
}

const rankerModels = `
[models.base]
provider = "toy"
model    = "blank"
[models.tuned]
from  = "base"
train = { negatives = "bm25", negative_count = 2, choose_on = "none" }
`

const claims = `
task      = "retrieve"
baselines = false
resamples = 100
[[dataset]]
name        = "claims"
format      = "collection"
language    = "eng"
corpus      = "corpus.tsv"
train       = "train.tsv"
train_qrels = "train.qrels"
dev         = "dev.tsv"
dev_qrels   = "dev.qrels"
` + rankerModels

const (
	denseSystem    = "[[system]]\nname = 's'\nmethod = 'dense'\nmodel = 'tuned'\n"
	rerankedSystem = "[[system]]\nname = 'r'\nmethod = 'rerank'\nfirst = 'bm25'\nsecond = { method = 'cross-encoder', model = 'tuned' }\n"
)

// newClaims has a copy of d1, two rows with one text, and a row with no relevant document.
func newClaims(t *testing.T, config string) *fixture {
	s := newFixture(t, config)
	s.write("corpus.tsv", "d1\tbridge toll rose\nd2\tBridge 'toll' rose!\nd3\tbridge toll fell again\nd4\tthe old bridge is shut today\n"+
		"d5\tferry shut\nd6\tferry fares rose\nd7\tferry crew went home early\nd8\tcats drink milk\nd9\tdogs drink\n")
	s.write("train.tsv", "t1\tbridge toll\nt2\tferry\nt3\tferry\nt4\tcats\nt5\tdrink\n")
	s.write("train.qrels", "t1 0 d1 1\nt1 0 d3 0\nt2 0 d5 1\nt3 0 d6 1\nt4 0 d8 0\nt5 0 d8 1\n")
	s.write("dev.tsv", "q1\ttoll\nq2\tshut ferry\n")
	s.write("dev.qrels", "q1 0 d1 1\nq2 0 d5 1\n")
	return s
}

// contrasts writes each example as "query > positive > negative, negative".
func contrasts(examples []models.Example) []string {
	var lines []string
	for _, example := range examples {
		var negatives []string
		for _, document := range example.Negatives {
			negatives = append(negatives, document.Text)
		}
		lines = append(lines, example.Query+" > "+example.Positive.Text+" > "+strings.Join(negatives, ", "))
	}
	return lines
}

func (s *fixture) wantContrasts(kind endpoint.Ranker, want ...string) {
	s.Helper()
	if got := contrasts(s.jobs[0].Train); s.jobs[0].Ranker != kind || !slices.Equal(got, want) {
		s.Errorf("a %s learns from\n%q\nwant a %s and\n%q", s.jobs[0].Ranker, got, kind, want)
	}
}

// rankings returns the ranking of each item of each cell, by the cell's system and the item's id.
func (s *fixture) rankings(summary *results.Summary) map[string]string {
	all := map[string]string{}
	for _, cell := range summary.Cells {
		for item, err := range results.Items[results.Item](s.path("out"), cell.ID) {
			if err != nil || len(item.Prediction.Ranking) == 0 {
				s.Fatalf("%s: %+v, %v", cell.ID, item, err)
			}
			all[cell.System+" "+item.ID] = fmt.Sprint(item.Prediction.Ranking)
		}
	}
	return all
}

func TestHardNegativesAreNoRelevantDocumentNorItsCopy(t *testing.T) {
	s := newClaims(t, claims+denseSystem+"query_prefix = 'Q: '\ndocument_prefix = 'D: '\n")
	s.run()
	s.wantContrasts(endpoint.BiEncoder,
		"Q: bridge toll > D: bridge toll rose > D: bridge toll fell again, D: the old bridge is shut today",
		"Q: ferry > D: ferry shut > D: ferry crew went home early",
		"Q: ferry > D: ferry fares rose > D: ferry crew went home early",
		"Q: drink > D: cats drink milk > D: dogs drink")
}

func TestSeveralRelevantDocumentsTakeTheNegativesInTurn(t *testing.T) {
	s := newClaims(t, claims+rerankedSystem)
	s.write("train.qrels", "t1 0 d5 1\nt1 0 d6 2\nt1 0 absent 1\nt4 0 d8 1\n") // bm25 finds nothing else for t4
	s.run("--set", "models.tuned.train.negative_count=1")
	s.wantContrasts(endpoint.CrossEncoder,
		"bridge toll > ferry shut > bridge toll fell again", "bridge toll > ferry fares rose > Bridge 'toll' rose!")
}

func TestARankerIsTrainedOnceAndOnlyForAMissingReply(t *testing.T) {
	s := newClaims(t, claims+denseSystem+"[[system]]\nmethod = 'fuse'\nof = ['bm25', { method = 'dense', model = 'tuned' }]\n"+rerankedSystem)
	s.contains(s.do(0, s.on("plan")...), "To train: tuned (seed 1, on claims), 4 rows")
	first := s.rankings(s.run())
	if len(s.jobs) != 2 {
		t.Fatalf("%d trainings, want a bi-encoder and a cross-encoder", len(s.jobs))
	}
	s.do(0, "cache", "prune", "--stages", "--cache", s.path("cache"))
	if output := s.do(0, s.on("plan")...); strings.Contains(output, "To train") {
		t.Errorf("the cache has every reply, and the plan says:\n%s", output)
	}
	s.do(0, "bundle", s.path("out"), "--out", s.path("b.zip"))
	s.do(0, "replay", s.path("b.zip"), "--data", s.dir, "--out", s.path("replayed"))
	for _, flags := range [][]string{{"--offline", "--limit", "2"}, {"--limit", "3"}} {
		if again := s.rankings(s.run(flags...)); fmt.Sprint(again) != fmt.Sprint(first) || len(s.jobs) != 2 {
			t.Errorf("%v: %d trainings, and the rankings are\n%v\nwant\n%v", flags, len(s.jobs), again, first)
		}
	}
}

func TestNegativesAreAnAxisAndMayComeFromATunedModel(t *testing.T) {
	s := newClaims(t, claims+denseSystem+`grid."models.tuned.train.negatives" = ["bm25", "random", "mined"]
[models.first]
from  = "base"
train = { seed = 7, choose_on = "none" }
[retrievers.mined]
method = "dense"
model  = "first"
`)
	s.contains(s.do(0, s.on("plan")...), "first (seed 7, on claims)")
	if summary := s.run(); len(s.jobs) != 4 || len(summary.Derived) != 4 {
		t.Errorf("%d trainings and %d models, want one for each source of negatives, and the first", len(s.jobs), len(summary.Derived))
	}
}

func TestARankerNeverSeesTheGoldThatItIsScoredOn(t *testing.T) {
	const scored = "q1 0 d1 1\nq2 0 d5 1\n"
	const oneQrels = "train_qrels='all.qrels', dev_qrels='all.qrels'"
	const others = "t1 0 d1 1\nt2 0 d5 1\nt5 0 d8 1\nt6 0 d4 1\n"
	const rows = "t1\tbridge toll\nt2\tferry\nt5\tdrink\nt6\told bridge\nq1\ttoll\nq2\tshut ferry\n"
	for name, test := range map[string]struct{ dataset, file, rest string }{
		"a dev split":       {"train='train.tsv', train_qrels='train.qrels', dev='dev.tsv', dev_qrels='dev.qrels'", "dev.qrels", ""},
		"dev within train":  {"train='all.tsv', dev={path='all.tsv', rows=[5, 6]}, " + oneQrels, "all.qrels", others},
		"a copy within one": {"train='all.tsv', dev='dev.tsv', " + oneQrels, "all.qrels", others},
	} {
		t.Run(name, func(t *testing.T) {
			s := newClaims(t, claims+denseSystem+rerankedSystem)
			s.write("all.tsv", rows)
			var rankings []string
			for _, gold := range []string{scored, "q1 0 d9 1\nq2 0 d9 1\n"} {
				s.write(test.file, test.rest+gold)
				rankings = append(rankings, fmt.Sprint(s.rankings(s.run("--set", "models.tuned.train={negatives='bm25'}",
					"--set", "dataset.claims={format='collection', language='eng', corpus='corpus.tsv', "+test.dataset+"}"))))
			}
			if rankings[0] != rankings[1] || len(s.jobs) != 2 || len(s.jobs[0].Dev) == 0 {
				t.Errorf("%d trainings, and with other gold the rankings go from\n%s\nto\n%s", len(s.jobs), rankings[0], rankings[1])
			}
		})
	}
}

func TestEachFoldsRankerLearnsWithoutThatFold(t *testing.T) {
	s := newClaims(t, claims+denseSystem)
	s.write("all.tsv", "t1\tbridge toll\nt2\tferry\nt3\tdrink\nt4\told bridge\n")
	var rankings []map[string]string
	for _, first := range []string{"d1", "d9"} {
		s.write("all.qrels", "t1 0 "+first+" 1\nt2 0 d5 1\nt3 0 d8 1\nt4 0 d4 1\n")
		rankings = append(rankings, s.rankings(s.run("--set",
			"dataset.claims={format='collection', language='eng', corpus='corpus.tsv', dev_qrels='all.qrels', dev={path='all.tsv', folds=4}}")))
	}
	for item, ranking := range rankings[0] {
		if same := ranking == rankings[1][item]; same != (item == "s t1") {
			t.Errorf("with other gold for t1, is the ranking of %s the same? %v", item, same)
		}
	}
}

func TestDevChoosesARankersCheckpointForTest(t *testing.T) {
	s := newClaims(t, claims+denseSystem)
	s.write("test.tsv", "x1\tmilk\n")
	s.run("--split", "test", "--set", "dataset.claims.test=test.tsv", "--set", "models.tuned.train={}")
	want := []string{"toll > bridge toll rose > ", "shut ferry > ferry shut > "}
	if got := contrasts(s.jobs[0].Dev); !slices.Equal(got, want) || len(s.jobs[0].Train) != 4 {
		t.Errorf("%d examples to learn, and %q choose the checkpoint; want 4 and %q", len(s.jobs[0].Train), got, want)
	}
}

func TestAnEvidenceRetrieverLearnsFromEachRowsOwnPool(t *testing.T) {
	s := newFixture(t, "task = 'verify'\nbaselines = false\n[[dataset]]\nname = 'r'\nformat = 'ct24-rumors'\nlanguage = 'eng'\n"+
		"train = 'train.json'\ndev = 'dev.json'\n"+rankerModels+
		"[[system]]\nmethod = 'direct'\nmodel = 'base'\nevidence = { method = 'dense', model = 'tuned' }\n")
	rumor := func(id, topic string) string {
		relevant := fmt.Sprintf(`["u", "%s1", "%s shut"]`, id, topic)
		return fmt.Sprintf(`{"id": %q, "rumor": %q, "label": "REFUTES", "timeline": [%s, ["u", "%[1]s2", "%[2]s of %[1]s"]], "evidence": [%[3]s]}`+"\n",
			id, topic, relevant)
	}
	s.write("train.json", rumor("a", "bridge")+rumor("b", "ferry"))
	s.write("dev.json", rumor("c", "road"))
	s.contains(s.do(3, s.on("run")...), "1 unreadable", "model tuned: 3 calls made") // a toy gives no verdict
	s.wantContrasts(endpoint.BiEncoder, "bridge > bridge shut > bridge of a", "ferry > ferry shut > ferry of b")
}

func TestAnEvidenceRetrieverLearnsFromTheDocumentsThatCameWithEachRow(t *testing.T) {
	s := newFixture(t, "task = 'verify'\nbaselines = false\n[[dataset]]\nname = 'c'\nformat = 'climate-fever'\nlanguage = 'eng'\n"+
		"train = 'train.jsonl'\ndev = 'dev.jsonl'\n"+rankerModels+
		"[[system]]\nmethod = 'direct'\nmodel = 'base'\nevidence = { method = 'dense', model = 'tuned' }\n")
	for name, topic := range map[string]string{"train.jsonl": "ice", "dev.jsonl": "rain"} {
		s.write(name, fmt.Sprintf(`{"claim_id": %q, "claim": %[1]q, "claim_label": "SUPPORTS", "evidences": [`+
			`{"evidence_id": "A:1", "evidence_label": "SUPPORTS", "evidence": "%[1]s melts"}, `+
			`{"evidence_id": "A:2", "evidence_label": "NOT_ENOUGH_INFO", "evidence": "%[1]s is cold"}]}`+"\n", topic))
	}
	s.do(3, s.on("run")...)
	s.wantContrasts(endpoint.BiEncoder, "ice > ice melts > ice is cold")
}

func TestARankerLearnsTheQueriesAndTheFieldThatItWillSee(t *testing.T) {
	s := newClaims(t, claims+`[[system]]
method       = "rewrite"
patterns     = ["toll"]
replacements = ["fee"]
retriever    = { method = "fields", fields = ["title"], retriever = { method = "dense", model = "tuned" } }
`)
	s.write("corpus.tsv", "id\ttitle\ttext\nd1\tfee rose\tone\nd2\tfee rose\ttwo\nd3\tfee fell\tthree\nd4\ttoll\tfee\nd5\tferry\tfive\n")
	s.write("train.qrels", "t1 0 d1 1\n")
	s.run("--set", "dataset.claims.document_fields=['title']", "--set", "dataset.claims.corpus_columns={text=['title', 'text']}")
	s.wantContrasts(endpoint.BiEncoder, "bridge fee > fee rose > fee fell")
}

func TestFaultsOfARankersTraining(t *testing.T) {
	s := newClaims(t, claims+rerankedSystem+"[retrievers.own]\nmethod = 'dense'\nmodel = 'base'\n")
	s.write("none.qrels", "t1 0 d1 0\n")
	s.write("alone.qrels", "t4 0 d8 1\n")
	for assignments, want := range map[string]string{
		"dataset.claims.train_qrels=none.qrels":                                           "learns from queries with relevant documents",
		"dataset.claims.train_qrels=alone.qrels":                                          "none of 1 queries has a document that train.negatives finds",
		"models.tuned.train={}":                                                           "a cross-encoder learns from hard negatives",
		"models.tuned.train={negative_count=2}":                                           "needs a retriever to find them",
		"models.tuned.train.negatives=bm52":                                               `(did you mean "bm25"?)`,
		"models.tuned.train.negatives=own retrievers.own.model=tuned":                     "derives from itself",
		"models.base.provider=openai models.tuned.train={}":                               "this retriever needs a cross-encoder",
		"models.base.provider=local models.tuned.train.lora_rank=4":                       "a cross-encoder trains every weight",
		"system.r.second.method=llm-pointwise":                                            "this one is named elsewhere",
		"models.s={soup={of='tuned',seeds=[1,2],weights='loss'}} system.r.second.model=s": "has no rows there",
	} {
		args := s.on("plan")
		for assignment := range strings.FieldsSeq(assignments) {
			args = append(args, "--set", assignment)
		}
		s.contains(s.do(2, args...), want)
	}
}
