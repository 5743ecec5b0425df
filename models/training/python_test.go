//go:build python

package training_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

// torch runs testdata/soups.py among the packages that are locked for the worker.
func torch(t *testing.T, args ...string) {
	t.Helper()
	run := []string{"run", "--quiet", "--no-project", "--python", ">=3.11,<3.15", "--with-requirements", "../internal/worker/requirements.txt", "testdata/soups.py"}
	if output, err := exec.CommandContext(t.Context(), "uv", append(run, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("soups.py %s: %v\n%s", args[0], err, output)
	}
}

const encoderSoup = `
task = "classify"
[[dataset]]
name   = "d"
format = "ct23-checkworthy"
train  = "rows.tsv"
dev    = "rows.tsv"
[models.base]
provider = "local"
model    = "./base"
[models.tuned]
from  = "base"
train = { epochs = 10, batch_size = 2, learning_rate = 0.01, head_seed = 1 }
[models.soup]
soup = { of = "tuned", seeds = [1, 2, 3], weights = "inverse-loss" }
[[system]]
method = "encoder"
model  = "soup"
`

func TestSoupsLoadInTransformersAndEqualPyTorchsMean(t *testing.T) {
	s := newFixture(t, encoderSoup)
	s.write("rows.tsv", "Sentence_id\tText\tclass_label\n1\ttolls rose\tYes\n2\tgood evening\tNo\n3\ttolls\tYes\n4\tevening\tNo\n5\trose\tYes\n6\tgood\tNo\n")
	torch(t, "make", s.dir)

	summary := s.run()
	if accuracy := summary.Cells[0].Metrics["accuracy"].Value; accuracy != 1 {
		t.Errorf("the soup has an accuracy of %v on what its members learnt", accuracy)
	}
	stored := func(key string) string { return s.path("cache", "stages", key, "model") }
	soup := summary.Derived[3]
	members := []string{stored(soup.Members[0]), stored(soup.Members[1]), stored(soup.Members[2])}
	cases := []map[string]any{{"folder": stored(soup.Key), "members": members, "shares": soup.Outcome.Shares}}
	for _, dtype := range []string{"float32", "float16", "bfloat16"} {
		members := []string{s.path(dtype + "-0"), s.path(dtype + "-1"), s.path(dtype + "-2")}
		s.do(0, append([]string{"train", "soup", "--weights", "5,3,2", "--out", s.path(dtype)}, members...)...)
		cases = append(cases, map[string]any{"folder": s.path(dtype), "members": members, "shares": []float64{0.5, 0.3, 0.2}})
	}
	list, _ := json.Marshal(cases)
	s.write("cases.json", string(list))
	torch(t, "check", s.path("cases.json"))

	t.Setenv("PATH", t.TempDir()) // without uv no worker can start
	if output := s.do(0, s.on("run")...); strings.Contains(output, "training ") {
		t.Errorf("a second run trains:\n%s", output)
	}
}
