package metrics_test

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
)

// manyLabels returns macro-F1 over so many labels, and two systems' answers to two items of each.
func manyLabels(t *testing.T, n int) (m metrics.Metric, first, second []metrics.Case) {
	var opts metrics.Options
	for i := range n {
		opts.Labels = append(opts.Labels, strconv.Itoa(i))
	}
	random := rand.New(rand.NewPCG(7, 7))
	answer := func(gold int) metrics.Case {
		return labelled(opts.Labels[gold], opts.Labels[(gold+random.IntN(2)*random.IntN(n))%n])
	}
	for i := range 2*n + 1 {
		first, second = append(first, answer(i%n)), append(second, answer(i%n))
	}
	return mustParse(t, opts, "macro-F1")[0], first, second
}

func TestMemoryIsLinearInLabels(t *testing.T) {
	allocated := func(labels int) uint64 {
		m, first, second := manyLabels(t, labels)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fill([]metrics.Metric{m}, first).Summarize(1, 100)
		a, b := sampleOf(m, first), sampleOf(m, second)
		mustCompare(t, metrics.Test{Resamples: 100}, a, b)
		if _, err := metrics.Choose([]metrics.Sample{a, b}, 1, 20); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(300), allocated(3000); many > 20*few {
		t.Errorf("ten times the labels and items take %d bytes for %d", many, few)
	}
}

// A pool that is known only by its Count and Value takes none of the shortcuts.
func TestShortcutsOfMacroF1ChangeNothing(t *testing.T) {
	m, first, second := manyLabels(t, 20)
	plain := metrics.Metric{Name: m.Name, Kind: m.Kind, Pool: &metrics.Pool{Width: m.Pool.Width, Count: m.Pool.Count, Value: m.Pool.Value}}
	got := mustCompare(t, metrics.Test{}, sampleOf(m, first), sampleOf(m, second))
	want := mustCompare(t, metrics.Test{}, sampleOf(plain, first), sampleOf(plain, second))
	if got.P != want.P || got.Wins != want.Wins || got.Losses != want.Losses || !near(got.CI95[0], want.CI95[0], 1e-12) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWideAndNarrowPoolsDrawTheSameResamples(t *testing.T) {
	cases := randomCases(rand.New(rand.NewPCG(8, 8)), 101, 0)
	narrow := mustParse(t, threeLabels, "macro-F1")[0]
	wide := metrics.Metric{Name: "wide", Pool: &metrics.Pool{Width: 1000, Count: narrow.Pool.Count, Value: narrow.Pool.Value}}
	estimates := fill([]metrics.Metric{narrow, wide}, cases).Summarize(1, 200).Estimates
	if estimates["wide"].CI95 != estimates["macro-F1"].CI95 {
		t.Errorf("got %+v", estimates)
	}
}
