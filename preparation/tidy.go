package preparation

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

func tidyStep() Definition {
	return Definition{
		Name:   "tidy",
		Help:   "removes the copies of its own opening that a text repeats, and a trailing None",
		Result: "tidied",
		Build: func(Env, *settings.Spec) (Step, error) {
			return func(_ context.Context, row datasets.Item) (datasets.Item, error) {
				row.Input.Text = tidy(row.Input.Text)
				return row, nil
			}, nil
		},
	}
}

// tidy undoes an export that wrote a post three times and then the text in its
// image, or Python's None if there was none.
func tidy(text string) string {
	if rest, ok := strings.CutSuffix(strings.TrimRightFunc(text, unicode.IsSpace), "None"); ok {
		if trimmed := strings.TrimRightFunc(rest, unicode.IsSpace); trimmed != rest && trimmed != "" {
			text = trimmed
		}
	}
	return withoutRepeats(text)
}

// withoutRepeats keeps one copy of the opening words that a text says several
// times in a row, whatever the spacing. A short opening that stands only twice,
// as in "Bora Bora", is taken to be meant.
func withoutRepeats(text string) string {
	const shortestTwice = 20 // characters

	words, ends := wordsOf(text)
	// shared[p] counts the words from p on that equal the opening ones (Gusfield's Z values).
	shared := make([]int, len(words))
	period, copies := 0, 1
	for p, left, right := 1, 0, 0; p < len(words); p++ {
		if p < right {
			shared[p] = min(right-p, shared[p-left])
		}
		for p+shared[p] < len(words) && words[shared[p]] == words[p+shared[p]] {
			shared[p]++
		}
		if p+shared[p] > right {
			left, right = p, p+shared[p]
		}
		if n := 1 + shared[p]/p; n > 1 && n*p > copies*period {
			period, copies = p, n
		}
	}
	if period == 0 || copies == 2 && utf8.RuneCountInString(text[:ends[period-1]]) < shortestTwice {
		return text
	}
	return text[:ends[period-1]] + text[ends[copies*period-1]:]
}

// wordsOf splits a text at white space, and says where each word ends.
func wordsOf(text string) (words []string, ends []int) {
	words = strings.Fields(text)
	ends = make([]int, len(words))
	end := 0
	for i, word := range words {
		end += strings.Index(text[end:], word) + len(word)
		ends[i] = end
	}
	return words, ends
}
