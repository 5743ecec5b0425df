package vector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
)

func gaussian(random *rand.Rand, dim int) []float32 {
	v := make([]float32, dim)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	return v
}

// awkward draws vectors among which are zeros, copies, extreme magnitudes,
// exact ties, and neighbours that float32 arithmetic cannot tell apart.
func awkward(random *rand.Rand, n, dim int) [][]float32 {
	centre := gaussian(random, dim)
	vectors := make([][]float32, n)
	for i := range vectors {
		v := gaussian(random, dim)
		kind := random.IntN(10)
		for d := range v {
			switch kind {
			case 0:
				v[d] = 0
			case 1:
				v[d] = float32(random.IntN(3) - 1)
			case 2:
				v[d] *= 1e37
			case 3:
				v[d] *= 1e-41
			case 4, 5, 6:
				v[d] = centre[d] + v[d]*1e-4
			}
		}
		switch {
		case kind == 7 && i > 0:
			v = vectors[random.IntN(i)]
		case kind == 0 && random.IntN(2) == 0:
			v = nil
		}
		vectors[i] = v
	}
	return vectors
}

func fill(tb testing.TB, vectors [][]float32) *Matrix {
	tb.Helper()
	m := new(Matrix)
	for i, v := range vectors {
		if err := m.Add(strconv.Itoa(i), v); err != nil {
			tb.Fatal(err)
		}
	}
	return m
}

// exhaustive scores every row and sorts.
func exhaustive(m *Matrix, query []float32, limit int) []answers.Hit {
	unit := make([]float32, max(m.dim, len(query)))
	square := normalize(unit, query)
	hits := make([]answers.Hit, len(m.ids))
	for row, id := range m.ids {
		hits[row] = answers.Hit{ID: id, Score: m.cosine(row, unit, square)}
	}
	slices.SortFunc(hits, answers.Compare)
	return hits[:min(limit, len(hits))]
}

func TestSearchEqualsExhaustiveScoring(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		dim := []int{1, 2, 3, 4, 5, 7, 16, 33, 127, 384}[seed%10]
		n, queries := random.IntN(500), 1+random.IntN(150)
		vectors := awkward(random, n+queries, dim)
		m := fill(t, vectors[:n])

		var running sync.WaitGroup
		for _, query := range vectors[n:] {
			limit := 1 + random.IntN([]int{3, 30, 600}[random.IntN(3)])
			running.Go(func() {
				want := exhaustive(m, query, limit)
				for _, useKernel := range []bool{false, hasKernel()} {
					got, err := m.search(t.Context(), query, limit, useKernel)
					if err != nil || !slices.Equal(got, want) {
						t.Errorf("seed %d, kernel %v, limit %d: error %v\n got %v\nwant %v", seed, useKernel, limit, err, got, want)
					}
				}
			})
		}
		running.Wait()
	}
}

func TestShortlistsHoldTheBestAtAnyThreadCount(t *testing.T) {
	if !hasKernel() {
		t.Skip("this processor or build has no kernel")
	}
	const n, dim, limit = 700, 67, 5
	vectors := awkward(rand.New(rand.NewPCG(2, 2)), n+40, dim)
	m := fill(t, vectors[:n])
	for _, threads := range []int{1, 2, 3, 64} {
		var block []*request
		for _, query := range vectors[n:] {
			r := &request{unit: make([]float32, dim), limit: limit}
			normalize(r.unit, query)
			block = append(block, r)
		}
		m.scan(block, threads)
		for i, r := range block {
			square := dot(r.unit, r.unit)
			var listed []string
			for _, c := range r.rows {
				listed = append(listed, m.ids[c.row])
				if off := math.Abs(float64(c.estimate) - m.cosine(int(c.row), r.unit, square)); off > float64(estimateError(dim)) {
					t.Errorf("an estimate is off by %g, beyond the bound %g", off, estimateError(dim))
				}
			}
			for _, hit := range exhaustive(m, vectors[n+i], limit) {
				if !slices.Contains(listed, hit.ID) {
					t.Errorf("%d threads: the shortlist of query %d lacks %v", threads, i, hit)
				}
			}
		}
	}
}

func TestScoresAreCosines(t *testing.T) {
	m := fill(t, [][]float32{nil, {3, 4, 0}, {0, 0, 0}, {-6, -8, 0}, {4, 3, 0}, {0, 0, 1e-45}, {3e38, 0, 0}})
	got, err := m.Search(t.Context(), []float32{30, 40, 0}, 10)
	if err != nil {
		t.Fatal(err)
	}
	ids, scores := strings.Fields("1 4 6 5 2 0 3"), []float64{1, 0.96, 0.6, 0, 0, 0, -1}
	if len(got) != len(ids) || got[0].Score != 1 {
		t.Fatalf("got %v, want %d hits and exactly 1 for a parallel vector", got, len(ids))
	}
	for i, hit := range got {
		if hit.ID != ids[i] || math.Abs(hit.Score-scores[i]) > 1e-7 {
			t.Errorf("hit %d is %v, want %s at %v", i, hit, ids[i], scores[i])
		}
	}
}

func TestEmptyVectorsMayFillWholeChunksBeforeTheFirstRealOne(t *testing.T) {
	m := fill(t, append(make([][]float32, 2*chunkRows+1), []float32{1, 0}))
	got, err := m.Search(t.Context(), []float32{2, 0}, 2)
	want := []answers.Hit{{ID: strconv.Itoa(2*chunkRows + 1), Score: 1}, {ID: "99"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadVectorsAreRefused(t *testing.T) {
	m := fill(t, [][]float32{{1, 2}})
	for _, c := range []struct {
		vector []float32
		want   string
	}{
		{[]float32{1, 2, 3}, "3 dimensions where the others have 2"},
		{[]float32{1, float32(math.NaN())}, "not a finite number"},
		{[]float32{float32(math.Inf(-1)), 1}, "not a finite number"},
	} {
		_, searchErr := m.Search(t.Context(), c.vector, 1)
		for _, err := range []error{m.Add("x", c.vector), searchErr} {
			if !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("%v: got error %v, want %q", c.vector, err, c.want)
			}
		}
	}
}

func TestACancelledSearchDoesNotQueue(t *testing.T) {
	m := fill(t, [][]float32{{1, 2}})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.waiting.join(ctx, m, []float32{1, 0}, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func BenchmarkScan(b *testing.B) {
	if !hasKernel() {
		b.Skip("this processor or build has no kernel")
	}
	const n, dim = 100_000, 384
	random := rand.New(rand.NewPCG(3, 3))
	m := new(Matrix)
	for i := range n {
		if err := m.Add(strconv.Itoa(i), gaussian(random, dim)); err != nil {
			b.Fatal(err)
		}
	}
	for _, queries := range []int{1, blockQueries} {
		block := make([]*request, queries)
		for i := range block {
			block[i] = &request{unit: m.row(i), limit: 10}
		}
		b.Run(fmt.Sprint(queries, " queries, one thread"), func(b *testing.B) {
			for b.Loop() {
				m.scan(block, 1)
			}
			b.ReportMetric(2*n*dim*float64(queries*b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
