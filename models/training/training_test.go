package training_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

const german = "--only=language=deu"

var seedsAndSoups = datasets + toyModels +
	system("seeds", "tuned", `grid."models.tuned.train.seed" = [1, 2, 6]`) +
	system("soups", "soup", `grid."models.soup.soup.weights" = ["uniform", "loss", "inverse-loss", "greedy"]`)

func TestModelsAreTrainedOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, seedsAndSoups)
		s.during = func(context.Context, models.TrainJob) error {
			<-time.After(time.Second) // on synctest's clock, which moves only when all else has gone as far as it can
			return nil
		}
		s.run(german)
		if len(s.jobs) != 3 || s.peak != 1 {
			t.Errorf("%d trainings, %d at once", len(s.jobs), s.peak)
		}
	})
}

func TestSeedsAndSoupsShareTheirTrainings(t *testing.T) {
	s := newFixture(t, seedsAndSoups)
	plan := s.do(0, s.on("plan", german)...)
	s.contains(plan, "To train: tuned (seed 6, on posts/deu), 20 rows and 3 to choose", "To average: soup (greedy soup of 3, on posts/deu)")
	if strings.Count(plan, "To train") != 3 || strings.Contains(plan, "warning") || len(s.jobs) > 0 {
		t.Errorf("%d trainings for the plan:\n%s", len(s.jobs), plan)
	}

	output := s.do(0, s.on("run", german)...)
	first := s.summary("out")
	// The losses are 1.4, 1.6 and 5.6. Greedy keeps 1 and 2, whose mean is nearer to 1.4.
	want := fmt.Sprintf("1 2 6 3 %.4g %.4g 1.5", (1.4+2*1.6+6*5.6)/8.6, (1/1.4+2/1.6+6/5.6)/(1/1.4+1/1.6+1/5.6))
	if got := s.replies(first); got != want || len(s.jobs) != 3 || s.peak != 1 {
		t.Errorf("replies %s, want %s; %d trainings, %d at once", got, want, len(s.jobs), s.peak)
	}
	seed, greedy := first.Derived[0], first.Derived[6]
	if len(seed.Cells) != 5 || seed.Outcome.KeptStep != 1 || len(seed.Outcome.Curve) != 2 || greedy.Members[0] != seed.Key ||
		fmt.Sprint(greedy.Outcome.Shares, len(greedy.Outcome.Trials)) != "[0.5 0.5 0] 5" {
		t.Errorf("recorded %+v", first.Derived)
	}
	s.contains(output, "training tuned (seed 2, on posts/deu): under way", "its folder is "+s.path("cache", "stages", greedy.Key, "model"),
		`3 of these 3 items chose the checkpoint of model "tuned"`, `chose the checkpoints and soup weights of model "soup"`)
	if params := first.Cells[1].Params; params["models.tuned.train.seed"] != 2.0 || params["models.tuned.max_tokens"] != 9.0 {
		t.Errorf("params %v", params)
	}

	chats := s.chats
	if plan := s.do(0, s.on("plan", german)...); strings.Contains(plan, "To ") {
		t.Errorf("a finished run plans:\n%s", plan)
	}
	s.do(0, "cache", "prune", "--stages", "--cache", s.path("cache"))
	s.run(german, "--only=system=seeds")
	s.do(0, "bundle", s.path("out"), "--out", s.path("run.zip"), "--with-data")
	s.do(0, "replay", s.path("run.zip"), "--out", s.path("replayed"))
	for _, name := range []string{"out", "replayed"} {
		again := s.summary(name).Derived
		if name == "replayed" { // it trains nothing, so it shows nothing of how the training went
			seed.Outcome, greedy.Outcome = nil, nil
		}
		if len(again) != 7 || !reflect.DeepEqual(again[0].Outcome, seed.Outcome) || len(again[0].Cells) != 5 || !reflect.DeepEqual(again[6], greedy) {
			t.Errorf("%s records %+v", name, again)
		}
	}
	if len(s.jobs) != 3 || s.chats != chats {
		t.Errorf("%d trainings and %d more chats, with every reply cached", len(s.jobs), s.chats-chats)
	}
}

