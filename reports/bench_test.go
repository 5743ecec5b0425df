package reports

import (
	"io"
	"testing"

	"github.com/claimgrid/claimgrid/reports/internal/invented"
)

func BenchmarkWrite(b *testing.B) {
	hundred := make([]int, 100)
	for i := range hundred {
		hundred[i] = i
	}
	for name, r := range map[string]invented.Run{
		"retrieval":    {Datasets: 2, Items: 460, Metrics: []string{"R@5", "MAP"}, Systems: invented.Lexical(), Padding: 1000},
		"languages":    {Datasets: 13, Items: 460, Metrics: []string{"METEOR"}, Systems: invented.Prompted()[1:5], Padding: 2000},
		"large":        {Datasets: 1, Items: 10000, Metrics: []string{"METEOR"}, Systems: invented.Grid("s", "model", hundred...)},
		"long records": {Datasets: 1, Items: 1171, Metrics: []string{"METEOR"}, Systems: invented.Prompted()[:1], Padding: 20000},
	} {
		b.Run(name, func(b *testing.B) {
			dir, summary := r.Store(b)
			for b.Loop() {
				write(b, dir, summary)
			}
		})
	}
}

func BenchmarkPrint(b *testing.B) {
	_, summary := invented.Run{Datasets: 2, Items: 2, Metrics: []string{"R@5", "MAP"}, Systems: invented.Lexical()}.Store(b)
	for b.Loop() {
		if err := (Options{}).Print(io.Discard, summary); err != nil {
			b.Fatal(err)
		}
	}
}
