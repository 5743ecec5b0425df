package neighbours

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// DuplicateKeys returns the keys that NewScreen reads.
func DuplicateKeys() []settings.Key {
	return []settings.Key{
		{Name: "exclude_duplicates", Kind: settings.Bool, Help: "pass over training items whose text is nearly the item's own"},
		{
			Name: "duplicate_overlap", Kind: settings.Float, Default: 0.5, Range: &settings.Range{Max: 1, OpenMin: true},
			When: settings.When{Key: "exclude_duplicates", Is: []string{"true"}},
			Help: "the share of five-character sequences that two texts have in common (Jaccard), from which they are near-duplicates",
		},
	}
}

// A Screen keeps an item from being its own example and, if so set, from
// having its near-duplicates as examples.
type Screen struct {
	train   *runners.Training
	overlap float64 // zero allows near-duplicates
}

// NewScreen returns the screen of a spec that has the keys of DuplicateKeys.
func NewScreen(train *runners.Training, spec *settings.Spec) Screen {
	if !spec.Bool("exclude_duplicates") {
		return Screen{train, 0}
	}
	return Screen{train, spec.Float("duplicate_overlap")}
}

// Excludes reports whether near-duplicates are kept out.
func (s Screen) Excludes() bool { return s.overlap > 0 }

// For returns the test of candidates for one input.
func (s Screen) For(in datasets.Input) *InputScreen {
	screen := &InputScreen{Screen: s, ownIDs: s.train.IDsOf(in)}
	if s.Excludes() {
		screen.likeness = LikenessTo(in.Text)
	}
	return screen
}

// An InputScreen is a Screen for one input.
type InputScreen struct {
	Screen
	ownIDs     []string
	likeness   func(string) float64
	duplicates int // passed over so far
}

// Admits reports whether a training item may be the input's example.
func (s *InputScreen) Admits(candidate datasets.Input) bool {
	switch {
	case slices.Contains(s.ownIDs, candidate.ID):
		return false
	case s.Excludes() && s.likeness(candidate.Text) >= s.overlap:
		s.duplicates++
		return false
	}
	return true
}

// Record counts the near-duplicates that were passed over.
func (s *InputScreen) Record(ctx context.Context) {
	if s.Excludes() {
		trace.Count(ctx, "excluded-duplicates", s.duplicates)
	}
}

// LikenessTo returns a function that measures, from 0 to 1, how much another text has in common with this one.
func LikenessTo(text string) func(other string) float64 {
	own := shingles(text)
	return func(other string) float64 { return jaccard(own, shingles(other)) }
}

type shingle [5]rune

// shingles returns a text's sequences of five characters, less case, spacing
// and punctuation. They need no word boundaries, so they suit every script, and
// as a set they are nearly the same for a post that repeats itself.
func shingles(text string) map[shingle]bool {
	set := map[shingle]bool{}
	var window shingle
	length := 0
	for _, r := range strings.ToLower(norm.NFKC.String(text)) {
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			continue
		}
		copy(window[:], window[1:])
		window[len(window)-1] = r
		length++
		if length >= len(window) {
			set[window] = true
		}
	}
	set[window] = true // a shorter text is one shingle
	return set
}

func jaccard(a, b map[shingle]bool) float64 {
	shared := 0
	for s := range a {
		if b[s] {
			shared++
		}
	}
	return float64(shared) / float64(len(a)+len(b)-shared)
}
