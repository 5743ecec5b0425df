package preparation

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/RadhiFadlillah/whatlanggo"
	"golang.org/x/text/unicode/norm"
)

func mixedText(random *rand.Rand) string {
	pieces := []string{
		"the old bridge is closed", "die alte Brücke ist geschlossen", "पुल बंद है", "पूल बंद आहे", "الجسر مغلق", "สะพานปิด", "橋は閉鎖", "мост",
		"\u0600\u0601\u0602\u0603", "〇〡〢", "௰௱", "https://a.org/b", "WWW.a", "pic.twitter.com/a", "@who", "#tag", "x", "😂", "1.5", "\n", " ", " ",
	}
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestProseByWordsIsThatOfTheWholeText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := mixedText(random)
		if got, want := prose(text), notProse.ReplaceAllString(norm.NFKC.String(tidy(text)), " "); got != want {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestScriptsOfOneLanguageNeedNoGuess(t *testing.T) {
	everyScript := map[*unicode.RangeTable]bool{}
	for script := range whatlanggo.Scripts {
		everyScript[script] = true
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, own := range []whatlanggo.Lang{whatlanggo.Eng, whatlanggo.Deu, whatlanggo.Arb, whatlanggo.Tha} {
		among := map[whatlanggo.Lang]bool{whatlanggo.Eng: true, whatlanggo.Hin: true, whatlanggo.Mar: true, own: true}
		quick, plain := identifier{among, contestedScripts(among), 0.5}, identifier{among, everyScript, 0.5}
		if quick.contested[unicode.Latin] != (own == whatlanggo.Deu) || !quick.contested[unicode.Devanagari] {
			t.Errorf("%v: the wrong scripts are contested", own)
		}
		for range 2000 {
			text, reference := mixedText(random), mixedText(random)
			_, _, got := quick.compare(text, reference)
			if _, _, want := plain.compare(text, reference); got != want {
				t.Fatalf("%v: %q and %q differ: got %v, want %v", own, text, reference, got, want)
			}
		}
	}
}
