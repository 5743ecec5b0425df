package tfidf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/claimgrid/claimgrid/internal/portable/portabletest"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"I paid $1,200 — TWICE!": "i|paid|1|200|twice",
		"Ｃａｆe\u0301 café":        "café|café",
		"पुल बंद है":             "पुल|बंद|है",
		"桥在2020年关闭ok":            "桥|在|2020|年|关|闭|ok",
		"ปิดแล้ว":                "ปิ|ด|แ|ล้|ว",
		" ?! ¯ ❤\ufe0f":          "",
	} {
		if got := strings.Join(appendWords(nil, text), "|"); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

func TestVectorFollowsTheFormula(t *testing.T) {
	v, _ := Learn([]string{"red red bus", "blue bus"}, 1)
	red, bus := 2*(1+math.Log(3./2)), 1.0
	got := v.Vector("red bus, red tram")
	if length := math.Hypot(red, bus); len(got) != 2 || math.Abs(got[0].Value-bus/length) > 1e-12 || math.Abs(got[1].Value-red/length) > 1e-12 {
		t.Errorf("vector %v", got)
	}
	if got := v.Vector("tram"); len(got) != 0 {
		t.Errorf("an unknown word gives %v", got)
	}
	if v, _ := Learn([]string{"red red bus", "bus", ""}, 3); v.Size() != 5 {
		t.Errorf("%d terms, want two words, two pairs and a triple", v.Size())
	}
}

// plainCounts counts a text's n-grams by their spelling.
func plainCounts(text string, longest int) map[string]float64 {
	counts, words := map[string]float64{}, strings.Fields(text)
	for n := 1; n <= longest; n++ {
		for i := range len(words) - n + 1 {
			counts[strings.Join(words[i:i+n], " ")]++
		}
	}
	return counts
}

func TestNumberedTermsWeighWhatSpelledOnesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 120)
	for i := range texts {
		for range random.IntN(12) {
			texts[i] += fmt.Sprintf("w%d ", random.IntN(3+i/10))
		}
	}
	train := texts[:80] // the others have unknown words too
	for longest := 1; longest <= 5; longest++ {
		frequencies := map[string]float64{}
		for _, text := range train {
			for term := range plainCounts(text, longest) {
				frequencies[term]++
			}
		}
		v, rows := Learn(train, longest)
		again := logistic.NewMatrix(len(train), len(frequencies), func(i int) []logistic.Feature { return v.Vector(train[i]) })
		if rows.Digest() != again.Digest() {
			t.Errorf("ngrams = %d: the training rows are not their texts' vectors", longest)
		}
		for _, text := range texts {
			var got, want []float64
			for term, count := range plainCounts(text, longest) {
				if df := frequencies[term]; df > 0 {
					want = append(want, count*(1+math.Log(float64(1+len(train))/(1+df))))
				}
			}
			floats.Scale(1/floats.Norm(want, 2), want)
			for _, f := range v.Vector(text) {
				got = append(got, f.Value)
			}
			slices.Sort(got)
			slices.Sort(want)
			if !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("ngrams = %d, %q: %v, want %v", longest, text, got, want)
			}
		}
	}
}

func TestNoFusedMultiplyAdd(t *testing.T) { portabletest.Check(t) }
