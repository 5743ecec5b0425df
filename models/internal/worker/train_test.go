//go:build python && linux

package worker_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/internal/local"
	"github.com/claimgrid/claimgrid/settings"
)

// trainJob returns a job in which "<N>" and "<D>" differ only if they are added tokens.
func trainJob(t testing.TB, dir string, keys table) models.TrainJob {
	all := table{"epochs": 30, "batch_size": 4, "learning_rate": 0.005}
	maps.Copy(all, keys)
	recipe, err := settings.Decode("local", local.TrainKeys(), all, nil)
	must(t, err)
	var examples []models.Example
	for _, text := range []string{"taxes rose by", "fell", "thank you all", "good night"} {
		examples = append(examples, models.Example{Text: text + " <N>", Label: "Yes"}, models.Example{Text: text + " <D>", Label: "No"})
	}
	return models.TrainJob{
		Train: examples, Dev: examples, Labels: []string{"No", "Yes"}, AddedTokens: []string{"<N>", "<D>"},
		Recipe: recipe, Work: filepath.Join(dir, "work"), Out: filepath.Join(dir, "out"),
	}
}

// train returns the report, and the checksum of the weights.
func train(t *testing.T, m *models.Model, job models.TrainJob) (models.TrainReport, string) {
	t.Helper()
	report, err := m.Train(t.Context(), job)
	must(t, err)
	weights, err := os.ReadFile(filepath.Join(job.Out, "model.safetensors"))
	must(t, err)
	return report, fmt.Sprintf("%x", sha256.Sum256(weights))
}

func TestAClassifierLearnsAddedTokens(t *testing.T) {
	base, job := model(t, "./encoder", nil), trainJob(t, t.TempDir(), table{"best_by": "f1:yes", "class_weights": "balanced", "micro_batch": 3})
	tuned, err := base.Derive("tuned", "added tokens", func(ctx context.Context) (string, error) {
		_, err := base.Train(ctx, job)
		return job.Out, err
	})
	must(t, err)
	classes, err := tuned.Classify(t.Context(), "", []string{"fell <N>", "fell <D>"})
	must(t, err)
	if classes[0]["Yes"] < 0.8 || classes[1]["No"] < 0.8 {
		t.Errorf("got %v, want Yes and then No", classes)
	}
	// Of 4 Yes and 4 No that it gets right, one No is called Yes here.
	job.Dev = append(slices.Clone(job.Dev[:7]), models.Example{Text: job.Dev[7].Text, Label: "Yes"})
	scores, err := base.Evaluate(t.Context(), job.Out, job)
	must(t, err)
	near(t, "accuracy", scores.Accuracy, 7.0/8)
	near(t, "F1 of Yes", scores.Score, 8.0/9)
	near(t, "macro-F1", scores.MacroF1, (8.0/9+6.0/7)/2)
}

func TestAClassifierOfPairs(t *testing.T) {
	pairs := []models.Pair{{First: "taxes rose", Second: "ten percent"}, {First: "taxes rose", Second: "good night"}}
	for _, c := range []struct{ model, recipe table }{
		{nil, table{"lora_rank": 4, "learning_rate": 0.02, "epochs": 60}},
		{table{"precision": "bfloat16"}, table{"epochs": 60}},
	} {
		job := trainJob(t, t.TempDir(), c.recipe)
		job.Train = []models.Example{{Text: pairs[0].First, Second: pairs[0].Second, Label: "Yes"}, {Text: pairs[1].First, Second: pairs[1].Second, Label: "No"}}
		job.Dev, job.AddedTokens = nil, nil
		report, _ := train(t, model(t, "./nli", c.model), job) // whose head has three labels
		same(t, "the step kept without dev examples", report.KeptStep, 60)
		classes, err := model(t, job.Out, c.model).ClassifyPairs(t.Context(), "", pairs)
		must(t, err)
		if classes[0]["Yes"] < 0.8 || classes[1]["No"] < 0.8 {
			t.Errorf("%v: got %v, want Yes and then No", c, classes)
		}
	}
}

func TestAReadyMadeHeadIsKeptOnlyForItsOwnLabels(t *testing.T) {
	// barelyTuned returns the probabilities that a training starts from.
	barelyTuned := func(labels ...string) map[string]float64 {
		job := trainJob(t, t.TempDir(), table{"learning_rate": 1e-30, "max_steps": 1})
		job.Train, job.Dev, job.Labels, job.AddedTokens = []models.Example{{Text: "fell", Label: labels[0]}}, nil, labels, nil
		train(t, model(t, "./nli", nil), job)
		classes, err := model(t, job.Out, nil).Classify(t.Context(), "", expected.Texts[:1])
		must(t, err)
		return classes[0]
	}
	base := expected.Classes[0]
	for label, got := range barelyTuned("Contradiction", "Entailment", "Neutral") {
		near(t, label, got, base[strings.ToLower(label)])
	}
	if got := barelyTuned("a", "b", "c"); math.Abs(got["a"]-base["contradiction"])+math.Abs(got["b"]-base["neutral"]) < 1e-3 {
		t.Errorf("got %v from the head that gave %v", got, base)
	}
}

