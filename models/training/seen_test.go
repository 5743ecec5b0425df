package training_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/results"
)

func TestGoldIsSeenInWhatAModelIsTrainedOn(t *testing.T) {
	s := newFixture(t, datasets+toyModels+system("base", "base", "")+system("tuned", "tuned", "")+system("soup", "soup", ""))
	s.write("dev-deu.csv", "post,normalized claim\na,claim <1> train-deu\nb,claim <1> train-fra\nc,a new claim\n")
	for _, cell := range s.run("--only", "language=deu", "--set", `models.tuned.train.on=["posts"]`).Cells {
		// The dev rows choose the checkpoint, which does not make their gold seen.
		want := map[string]int{"base": 1, "tuned": 2, "soup": 2}[cell.System]
		if got := cell.Slices[results.GoldSeen]["METEOR"].N; got != want {
			t.Errorf("%s has seen the gold of %d items, want %d", cell.System, got, want)
		}
	}
}