func TestOnlyRecipeBaseAndExamplesCauseATraining(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "tuned", ""))
	s.write("prompt.tmpl", "Claim: {{.Post}}")
	s.run(german)
	for flags, want := range map[string]int{
		"--set models.tuned.temperature=1": 0, "--set models.tuned.train.haste=1": 0, "--set system.s.prompting=fixed-icl": 0,
		"--split test": 0, "--limit 1": 0, "--set models.tuned.train.max_rows=20": 0,
		"--set models.tuned.context_window=999": 1, "--set models.tuned.train.epochs=3": 1, "--set models.base.model=other": 1, "--set system.s.prompt=prompt.tmpl": 1,
		"--set dataset.posts.train=train-fra.csv": 1, "--set dataset.posts.dev=dev-fra.csv": 1,
		"--set models.base.think=false": 1, "--set models.base.think=true": 1,
	} {
		before := len(s.jobs)
		s.run(append(strings.Fields(flags), german)...)
		if len(s.jobs)-before != want {
			t.Errorf("%s: %d trainings, want %d", flags, len(s.jobs)-before, want)
		}
	}
}

func posts(examples []models.Example) (texts []string) {
	for _, example := range examples {
		texts = append(texts, example.Messages[1].Content)
	}
	return texts
}

func TestAFamilyIsTaughtOnceAndAHoldoutSparesDev(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "soup", ""))
	summary := s.run("--set", `models.tuned.train={on="posts", choose_on="train", holdout=0.2, max_rows=21}`)
	if len(s.jobs) != 3 || len(summary.Cells) != 2 || len(summary.Cells[0].Warnings) > 0 {
		t.Fatalf("%d trainings for %+v", len(s.jobs), summary.Cells)
	}
	train, dev := posts(s.jobs[0].Train), posts(s.jobs[0].Dev)
	all := strings.Join(slices.Concat(train, dev), "\n")
	if len(train) != 21 || len(dev) != 6 || slices.ContainsFunc(dev, func(post string) bool { return slices.Contains(train, post) }) ||
		strings.Count(all, "of train-") != 27 || !strings.Contains(all, "deu") || !strings.Contains(all, "fra") {
		t.Errorf("taught %q, and chose on %q", train, dev)
	}
	if !slices.Equal(dev, posts(s.jobs[2].Dev)) {
		t.Error("the seeds hold out different rows")
	}

	// A run on test in one language rests on the train and dev files of the other.
	summary = s.run("--set", "models.tuned.train.on=posts/fra", "--split", "test", german)
	if got := fmt.Sprint(summary.Provenance.Files); !strings.Contains(got, "dev-fra") || !strings.Contains(got, "train-fra") || len(summary.Cells[0].Warnings) > 0 {
		t.Errorf("files %s, warnings %q", got, summary.Cells[0].Warnings)
	}
	s.contains(s.do(0, s.on("plan", "--json", "--split", "train", german)...), `20 of these 20 items are rows that model`)
	s.write("test.csv", "post,normalized claim\npost 5 of train-deu,new\nnew,claim <1> train-deu\nnewer,claim <2> train-deu\n")
	s.contains(s.do(0, s.on("plan", "--json", "--split", "test", german)...), "1 of these 3 items have the text of a row", "2 of these 3 items have a gold")
}

func TestAHoldoutTakesEveryCopyOfAPost(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "tuned", ""))
	s.write("train-deu.csv", "post,normalized claim\n"+strings.Repeat("one,a\ntwo,b\n", 5))
	s.run(german, "--set", "models.tuned.train.choose_on=train")
	if train, dev := slices.Compact(posts(s.jobs[0].Train)), slices.Compact(posts(s.jobs[0].Dev)); len(train) != 1 || len(dev) != 1 {
		t.Errorf("taught %q, and chose on %q", train, dev)
	}
}

func TestDerivedModelsAreBasesInTurn(t *testing.T) {
	s := newFixture(t, datasets+toyModels+`
[models.warm]
from        = "soup"
temperature = 1
[models.further]
from  = "warm"
train = { seed = 10 }
[models.both]
soup = { of = ["further", "tuned"] }
`+system("warm", "warm", "")+system("further", "further", "")+system("both", "both", `grid."models.further.train.seed" = [10]`))
	summary := s.run(german)
	if got := s.replies(summary); got != "3 13 7" || len(s.jobs) != 4 || summary.Cells[1].Params["models.further.temperature"] != 1.0 {
		t.Errorf("replies %s after %d trainings", got, len(s.jobs))
	}
}

