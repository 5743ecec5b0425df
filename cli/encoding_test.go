package cli_test

import (
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func inWindows1250(t *testing.T, text string) string {
	t.Helper()
	encoded, err := charmap.Windows1250.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestAnEncodingIsNamedAndNeverGuessed(t *testing.T) {
	const claims = "prediction\nŁódź zamknęła most\nŻubry wróciły do puszczy\n"
	p := &project{T: t, dir: t.TempDir()}
	p.write("gold.csv", inWindows1250(t, "post,normalized claim\nmost,Łódź zamknęła most\nlas,Żubry wróciły do puszczy\n"))
	p.write("same.csv", inWindows1250(t, claims))
	p.write("marked.csv", "\ufeff"+claims)
	p.write("unmarked.csv", claims)
	score := func(status int, predictions string, more ...string) (stdout, stderr string) {
		args := []string{"score", "--format", "ct25-claimnorm", "--metrics", "chrF", "--gold", p.path("gold.csv"), "--pred", p.path(predictions)}
		return p.claimgrid(status, append(args, more...)...)
	}

	_, refusal := score(2, "same.csv")
	contains(t, refusal, "gold.csv: line 2: the text is not UTF-8", `the key "encoding"`, "--encoding")
	for _, predictions := range []string{"same.csv", "marked.csv"} {
		table, _ := score(0, predictions, "--encoding", "windows-1250")
		contains(t, table, " 1.0000 ")
	}
	_, refusal = score(2, "unmarked.csv", "--encoding", "windows-1250")
	contains(t, refusal, "unmarked.csv is valid UTF-8")
	contains(t, refusal, "--set encoding=NAME the gold's")
	table, _ := score(0, "unmarked.csv", "--encoding", "utf-8", "--set", "encoding=windows-1250")
	contains(t, table, " 1.0000 ")
	_, refusal = score(2, "same.csv", "--encoding", "polish")
	contains(t, refusal, `unknown encoding "polish"`)

	p.claimgrid(2, "data", "stats", "--format", "ct25-claimnorm", p.path("gold.csv"))
	p.claimgrid(0, "data", "stats", "--format", "ct25-claimnorm", p.path("gold.csv"), "--encoding", "windows-1250")

	p.write("gold.csv", "post,normalized claim\nmost,Łódź zamknęła most\nlas,Żubry wróciły do puszczy\n")
	table, _ = score(0, "same.csv", "--encoding", "windows-1250", "--set", "encoding=utf-8")
	contains(t, table, " 1.0000 ")
	p.write("wide.csv", "a\x00\n\x00b\x00")
	_, refusal = score(2, "wide.csv")
	contains(t, refusal, "a NUL byte", "such as utf-16le")
}

func TestTheKeyEncodingCoversEveryFileOfADataset(t *testing.T) {
	const config = `
task = "retrieve"
metrics = ["MRR"]
baselines = false

[[dataset]]
name      = "pol"
format    = "collection"
language  = "pol"
dev       = "queries.tsv"
dev_qrels = "qrels.txt"
corpus    = "corpus.tsv"
encoding  = "windows-1250"

[[system]]
method = "bm25-lucene"
`
	p := &project{T: t, dir: t.TempDir()}
	p.write("grid.toml", config)
	p.write("queries.tsv", inWindows1250(t, "id\ttext\nż1\tŁódź\n"))
	p.write("qrels.txt", inWindows1250(t, "ż1 0 ą1 1\n"))
	p.write("corpus.tsv", inWindows1250(t, "id\ttext\ną1\tŁódź zamknęła most\nę2\tŻubry wróciły\n"))
	table, _ := p.claimgrid(0, p.runArgs("out")...)
	contains(t, table, " 1.0000 ")
	contains(t, p.read("out/cells/"+p.summary().Cells[0].ID+"/items.jsonl"), `"input":"Łódź"`, `"id":"ą1"`)

	// A config has no such key, so its message offers none.
	p.write("grid.toml", inWindows1250(t, "# Łódź"+config))
	_, refusal := p.claimgrid(2, p.runArgs("out")...)
	contains(t, refusal, "line 1: the text is not UTF-8: save the file as UTF-8\n")
}
