package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// script is that of every job. The command comes in its arguments.
const script = "#!/bin/sh\nexec \"$@\"\n"

// A Job is one job array, or a plain job if it has one task.
type Job struct {
	Name      string
	Command   []string
	Resources Resources
	Tasks     int
	Parallel  int    // the most tasks that run at once; zero for any number
	Logs      string // the folder of the tasks' output, as an absolute path

	// The job waits for those with these ids to succeed, and to end.
	AfterSuccess, AfterEnd []string
}

// Submit queues a job, with this process's environment and working folder, and returns its id.
func Submit(ctx context.Context, job Job) (string, error) {
	if strings.Contains(job.Logs, `\`) {
		return "", fault.Inputf(`%s has a \ in its path, and Slurm can't write logs there: choose another folder with --out`, job.Logs)
	}
	// sbatch takes arguments only for a script in a file, of which it keeps a copy.
	file, err := os.CreateTemp("", "claimgrid-*.sh")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	if _, err := file.WriteString(script); errors.Join(err, file.Close()) != nil {
		return "", fmt.Errorf("cannot write the job script %s", file.Name())
	}
	out, err := run(ctx, "sbatch", slices.Concat(job.flags(), []string{file.Name()}, job.Command)...)
	if err != nil {
		return "", err
	}
	// A site's wrapper may print more, and a federation adds ";CLUSTER".
	match := regexp.MustCompile(`(?m)^(\d+)(;.*)?$`).FindStringSubmatch(out)
	if match == nil {
		return "", fmt.Errorf("sbatch gave no job id, but %q", out)
	}
	return match[1], nil
}

func (j Job) flags() []string {
	flags := []string{"--parsable", "--job-name=" + j.Name, "--nodes=1", "--ntasks=1", "--export=ALL", "--open-mode=append"}
	log := "%x-%j.log"
	if j.Tasks > 1 {
		array := fmt.Sprint("--array=0-", j.Tasks-1)
		if j.Parallel > 0 {
			array += fmt.Sprint("%", j.Parallel)
		}
		flags, log = append(flags, array), "%x-%A_%a.log"
	}
	flags = append(flags, "--output="+strings.ReplaceAll(j.Logs, "%", "%%")+"/"+log)
	var conditions []string
	if len(j.AfterSuccess) > 0 {
		conditions = append(conditions, "afterok:"+strings.Join(j.AfterSuccess, ":"))
	}
	if len(j.AfterEnd) > 0 {
		conditions = append(conditions, "afterany:"+strings.Join(j.AfterEnd, ":"))
	}
	if conditions != nil {
		flags = append(flags, "--dependency="+strings.Join(conditions, ","), "--kill-on-invalid-dep=yes")
	}
	return append(flags, j.Resources.flags()...)
}

// OwnIndex returns the place of this process among the tasks of its Job.
func OwnIndex(tasks int) (int, error) {
	if tasks == 1 {
		return 0, nil
	}
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || index < 0 || index >= tasks {
		return 0, fault.Inputf("SLURM_ARRAY_TASK_ID must be a number from 0 to %d: this command is for Slurm to start", tasks-1)
	}
	return index, nil
}

// LargestArray returns the most tasks that the cluster allows in a Job.
func LargestArray(ctx context.Context) (int, error) {
	config, err := run(ctx, "scontrol", "show", "config")
	return largestArray(config), err
}

func largestArray(config string) int {
	largest := 1001 // Slurm's default
	for i, pattern := range []string{`(?m)^MaxArraySize\s*=\s*(\d+)`, `(?i)\bmax_array_tasks=(\d+)`} {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(config); match != nil {
			if limit, _ := strconv.Atoi(match[1]); i == 0 || limit < largest {
				largest = limit
			}
		}
	}
	return max(1, largest)
}

// A Task is one that is waiting or running.
type Task struct {
	ID      string
	JobID   string
	JobName string
	Index   int
	Blocked bool // it is waiting for another job
}

// Queued returns the tasks that have not ended, of the jobs with the given names.
func Queued(ctx context.Context, names []string) ([]Task, error) {
	var tasks []Task
	for chunk := range slices.Chunk(names, 1000) {
		out, err := run(ctx, "squeue", "--noheader", "--all", "--array", "--states=all",
			"--format=%i|%F|%j|%K|%T|%r", "--name="+strings.Join(chunk, ","))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, parseQueue(out)...)
	}
	return tasks, nil
}

func parseQueue(out string) (tasks []Task) {
	ended := []string{
		"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT",
	}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 6)
		if len(fields) == 6 && !slices.Contains(ended, fields[4]) {
			index, _ := strconv.Atoi(fields[3]) // a plain job has "N/A"
			blocked := fields[4] == "PENDING" && strings.HasPrefix(fields[5], "Dependency")
			tasks = append(tasks, Task{fields[0], fields[1], fields[2], index, blocked})
		}
	}
	return tasks
}

// Cancel ends the jobs with the given ids.
func Cancel(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := run(ctx, "scancel", append([]string{"--quiet"}, ids...)...)
	return err
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	// These variables would hide tasks, or make a command wait.
	unwanted := []string{"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SBATCH_ERROR="}
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(unwanted, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fault.Inputf("Slurm's %s is not on the PATH: run this on a login node, or use --shard under another scheduler", program)
	} else if err != nil {
		return "", fmt.Errorf("%s failed: %s", program, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return string(out), nil
}
