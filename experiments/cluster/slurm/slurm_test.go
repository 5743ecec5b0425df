package slurm

import (
	"reflect"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/settings"
)

func decode(t *testing.T, table map[string]any) *settings.Spec {
	spec, err := settings.Decode("slurm", grid.SlurmKeys(), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestFlags(t *testing.T) {
	table := decode(t, map[string]any{
		"partition": "gpu,long", "merge_partition": "short", "time": "1-12", "prepare_time": "30", "memory": "16G",
		"cpus": 4, "gpus": 2, "gpu_type": "a100", "constraint": "a|b",
	})
	const common = "--parsable --job-name=n --nodes=1 --ntasks=1 --export=ALL --open-mode=append "
	for want, job := range map[string]Job{
		"--array=0-7%2 --output=/5%%j/%x-%A_%a.log --dependency=afterok:1:2_3,afterany:4 --kill-on-invalid-dep=yes " +
			"--partition=gpu,long --constraint=a|b --time=1-12 --mem=16G --cpus-per-task=4 --gres=gpu:a100:2": {
			Resources: ForCells(table), Tasks: 8, Parallel: 2, AfterSuccess: []string{"1", "2_3"}, AfterEnd: []string{"4"},
		},
		"--output=/5%%j/%x-%j.log --partition=gpu,long --constraint=a|b --time=30 --mem=16G --cpus-per-task=4 --gres=gpu:a100:2": {Resources: ForPreparing(table), Tasks: 1},
		"--output=/5%%j/%x-%j.log --partition=short --time=1-12 --mem=16G":                                                       {Resources: ForMerging(table), Tasks: 1},
	} {
		job.Name, job.Logs = "n", "/5%j"
		if got := strings.Join(job.flags(), " "); got != common+want {
			t.Errorf("got  %s\nwant %s", got, common+want)
		}
	}
}

func TestLargestArray(t *testing.T) {
	for config, want := range map[string]int{
		"":                                1001,
		"MaxArraySize            = 40000": 40000,
		"MaxArraySize = 0":                1,
		"MaxArraySize = 900\nSchedulerParameters = defer,max_array_tasks=50": 50,
	} {
		if got := largestArray(config); got != want {
			t.Errorf("%q: got %d, want %d", config, got, want)
		}
	}
}

func TestEndedTasksAreNotQueued(t *testing.T) {
	got := parseQueue("7_0|7|a|0|TIMEOUT|TimeLimit\n7_1|7|a|1|SUSPENDED|None\n8|8|b|N/A|PENDING|Dependency\n")
	if want := []Task{{"7_1", "7", "a", 1, false}, {"8", "8", "b", 0, true}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
