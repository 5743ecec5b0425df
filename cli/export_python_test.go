//go:build python

package cli_test

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

func TestPandasReadsAnExport(t *testing.T) {
	p := newBareProject(t, `task = "normalize"
metrics = ["METEOR", "chrF"]
dataset = [{ name = "d", format = "table", train = "train.csv", dev = "dev.jsonl", fields = ["speaker"], slices = ["topic"] }]
system = [
  { name = "mine", method = "predictions", path = "mine.csv" },
  { method = "nearest", grid = { "retrievers.words.k1" = [1, 1.5], "retrievers.words.depth" = [3] }, retriever = "words" },
]
retrievers.words = { method = "bm25" }
`, nil)
	p.write("train.csv", "post,reference,speaker,topic\nthe dam broke today,the dam broke,A,x\ntolls rose again,tolls rose,B,y\n")
	p.write("dev.jsonl", `{"id": "007", "post": "=1+1 the dam\nbroke", "reference": "a dam broke", "speaker": "NA", "topic": "water"}
{"id": "1e3", "post": "tolls \"rose\", ठीक", "reference": "tolls rose fast", "speaker": "@b", "topic": "roads"}
{"id": "x", "post": "nothing", "reference": "no claim at all", "speaker": "C", "topic": "roads"}
`)
	p.write("mine.csv", "id,prediction\n007,the dam broke\n1e3,-tolls rose\n")
	p.claimgrid(3, p.runArgs("out")...)
	for _, name := range []string{"items.parquet", "items.csv"} {
		p.claimgrid(0, "export", p.path("out"), "--out", p.path(name))
	}
	python := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("CLAIMGRID_PYTHON"), "python3"), "testdata/read_export.py", p.dir)
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
