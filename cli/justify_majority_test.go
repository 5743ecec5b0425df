package cli_test

import (
	"slices"
	"testing"
)

// newVerdictOnlyProject has first a system that gives only verdicts, and then one that gives only texts.
func newVerdictOnlyProject(t *testing.T, metrics string) *project {
	p := &project{T: t, dir: t.TempDir()}
	const header = "id,claim,evidence,target,label\n"
	p.write("train.csv", header+"t1,Tolls rose,They fell.,Tolls fell,false\nt2,Fares rose,They fell.,Fares fell,false\n")
	p.write("dev.csv", header+"d1,Fees rose,Fees fell in May.,The fees are lower,false\nd2,Rents fell,Rents fell in May.,Rents are lower,true\n")
	p.write("test.csv", "id,claim,evidence\ne1,Taxes rose,Taxes fell in May.\n")
	p.write("grid.toml", `task = "justify"
baselines = false
system = [{ method = "majority" }, { method = "human" }]
dataset = [{ name = "news", format = "table", language = "eng", train = "train.csv", dev = "dev.csv", test = "test.csv" }]
`+metrics)
	return p
}

func TestMetricsKeepTheConfigsOrderWhateverTheFirstSystemLacks(t *testing.T) {
	t.Parallel()
	p := newVerdictOnlyProject(t, `metrics = ["rouge-l", "accuracy"]`)
	for _, shard := range []string{"1", "2"} {
		p.claimgrid(0, p.runArgs("shard"+shard, "--shard", shard+"/2")...)
	}
	p.claimgrid(0, "merge", p.path("shard1"), p.path("shard2"), "--out", p.path("out"), "--cache", p.path("cache"))
	merged := p.summary().Metrics
	p.claimgrid(0, p.runArgs("out")...)
	if want := []string{"ROUGE-L", "accuracy"}; !slices.Equal(merged, want) || !slices.Equal(p.summary().Metrics, want) {
		t.Errorf("the merged run has %q and the whole one %q, want %q", merged, p.summary().Metrics, want)
	}
	stdout, stderr := p.claimgrid(0, "select", p.path("out"))
	contains(t, stdout+stderr, "left out, for lack of a score of ROUGE-L", "majority")
}

func TestASystemThatGivesOnlyVerdictsIsSubmitted(t *testing.T) {
	t.Parallel()
	p := newVerdictOnlyProject(t, `metrics = ["accuracy", "ROUGE-L"]`)
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, "submit", p.path("out"), "--use", "majority", "--out", p.path("sent"), "--cache", p.path("cache"))
	contains(t, p.read("sent/submission/news.jsonl"), `"predicted_label":"false"`)
}

func TestASystemThatNoMetricScoresIsWarnedOf(t *testing.T) {
	t.Parallel()
	p := newVerdictOnlyProject(t, "")
	_, stderr := p.claimgrid(0, p.runArgs("out")...)
	contains(t, stderr, `no metric scores what system "majority" answers`)
}