func TestASeedAxisDoesNotMultiplyASoup(t *testing.T) {
	s := newFixture(t, datasets+toyModels+"[[system]]\nmethod = 'direct'\nreply = 'text'\ngrid.model = ['tuned', 'soup']\ngrid.\"models.tuned.train.seed\" = [1, 2]\n")
	if summary := s.run(german); s.replies(summary) != "1 2 3" || summary.Cells[2].Label() != "direct model=soup" {
		t.Errorf("cells %+v", summary.Cells)
	}
}

func TestAnInterruptedTrainingFindsItsWork(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "tuned", ""))
	ctx, interrupt := context.WithCancel(t.Context())
	s.during = func(ctx context.Context, job models.TrainJob) error {
		err := errors.Join(os.WriteFile(filepath.Join(job.Work, "checkpoint"), nil, 0o666), os.WriteFile(filepath.Join(job.Out, "half"), nil, 0o666))
		interrupt()
		<-ctx.Done()
		return errors.Join(err, ctx.Err())
	}
	if status, output := s.main(ctx, s.on("run", german)...); status != 1 {
		t.Fatalf("exit status %d\n%s", status, output)
	}
	s.during = func(context.Context, models.TrainJob) error { return errors.New("out of memory") }
	s.contains(s.do(1, s.on("run", german)...), "training tuned (seed 1, on posts/deu): out of memory")

	s.during = func(_ context.Context, job models.TrainJob) error {
		if left, _ := os.ReadDir(job.Out); len(left) > 0 {
			return errors.New("the model's folder is not empty")
		}
		_, err := os.Stat(filepath.Join(job.Work, "checkpoint"))
		return err
	}
	s.run(german)
	if left, _ := os.ReadDir(s.path("cache", "stages")); len(left) != 1 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestTwoRunsTrainOneModelOnce(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "tuned", ""))
	met, meet := context.WithTimeout(t.Context(), time.Minute)
	defer meet()
	s.onMessage = func(message string) {
		if strings.Contains(message, "waiting for another run") {
			meet()
		}
	}
	s.during = func(context.Context, models.TrainJob) error {
		<-met.Done()
		if errors.Is(met.Err(), context.DeadlineExceeded) {
			return errors.New("the other run never waited for this training")
		}
		return nil
	}
	var runs sync.WaitGroup
	for _, out := range []string{"a", "b"} {
		runs.Go(func() {
			if status, output := s.main(t.Context(), s.on("run", german, "--out", s.path(out))...); status != 0 {
				t.Error(output)
			}
		})
	}
	runs.Wait()
	if len(s.jobs) != 1 {
		t.Errorf("%d trainings", len(s.jobs))
	}
}

func TestFaultsInDerivedModelsStopAPlan(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "soup", ""))
	for assignments, want := range map[string]string{
		`models.tuned.train.epoch=1`:                     `models.tuned: unknown key "train.epoch" (did you mean "train.epochs"?)`,
		`models.tuned.train.epochs=many`:                 `key "train.epochs": want a number`,
		`models.tuned.train=3`:                           `key "train": want a table`,
		`models.tuned.from=bsae`:                         `unknown model "bsae" (did you mean "base"?)`,
		`models.tuned.from=soup`:                         `the model derives from itself: soup → tuned → soup`,
		`models.tuned={from="base", trian={}}`:           `(did you mean "train"?)`,
		`models.tuned={form="base"}`:                     `(did you mean "from"?)`,
		`models.tuned={form="base", train={}}`:           `(did you mean "from"?)`,
		`models.base.train={}`:                           `key "from" is missing`,
		`models.tuned.model=other`:                       `key "model" is decided by model "base"`,
		`models.tuned.train.on=post`:                     `unknown dataset "post" (did you mean "posts"?)`,
		`models.tuned.train.on=[]`:                       `name one dataset or more`,
		`models.tuned.train.holdout=0.5`:                 `applies only when train.choose_on is train`,
		`models.tuned.train.choose_on=test`:              `unknown value "test"`,
		`dataset.posts.dev=test.csv`:                     `has rows of the test split`,
		`models.base.provider=ollama`:                    `provider "ollama" can't fine-tune`,
		`models.base.provider=openai`:                    `can't be averaged`,
		`models.soup.soup.of=base`:                       `model "base" is not fine-tuned`,
		`models.soup.soup={fo="tuned"}`:                  `key "soup.of" is missing`,
		`models.soup.soup={of="tuned"}`:                  `key "soup.seeds" is missing`,
		`models.soup.soup.seeds=[1, 1]`:                  `want distinct whole numbers`,
		`models.soup.soup.weights=gredy`:                 `(did you mean "greedy"?)`,
		`models.soup.from=base`:                          `a soup takes its base from its members`,
		`system.s.grid."models.tuned.train.haste"=[1,2]`: `so it can't be an axis`,

		`models.tuned.train={choose_on="train", holdout=0.99}`:                   `leaves none of the 20 rows`,
		`dataset.posts={format="ct25-claimnorm", dev="dev-deu.csv"}`:             `learns from a train split`,
		`system.s={method="nearest", retriever={method="dense", model="tuned"}}`: `model "tuned": a retriever's model learns from queries with relevant documents`,
	} {
		s.contains(s.do(2, s.on("plan", "--set", assignments)...), want)
	}
}

