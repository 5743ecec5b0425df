package metrics

import (
	"fmt"

	"github.com/claimgrid/claimgrid/metrics/internal/porter"
	"github.com/claimgrid/claimgrid/metrics/internal/wordnet"
	"github.com/claimgrid/claimgrid/metrics/internal/words"
)

// meteor is the metric of Banerjee and Lavie (2005) as NLTK computes it:
//
//	P·R / (0.9·P + 0.1·R) × (1 − 0.5·(chunks/matches)³)
//
// P and R are the matched shares of the prediction's and the reference's
// tokens, and a chunk is a run of matches that are neighbours in both.
func meteor() Definition {
	tokenizers := []struct {
		Variant
		signature string
		split     func(string) []string
		blindSpot *blindSpot
	}{
		{Variant{Name: "nltk3.10", Help: "the tokens of NLTK 3.10"}, "nltk-3.10.3", words.NLTK310, unspacedTexts},
		{Variant{Name: "whitespace", Help: "tokens split at white space"}, "whitespace", words.Whitespace, unspacedTexts},
		{Variant{Name: "unicode", Help: "words of any script, and letter clusters in Thai; no punctuation"}, "unicode", words.Unicode, nil},
	}
	d := Definition{Name: "METEOR", Kind: Text, Help: "word overlap by form, stem and synonym, equal to NLTK 3.9.1's"}
	for _, t := range tokenizers {
		d.Variants = append(d.Variants, t.Variant)
	}
	d.Build = func(r Request) (Metric, error) {
		chosen, signature, split, blindSpot := "", "nltk-3.9.1", words.NLTK39, unspacedTexts
		for _, t := range tokenizers {
			if !r.Has(t.Name) {
				continue
			}
			if chosen != "" {
				return Metric{}, errTwoTokenizers(chosen, t.Name)
			}
			chosen, signature, split, blindSpot = t.Name, t.signature, t.split, t.blindSpot
		}
		m := Metric{Signature: "tok:" + signature + "|case:lower|stem:porter-nltk|syn:wordnet-3.0", blindSpot: blindSpot}
		m.Score = bestReference(func(prediction, reference string) float64 { return meteorScore(split(prediction), split(reference)) })
		if blindSpot != nil {
			m.Caveat = orMixedForms(unspacedScript, m.Score)
		}
		return m, nil
	}
	return d
}

func errTwoTokenizers(first, second string) error {
	return fmt.Errorf("%s and %s are both tokenizers: choose one", first, second)
}

func meteorScore(prediction, reference []string) float64 {
	var matches, chunks float64
	partners := align(prediction, reference)
	for i, j := range partners {
		if j == unmatched {
			continue
		}
		matches++
		if i == 0 || j == 0 || partners[i-1] != j-1 {
			chunks++
		}
	}
	if matches == 0 {
		return 0
	}
	p, r, scatter := matches/float64(len(prediction)), matches/float64(len(reference)), chunks/matches
	return p * r / (float64(0.9*p) + float64(0.1*r)) * (1 - float64(0.5*scatter*scatter*scatter))
}

const unmatched = -1

// align returns each predicted token's position in the reference. Tokens are
// matched by form, then by stem, then by a synonym of the stem. The words that
// are left after the first stage are replaced by their stems.
func align(prediction, reference []string) []int {
	a := alignment{partners: make([]int, len(prediction)), taken: make([]bool, len(reference))}
	for i := range a.partners {
		a.partners[i] = unmatched
	}
	itself := func(forms []string, word string) []string { return append(forms, word) }
	a.match(prediction, reference, itself)
	for i, word := range prediction {
		if a.partners[i] == unmatched {
			prediction[i] = porter.Stem(word)
		}
	}
	for j, word := range reference {
		if !a.taken[j] {
			reference[j] = porter.Stem(word)
		}
	}
	a.match(prediction, reference, itself)
	a.match(prediction, reference, wordnet.Synonyms)
	return a.partners
}

type alignment struct {
	partners []int
	taken    []bool
}

// match is one stage. From the prediction's end, each unmatched token takes
// the last free reference token that is among its forms.
func (a alignment) match(prediction, reference []string, formsOf func(forms []string, word string) []string) {
	free := 0
	for _, taken := range a.taken {
		if !taken {
			free++
		}
	}
	last := make(map[string]int, free)     // a word's last free position, counted from 1
	earlier := make([]int, len(reference)) // the same word's free position before that one
	for j, word := range reference {
		if !a.taken[j] {
			earlier[j], last[word] = last[word], j+1
		}
	}
	var forms []string
	for i := len(prediction) - 1; i >= 0 && free > 0; i-- {
		if a.partners[i] != unmatched {
			continue
		}
		j := unmatched
		forms = formsOf(forms[:0], prediction[i])
		for _, form := range forms {
			j = max(j, last[form]-1)
		}
		if j != unmatched {
			a.partners[i], a.taken[j], last[reference[j]] = j, true, earlier[j]
			free--
		}
	}
}
