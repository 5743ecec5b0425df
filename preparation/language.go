package preparation

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/RadhiFadlillah/whatlanggo"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/runetable"
	"github.com/claimgrid/claimgrid/settings"
)

// languageStep is the first part of the clean-up of Sawiński, Węcel and Księżniak (2025).
func languageStep() Definition {
	return Definition{
		Name: "same-language",
		Help: "drops a row whose text and reference text are in different languages, by their scripts and trigrams",
		Keys: []settings.Key{
			{
				Name: "among", Kind: settings.Texts, Default: []string{"eng", "hin", "mar"},
				Help: "the languages to tell apart within a script, beside the dataset's own; each one added mistakes more short texts",
			},
			{
				Name: "confidence", Kind: settings.Float, Default: 0.5, Range: &settings.Range{Max: 1, OpenMin: true},
				Help: "how sure the identifier must be of both texts, when their script is the same",
			},
		},
		Result: "cleaned", ReadsGold: true,
		Build: buildLanguage,
	}
}

func buildLanguage(env Env, spec *settings.Spec) (Step, error) {
	if err := needReferences(env); err != nil {
		return nil, err
	}
	id := identifier{among: map[whatlanggo.Lang]bool{}, confidence: spec.Float("confidence")}
	for _, code := range spec.Texts("among") {
		lang, ok := knownLanguage(code)
		if !ok {
			return nil, fmt.Errorf(`key "among": the identifier does not know the language %q: give a code such as deu or de`, code)
		}
		id.among[lang] = true
	}
	own, ok := knownLanguage(env.Language)
	if !ok {
		return nil, fmt.Errorf(`the identifier does not know the dataset's language %q: give the key "language" a code such as deu or de`,
			env.Language)
	}
	id.among[own] = true
	id.contested = contestedScripts(id.among)
	return func(_ context.Context, row datasets.Item) (datasets.Item, error) {
		if text, reference, differ := id.compare(prose(row.Input.Text), prose(row.Gold.Text)); differ {
			return row, Drop("language", fmt.Sprintf("the text is in %s and the reference in %s", text, reference))
		}
		return row, nil
	}, nil
}

func needReferences(env Env) error {
	if !env.Shape.Text {
		return fmt.Errorf("it compares a text with its reference text, which the task %s does not have", env.Shape.Task)
	}
	return nil
}

func knownLanguage(code string) (whatlanggo.Lang, bool) {
	if base, err := language.ParseBase(code); err == nil {
		code = base.ISO3()
	}
	// The identifier knows one member of each of these macrolanguages.
	if member, ok := map[string]string{"ara": "arb", "msa": "ind", "zho": "cmn", "fas": "pes", "nor": "nob", "fil": "tgl"}[code]; ok {
		code = member
	}
	lang := whatlanggo.CodeToLang(code)
	return lang, lang >= 0
}

var notProse = regexp.MustCompile(`(?i)\b(?:https?://|www\.|pic\.twitter\.com/)\S+|[@#][A-Za-z0-9_]+`)

// prose leaves out what says nothing of a post's language: links, handles and
// tags in ASCII, and what tidy removes. Letters in fancy styles become plain.
func prose(text string) string {
	words := strings.Split(norm.NFKC.String(tidy(text)), " ")
	for i, word := range words {
		if strings.ContainsAny(word, "@#/.") { // every match has one of these, and no space
			words[i] = notProse.ReplaceAllString(word, " ")
		}
	}
	return strings.Join(words, " ")
}

type identifier struct {
	among      map[whatlanggo.Lang]bool
	contested  map[*unicode.RangeTable]bool // the scripts in which several of those are written
	confidence float64
}

// contestedScripts asks the identifier which of the languages a letter of each script may be in.
func contestedScripts(among map[whatlanggo.Lang]bool) map[*unicode.RangeTable]bool {
	contested := map[*unicode.RangeTable]bool{}
	for script := range whatlanggo.Scripts {
		letter, written := rune(script.R16[0].Lo), 0
		for !unicode.IsLetter(letter) || !unicode.Is(script, letter) {
			letter++
		}
		for lang := range among {
			if whatlanggo.DetectLangWithOptions(string(letter), whatlanggo.Options{Whitelist: map[whatlanggo.Lang]bool{lang: true}}) == lang {
				written++
			}
		}
		contested[script] = written > 1
	}
	return contested
}

// compare names the languages or the scripts of two texts, if they differ. In
// doubt they do not, and neither does a text that is partly in the language of
// its reference, as a post with a foreign caption or a translation is.
func (id identifier) compare(text, reference string) (ofText, ofReference string, differ bool) {
	const leastShare, wordsInPiece = 0.2, 15

	script := whatlanggo.DetectScript(reference)
	if script == nil {
		return "", "", false
	}
	part, share := inScript(text, script)
	if share < leastShare {
		own := whatlanggo.DetectScript(text)
		if own == nil {
			return "", "", false
		}
		if own != script {
			return scriptName(own), scriptName(script), scriptName(own) != scriptName(script)
		}
	}
	reference, _ = inScript(reference, script)
	if !id.contested[script] && !strings.ContainsFunc(part+reference, isScriptSign.At) {
		return "", "", false // both would be guessed to be in the script's one language
	}

	b := id.guess(reference) // first, since it is the shorter
	if b < 0 {
		return "", "", false
	}
	a := id.guess(part)
	if a == b || a < 0 || !id.prefers(reference, b, a) || !id.prefers(part, a, b) {
		return "", "", false
	}
	pieces, alike := 0, 0
	for words := range slices.Chunk(strings.Fields(part), wordsInPiece) {
		pieces++
		if len(words) == wordsInPiece && id.prefers(strings.Join(words, " "), b, a) {
			alike++
		}
	}
	return a.String(), b.String(), float64(alike) < leastShare*float64(pieces)
}

// prefers reports whether a text is surely in one language, if it is in either of two.
func (id identifier) prefers(text string, one, other whatlanggo.Lang) bool {
	info := whatlanggo.DetectWithOptions(text, whatlanggo.Options{Whitelist: map[whatlanggo.Lang]bool{one: true, other: true}})
	return info.Lang == one && info.Confidence >= id.confidence
}

// guess returns a text's language, or -1. The library breaks a tie by the
// order of a map, so a tie is no guess.
func (id identifier) guess(text string) whatlanggo.Lang {
	info := whatlanggo.DetectWithOptions(text, whatlanggo.Options{Whitelist: id.among})
	if info.Confidence == 0 {
		return -1
	}
	return info.Lang
}

var hasScript = runetable.New(func(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !unicode.Is(unicode.Inherited, r)
})

// isScriptSign marks what is no letter, so that inScript leaves it, but shows the identifier a script.
var isScriptSign = runetable.New(func(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Nl, unicode.No) && !unicode.In(r, unicode.Common, unicode.Inherited)
})

// inScript blanks a text's letters of other scripts, and returns the share that is left.
func inScript(text string, script *unicode.RangeTable) (part string, share float64) {
	kept, letters := 0, 0
	part = strings.Map(func(r rune) rune {
		if !hasScript.At(r) {
			return r
		}
		letters++
		if !unicode.Is(script, r) {
			return ' '
		}
		kept++
		return r
	}, text)
	return part, float64(kept) / float64(max(letters, 1))
}

func scriptName(script *unicode.RangeTable) string {
	name, ok := whatlanggo.Scripts[script]
	if !ok || script == unicode.Han { // Japanese mixes kana with Han
		return "Han or kana script"
	}
	return name + " script"
}