func TestExportWritesEachSyllabusOnce(t *testing.T) {
	s := newFixture(t, seedsAndSoups)
	output := s.do(0, s.on("train export", "--out", s.path("chains"), "--set", "system.seeds.reply=json", "--only", "system=seeds")...)
	s.contains(output, "tuned-posts-deu.train.jsonl: 20 examples", "tuned-posts-fra.dev.jsonl: 2 examples")
	data, _ := os.ReadFile(s.path("chains", "tuned-posts-fra.train.jsonl"))
	line, _, _ := strings.Cut(string(data), "\n")
	s.contains(line, `{"messages":[{"role":"system","content":"You prepare`, "Write the claim in French",
		`{"role":"user","content":"<post>\npost 0 of train-fra\n</post>"},{"role":"assistant","content":"{\"normalized_claim\":\"claim <0> train-fra\"}"}]}`)
	if strings.Count(output, "\n") != 4 || len(s.jobs) > 0 {
		t.Errorf("%d trainings, and wrote:\n%s", len(s.jobs), output)
	}
	s.contains(s.do(2, s.on("train export", "--out", s.path("chains"))...), "is not empty")
}

func TestAClassifierNeedsOneHeadAndLocalWeights(t *testing.T) {
	s := newFixture(t, "task = 'classify'\n[[dataset]]\nname = 'd'\nformat = 'ct23-checkworthy'\ntrain = 'c.tsv'\ndev = 'c.tsv'\n"+
		toyModels+"[[system]]\nmethod = 'encoder'\nmodel = 'soup'\n")
	s.write("c.tsv", "Sentence_id\tText\tclass_label\n1\tTolls rose\tYes\n2\tHello\tNo\n")
	plan := s.on("plan", "--json", "--set", "models.base.provider=local")
	const warning = "start from different heads"
	s.contains(s.do(0, plan...), warning)
	if strings.Contains(s.do(0, append(plan, "--set", "models.tuned.train.head_seed=1")...), warning) {
		t.Error("members with one head are warned of")
	}
	s.contains(s.do(2, s.on("plan", "--set", "models.base.provider=openai", "--set", "models.soup={from='tuned'}")...), "this method needs a classifier")
}

func TestAVerdictIsTaughtAsItsLabel(t *testing.T) {
	s := newFixture(t, "task = 'verify'\n[[dataset]]\nname = 'd'\nformat = 'ct25-numerical'\ntrain = 'c.json'\ndev = 'c.json'\n"+
		toyModels+"[[system]]\nmethod = 'direct'\nmodel = 'tuned'\n")
	s.write("c.json", `[{"claim": "Tolls doubled", "doc": "Tolls fell", "label": "False"}]`)
	s.do(0, s.on("train export", "--out", s.path("chains"))...)
	data, _ := os.ReadFile(s.path("chains", "tuned-d.train.jsonl"))
	s.contains(string(data), `\"evidence\": [\"Tolls fell\"]}`, `{"role":"assistant","content":"{\"label\": \"False\"}"}]}`)
}

func TestDevIsComparedWithEveryTestAndWithTrain(t *testing.T) {
	s := newFixture(t, datasets+"[[dataset]]\nname = 'other'\nformat = 'ct25-claimnorm'\ndev = 'dev-fra.csv'\n"+toyModels+system("s", "tuned", ""))
	s.contains(s.do(2, s.on("plan", german, "--set", "dataset.other.test={path='dev-deu.csv', rows=[2, 3]}")...),
		`"posts/deu" has rows of the test split of "other"`)
	s.contains(s.do(0, s.on("plan", german, "--set", "dataset.posts.dev={path='train-fra.csv', rows=[1, 2]}", "--set", "models.tuned.train.on=posts")...),
		`"posts/deu" has rows of the train split of "posts/fra"`)
}

