//go:build slurm

package experiments_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// A diarist is a model that notes which phase's task trains or calls it, in the folder that $DIARY names.
type diarist struct{}

func (diarist) note(deed string) error {
	file, err := os.CreateTemp(os.Getenv("DIARY"), deed+" in "+strings.Split(os.Getenv("SLURM_JOB_NAME"), "-")[1]+".")
	if err != nil {
		return err
	}
	return file.Close()
}

func (d diarist) Call(context.Context, endpoint.Request) (endpoint.Response, error) {
	return endpoint.Response{Answers: []endpoint.Answer{{Text: "a claim"}}}, d.note("call")
}

// Train fails once, for whichever model comes first.
func (d diarist) Train(context.Context, models.TrainJob) (models.TrainReport, error) {
	if os.Mkdir(filepath.Join(os.Getenv("DIARY"), "failure"), 0o777) == nil {
		return models.TrainReport{}, errors.New("out of memory")
	}
	return models.TrainReport{Steps: 1}, d.note("training")
}

func withDiarist() *components.Registry {
	registry := components.Builtins()
	registry.Providers = append(registry.Providers, models.Provider{
		Name: "diarist", TrainKeys: []settings.Key{{Name: "seed", Kind: settings.Int, Default: 1}},
		Open: func(*settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Chat:    func(request endpoint.ChatRequest) (any, error) { return request, nil },
				Connect: func(string) (endpoint.Caller, error) { return diarist{}, nil },
			}, nil
		},
	})
	return registry
}

// TestAsTask is what Slurm starts.
func TestAsTask(t *testing.T) {
	if flag.NArg() == 0 {
		t.Skip("this is a part of TestSlurmTrainsOnceBeforeTheCells")
	}
	if _, _, err := cluster.RunTask(t.Context(), withDiarist(), flag.Arg(0), nil, experiments.RunOptions{}); err != nil {
		t.Fatal(err)
	}
}

func TestSlurmTrainsOnceBeforeTheCells(t *testing.T) {
	if os.Getenv("CLAIMGRID_TEST_SLURM") == "" { // so that no real cluster gets these jobs
		t.Skip("run this under .ci/with-slurm")
	}
	t.Setenv("DIARY", t.TempDir())
	l := newLab(t, `
task   = "normalize"
splits = ["dev", "test"]
slurm.memory = "200M"
[[dataset]]
name   = "posts"
format = "ct25-claimnorm"
train  = "train.csv"
dev    = "dev.csv"
test   = "test.csv"
[models.base]
provider = "diarist"
model    = "blank"
[models.tuned]
from  = "base"
train = {}
[[system]]
method = "direct"
reply  = "text"
model  = "tuned"
grid."models.tuned.train.seed" = [1, 2]
`, nil)
	for _, split := range []string{"train", "dev", "test"} {
		l.write(split+".csv", fmt.Sprintf("post,normalized claim\na %s post,a %[1]s claim\n", split))
	}
	l.registry = withDiarist()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}

	for _, want := range []string{"train: 2 tasks submitted", "train: 1 task submitted", "nothing was submitted"} {
		e, err := l.load(experiments.Options{})
		if err != nil {
			t.Fatal(err)
		}
		said := ""
		options := experiments.RunOptions{Out: l.out(), Cache: filepath.Join(l.dir, "cache"), Notify: func(message string) { said += message + "\n" }}
		summary, err := cluster.Submit(t.Context(), e, options, []string{program, "-test.run=TestAsTask"})
		if err != nil || !strings.Contains(said, want) {
			t.Fatalf("want %q, got %v: %s", want, err, said)
		}
		if summary != nil && (len(summary.Derived) != 2 || len(summary.Derived[1].Cells) != 2 || summary.Derived[1].Outcome == nil) {
			t.Errorf("the merged run has the models %+v", summary.Derived)
		}
		drain(t, l.out())
	}

	entries, _ := os.ReadDir(os.Getenv("DIARY"))
	var deeds []string
	for _, entry := range entries {
		deed, _, _ := strings.Cut(entry.Name(), ".")
		deeds = append(deeds, deed)
	}
	if want := append(slices.Repeat([]string{"call in cells"}, 4), "failure", "training in train", "training in train"); !slices.Equal(deeds, want) {
		t.Errorf("got %q", deeds)
	}
}

// drain waits for the jobs of a results folder.
func drain(t *testing.T, out string) {
	files, _ := os.ReadDir(filepath.Join(out, "slurm", "jobs"))
	names := "--name=none"
	for _, file := range files {
		names += "," + strings.TrimSuffix(file.Name(), ".json")
	}
	deadline := time.Now().Add(2 * time.Minute)
	for range time.Tick(200 * time.Millisecond) { // Slurm announces nothing
		queue, err := exec.Command("squeue", "--noheader", names).CombinedOutput()
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("%v: %s", err, queue)
		}
		if len(queue) == 0 {
			return
		}
	}
}
