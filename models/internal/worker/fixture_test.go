//go:build python && linux

// These tests run the real worker, so they need uv. They find its process in /proc.
package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/internal/local"
	"github.com/claimgrid/claimgrid/models/internal/worker"
	"github.com/claimgrid/claimgrid/settings"
)

type table = map[string]any

// The tests share one run, as a worker takes seconds to start.
var (
	hub    *models.Hub
	python string // of the locked environment
	root   string // holds the models that testdata/tiny.py built

	// expected is what the libraries themselves answer.
	expected struct {
		Texts                []string
		Vectors              [][]float64
		Classes, PairClasses []map[string]float64
		Scores               []float64
		Entities             [][]models.Entity
		ReplyLoss            float64
		Choices              map[string][]float64
		OneByOne             struct {
			Texts   []string
			Scores  map[string][]float64 // by the name of the model
			Vectors [][]float64
		}
		Replies map[string][]struct {
			Text   string
			Ended  bool
			Tokens [2]int
		}
	}
)

func TestMain(m *testing.M) {
	if os.Getenv("WORKER_TEST_CHILD") != "" {
		trainUntilKilled(os.Getenv("WORKER_TEST_CHILD"))
	}
	err := setUp()
	if err == nil {
		m.Run()
		err = hub.Close()
	}
	_ = os.RemoveAll(root)
	if left := workersOf(os.Getpid()); err != nil || len(left) > 0 {
		fmt.Printf("error: %v; workers left behind: %v\n", err, left)
		os.Exit(1)
	}
}

func setUp() error {
	installed, err := worker.Install(context.Background(), func(message string) { fmt.Println(message) })
	if err != nil {
		return err
	}
	root, err = os.MkdirTemp("", "claimgrid-worker-test-")
	if err != nil {
		return err
	}
	python = installed.Python
	if output, err := exec.Command(python, "testdata/tiny.py", root).CombinedOutput(); err != nil {
		return fmt.Errorf("tiny.py: %w\n%s", err, output)
	}
	hub = models.NewHub(models.Builtins(), models.Options{Cache: filepath.Join(root, "cache"), Dir: root})
	data, err := os.ReadFile(filepath.Join(root, "expected.json"))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, &expected)
}

func model(t testing.TB, name string, keys table) *models.Model {
	all := table{"model": name}
	maps.Copy(all, keys)
	spec, err := settings.Decode("local", models.Provider{Keys: local.Keys()}.AllKeys(), all, nil)
	must(t, err)
	m, err := hub.Model(spec)
	must(t, err)
	return m
}

// workersOf returns the live workers that a process has started.
func workersOf(parent int) (pids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		status, _ := os.ReadFile(filepath.Join(folder, "status"))
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) && isWorker(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func isWorker(pid int) bool {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.HasSuffix(string(command), "\x00claimgrid_worker\x00")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-5) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantStatus(t *testing.T, err error, status models.Status, mention string) {
	t.Helper()
	if models.StatusOf(err) != status || !strings.Contains(fmt.Sprint(err), mention) {
		t.Errorf("got %s (%v), want %s that mentions %q", models.StatusOf(err), err, status, mention)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came to hold that %s", what)
		}
	}
}

func turns(contents ...string) (messages []models.Message) {
	for i, content := range contents {
		messages = append(messages, models.Message{Role: []string{"user", "assistant"}[i%2], Content: content})
	}
	return messages
}