func TestASoupHasOneRootBase(t *testing.T) {
	s := newFixture(t, datasets+toyModels+"[models.second]\nfrom = 'base'\n[models.other]\nfrom = 'second'\ntrain = {}\n"+system("s", "soup", ""))
	plan := s.on("plan", "--set", "models.soup.soup.of=['tuned', 'other']")
	s.do(0, plan...)
	s.contains(s.do(2, append(plan, "--set", "models.second.model=else")...), `"tuned" starts from toy model blank and "other" from toy model else`)
}

func TestALocalRecipeIsCheckedBeforeAnyWork(t *testing.T) {
	s := newFixture(t, "task = 'classify'\n[[dataset]]\nname = 'd'\nformat = 'ct23-checkworthy'\ntrain = 'c.tsv'\ndev = 'c.tsv'\n"+
		toyModels+"[[system]]\nname = 's'\nmethod = 'encoder'\nmodel = 'tuned'\nentity_tokens = true\ntagger = 'base'\n")
	s.write("c.tsv", "Sentence_id\tText\tclass_label\n1\tTolls rose\tYes\n2\tHello\tNo\n")
	for key, want := range map[string]string{"best_by=F1:Yse": "F1:No, F1:Yes", "lora_rank=4": "LoRA cannot learn added tokens"} {
		s.contains(s.do(2, s.on("plan", "--set", "models.base.provider=local", "--set", "models.tuned.train."+key)...), want)
	}
	for keys, want := range map[string]string{
		"quantize='4bit'": "quantised weights cannot be trained", "device='cpu',device_map='auto'": "device_map chooses the devices itself",
	} {
		s.contains(s.do(2, s.on("plan", "--set", "models.base={provider='local',model='m',"+keys+"}")...), want)
	}
}

func TestOnlyBundleAndReplayGoByThePinAlone(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "tuned", ""))
	var searches []string
	s.local = &endpoint.Local{
		NewEngine: func(func(string)) endpoint.Engine { return s },
		Locate: func(_ context.Context, search endpoint.Search) (endpoint.Weights, error) {
			searches = append(searches, fmt.Sprint(search.Known, ":", search.Repeated))
			return endpoint.Weights{Name: "v1", Location: "blank"}, nil
		},
	}
	s.run(german)
	s.run(german, "--offline")
	s.do(0, "bundle", s.path("out"), "--out", s.path("run.zip"), "--with-data")
	s.do(0, "replay", s.path("run.zip"), "--out", s.path("replayed"))
	s.do(0, s.on("plan", german)...)
	if got := strings.Join(slices.Compact(searches), " "); got != ":false v1:false v1:true v1:false" {
		t.Errorf("searched with %s", got)
	}
}

func TestCellsOfOtherWeightsAreNotKept(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("s", "tuned", "")+system("mixed", "soup", "")+"[[system]]\nmethod = 'copy'\n")
	weights := "v1"
	s.local = &endpoint.Local{
		NewEngine: func(func(string)) endpoint.Engine { return s },
		Locate: func(context.Context, endpoint.Search) (endpoint.Weights, error) {
			return endpoint.Weights{Name: weights, Location: "blank"}, nil
		},
	}
	first := s.run(german)
	s.contains(s.do(0, s.on("run", german)...), "3 cells are unchanged", "its folder is")
	if again := s.summary("out"); len(again.Derived) == 0 || !reflect.DeepEqual(again.Derived, first.Derived) {
		t.Errorf("the trained models went from %+v to %+v", first.Derived, again.Derived)
	}
	weights = "v2"
	s.contains(s.do(0, s.on("run", german)...), "1 cell is unchanged", "2 cells are computed again: a model's weights have changed")
	if kept := s.run(german, "--only", "system=copy"); len(kept.Cells) != 3 {
		t.Errorf("a choice of cells left %d of 3", len(kept.Cells))
	}
	weights = "v3"
	if kept := s.run(german, "--only", "system=copy"); len(kept.Cells) != 1 {
		t.Errorf("%d cells are listed, though two are of other weights", len(kept.Cells))
	}
}