func TestTheBestCheckpointIsKept(t *testing.T) {
	base, job := model(t, "./encoder", nil), trainJob(t, t.TempDir(), nil)
	job.Dev = []models.Example{{Text: "fell <N>", Label: "No"}, {Text: "fell <D>", Label: "Yes"}} // so learning does harm
	report, _ := train(t, base, job)
	same(t, "steps and evaluations", []int{report.Steps, len(report.Evaluations)}, []int{60, 30})
	for _, evaluation := range report.Evaluations {
		if evaluation.Loss < report.DevLoss || report.KeptStep == report.Steps {
			t.Fatalf("step %d is kept, of %v", report.KeptStep, report.Evaluations)
		}
	}
	scores, err := base.Evaluate(t.Context(), job.Out, job)
	must(t, err)
	near(t, "the folder's loss", scores.Loss, report.DevLoss)
}

func TestBalancedClassWeights(t *testing.T) {
	base := model(t, "./encoder", nil)
	for weights, want := range map[string]float64{"none": 0.25, "balanced": 0.5} {
		job := trainJob(t, t.TempDir(), table{"class_weights": weights, "best_by": "last"})
		job.Train = append(slices.Repeat([]models.Example{{Text: "fell", Label: "No"}}, 3), models.Example{Text: "fell", Label: "Yes"})
		train(t, base, job)
		classes, err := model(t, job.Out, nil).Classify(t.Context(), "", []string{"fell"})
		must(t, err)
		if got := classes[0]["Yes"]; got < want-0.05 || got > want+0.05 {
			t.Errorf("%s: Yes has %v, want about %v", weights, got, want)
		}
	}
}

func TestSeedsCanShareAHead(t *testing.T) {
	initialLoss := func(keys table) float64 {
		keys["learning_rate"], keys["max_steps"] = 1e-30, 1
		job := trainJob(t, t.TempDir(), keys)
		job.Dev = job.Dev[:1]
		report, _ := train(t, model(t, "./encoder", nil), job)
		return report.DevLoss
	}
	first := initialLoss(table{"seed": 1})
	same(t, "with a shared head", initialLoss(table{"seed": 2, "head_seed": 1}), first)
	same(t, "with its own head, the same loss", initialLoss(table{"seed": 2}) == first, false)
}

func TestChatModelsLearnTheirReplies(t *testing.T) {
	examples := []models.Example{{Messages: turns(expected.Texts[0], "thank you")}, {Messages: turns("Zoë", "taxes fell by ten")}}
	for _, name := range []string{"./seq2seq", "./causal"} {
		job := trainJob(t, t.TempDir(), table{"epochs": 80, "learning_rate": 0.02, "best_by": "last"})
		job.Train, job.Dev, job.Labels, job.AddedTokens = examples, examples[:1], nil, nil
		report, _ := train(t, model(t, name, nil), job)
		same(t, "evaluations", len(report.Evaluations), 1)
		for _, example := range examples {
			reply, err := model(t, job.Out, nil).Chat(t.Context(), models.Request{Messages: example.Messages[:1]})
			same(t, fmt.Sprint(name, ", at a loss of ", report.DevLoss), []any{reply.Text, err}, []any{example.Messages[1].Content, nil})
		}
		if name == "./causal" {
			scores, err := model(t, name, nil).Evaluate(t.Context(), filepath.Join(root, name), job)
			must(t, err)
			near(t, "the loss of the assistant's turn alone", scores.Loss, expected.ReplyLoss)
		}
	}
}

func TestAKilledWorkerIsRestartedAndResumesExactly(t *testing.T) {
	base, keys := model(t, "./encoder", nil), table{"checkpoint_seconds": 0}
	wantReport, wantWeights := train(t, base, trainJob(t, t.TempDir(), keys))

	job, log := trainJob(t, t.TempDir(), keys), ""
	job.Progress = func(message string) {
		log += message + "\n"
		if strings.HasPrefix(message, "step 10 of 60: dev") && !strings.Contains(log, "died") {
			workers := workersOf(os.Getpid())
			same(t, "workers", len(workers), 1)
			must(t, syscall.Kill(workers[0], syscall.SIGKILL))
		}
	}
	report, weights := train(t, base, job)
	same(t, "report and weights", []any{report, weights}, []any{wantReport, wantWeights})
	if !strings.Contains(log, "died (signal: killed") || !strings.Contains(log, "resumed") || strings.Count(log, "step 2 of 60: dev") != 1 {
		t.Errorf("the training did not resume:\n%s", log)
	}
}

func TestACancelledTrainingFreesTheWorker(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	job := trainJob(t, t.TempDir(), table{"epochs": 10_000})
	job.Train, job.Progress = slices.Repeat(job.Train, 100), func(string) { cancel() }
	if _, err := model(t, "./encoder", nil).Train(ctx, job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	_, err := model(t, "./nli", table{"timeout": 60, "retries": 0}).Classify(t.Context(), "", []string{"night"})
	must(t, err)
}

// trainUntilKilled is a run in another process.
func trainUntilKilled(dir string) {
	t := new(testing.T)
	hub = models.NewHub(models.Builtins(), models.Options{Cache: filepath.Join(dir, "cache"), Dir: dir})
	job := trainJob(t, dir, table{"epochs": 10_000})
	job.Progress = func(message string) { fmt.Println(message) }
	_, err := model(t, "./encoder", nil).Train(context.Background(), job)
	panic(err)
}

func TestTheWorkerDiesWithAKilledRun(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), "WORKER_TEST_CHILD="+root), os.Stderr
	progress, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(progress).ReadString('\n')
	must(t, err)
	workers := workersOf(child.Process.Pid)
	same(t, "workers", len(workers), 1)
	must(t, child.Process.Kill())
	_ = child.Wait()
	eventually(t, "the worker is gone", func() bool { return !isWorker(workers[0]) })
}
