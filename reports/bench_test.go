package reports

import (
	"io"
	"testing"
)

func BenchmarkWrite(b *testing.B) {
	hundred := make([]int, 100)
	for i := range hundred {
		hundred[i] = i
	}
	for name, r := range map[string]run{
		"retrieval":    {datasets: 2, items: 460, metrics: []string{"R@5", "MAP"}, systems: lexical(), padding: 1000},
		"languages":    {datasets: 13, items: 460, metrics: []string{"METEOR"}, systems: prompted()[1:5], padding: 2000},
		"large":        {datasets: 1, items: 10000, metrics: []string{"METEOR"}, systems: grid("s", "model", hundred...)},
		"long records": {datasets: 1, items: 1171, metrics: []string{"METEOR"}, systems: prompted()[:1], padding: 20000},
	} {
		b.Run(name, func(b *testing.B) {
			dir, summary := r.store(b)
			for b.Loop() {
				write(b, dir, summary)
			}
		})
	}
}

func BenchmarkPrint(b *testing.B) {
	_, summary := run{datasets: 2, items: 2, metrics: []string{"R@5", "MAP"}, systems: lexical()}.store(b)
	for b.Loop() {
		if err := Print(io.Discard, summary); err != nil {
			b.Fatal(err)
		}
	}
}
