package preparation

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

func TestTidy(t *testing.T) {
	const post = "The ferry is free\non Sundays 🙂"
	for text, want := range map[string]string{
		post + " " + post + " " + post + " None":           post,
		post + "\n " + post + "  " + post + " FERRY\nNEWS": post + " FERRY\nNEWS",
		post + " " + post:                   post,
		"go go go go go go None ":           "go",
		"Sale! Buy Sale! Buy Sale! Buy now": "Sale! Buy now",
		"no no way no no way no no way":     "no no way",
		"Bora Bora is sinking":              "Bora Bora is sinking",
		"Cases in town: None":               "Cases in town:",
		"GoneNone":                          "GoneNone",
		" None":                             " None",
		"":                                  "",
		post + " and " + post:               post + " and " + post,
	} {
		if got := tidy(text); got != want {
			t.Errorf("tidy(%q) = %q, want %q", text, got, want)
		}
	}
	if got := tidy(strings.Repeat("a ", 1<<19)); got != "a " { // in linear time
		t.Errorf("a word many times gives %.20q", got)
	}
}

func TestSameLanguage(t *testing.T) {
	const (
		german  = "Die Stadt hat die alte Brücke über den Fluss gestern für den Verkehr geschlossen und will sie nicht wieder öffnen"
		english = "The town has closed the old bridge over the river and there is no plan to open it for the people"
		hindi   = "शहर का पुराना पुल कल से बंद कर दिया गया है और इसे खोलने की कोई योजना नहीं है"
		marathi = "शहरातील जुना पूल कालपासून बंद करण्यात आला आहे आणि तो उघडण्याची कोणतीही योजना नाही"
	)
	for _, c := range []struct{ language, post, claim, detail string }{
		{"deu", german, "Die alte Brücke ist geschlossen", ""},
		{"de", german, english, "the text is in German and the reference in English"},
		{"hi", english, hindi, "the text is in Latin script and the reference in Devanagari script"},
		{"mr", hindi, marathi, "the text is in Hindi and the reference in Marathi"},
		{"hi", hindi + " " + english, hindi, ""},
		{"hi", "पुल बंद है https://example.org/" + strings.Repeat("bridge", 20) + " #TheOldBridgeIsClosed None", "पुल बंद है", ""},
		{"deu", german + " " + english + " " + english + " Translated", german, ""},
		{"deu", "😂😂 123", english, ""},
	} {
		spec, _ := settings.Decode("", languageStep().Keys, nil, nil)
		step, err := buildLanguage(Env{Shape: datasets.Shape{Text: true}, Language: c.language}, spec)
		if err != nil {
			t.Fatal(err)
		}
		_, err = step(context.Background(), datasets.Item{Input: datasets.Input{Text: c.post}, Gold: answers.Gold{Text: c.claim}})
		detail := ""
		if d, ok := errors.AsType[*dropped](err); ok {
			detail = d.detail
		}
		if detail != c.detail {
			t.Errorf("%q with %q: dropped for %q, want %q", c.post, c.claim, detail, c.detail)
		}
	}
}

func TestIdentifierKnowsTheLanguagesOfCheckThat(t *testing.T) {
	for code := range strings.FieldsSeq("ara deu eng fra hi mr msa pa pol por spa ta tha bn ces ell kor nld ron te") {
		if _, ok := knownLanguage(code); !ok {
			t.Errorf("%s is unknown", code)
		}
	}
	for _, code := range []string{"", "zzz", "German"} {
		if lang, ok := knownLanguage(code); ok {
			t.Errorf("%q is taken for %v", code, lang)
		}
	}
}
