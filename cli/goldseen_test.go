package cli_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

func TestGoldIsSeenInWhateverASystemLearnsFrom(t *testing.T) {
	p := newBareProject(t, `task = "normalize"
dataset = [
  { name = "own", format = "ct25-claimnorm", language = "eng", train = "train.csv", dev = "dev.csv" },
  { name = "other", format = "ct25-claimnorm", language = "eng", train = "other.csv", evaluate = false },
]
system = [
  { method = "copy" },
  { name = "own", method = "fixed-icl", model = "m" },
  { name = "borrowed", method = "fixed-icl", model = "m", examples_from = ["other"] },
  { name = "voted", method = "vote", of = ["copy", "borrowed"] },
]
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
`, scripted.Always(scripted.Reply{Text: `{"normalized_claim": "The dam is dry"}`}))
	const header = "post,normalized claim\n"
	p.write("train.csv", header+"old bridge post,The bridge is shut\n")
	p.write("other.csv", header+"old dam post,The dam is dry\n")
	p.write("dev.csv", header+"bridge post,The bridge is shut\ndam post,The dam is dry\nferry post,The ferry is free\n")
	const seen, unseen = results.GoldSeen, results.GoldUnseen
	_, items := p.cellsByLabel()
	for label, want := range map[string][3]string{
		"copy": {seen, unseen, unseen}, "own": {seen, unseen, unseen}, "borrowed": {seen, seen, unseen}, "voted": {seen, seen, unseen},
	} {
		if got := [3]string{items[label][0].Slice, items[label][1].Slice, items[label][2].Slice}; got != want {
			t.Errorf("%s: %v, want %v", label, got, want)
		}
	}
}
