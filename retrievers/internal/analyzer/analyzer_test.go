package analyzer

import (
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/realdata"
)

// claimNormLanguages are the codes in the names of the claim-normalization files.
const claimNormLanguages = "ara bn ces deu ell eng fra hi kor mr msa nld pa pol por ron spa ta te tha"

// build takes an unset stemmer or stop list for the default.
func build(t testing.TB, o Options) *Analyzer {
	t.Helper()
	for _, choice := range []*string{&o.Stemmer, &o.StopList} {
		if *choice == "" {
			*choice = Default
		}
	}
	a, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestTerms(t *testing.T) {
	plain := func(language string) Options {
		return Options{Name: Language, Language: language, Stemmer: None, StopList: None}
	}
	english := Options{Name: Language, Language: "eng"}
	for _, c := range []struct {
		options    Options
		text, want string
	}{
		{Options{Name: Whitespace}, "The  U.S.\u00a0isn't\u3000ΟΔΟΣ\n", "the u.s. isn't οδος"},
		{Options{Name: Whitespace, Stemmer: Language, StopList: Language, Language: "en"}, "the floods", "flood"},
		{Options{Name: Terrier, Tokenizer: English}, "The analogies of 12345 años, never one", "analog os"},
		{Options{Name: Terrier, Tokenizer: English, StopList: English}, "The analogies, never one", "analog never on"},
		{Options{Name: Terrier, Tokenizer: UTF, StopList: None}, "is año 𝐀 nooo noooo", "is año nooo"},
		{Options{Name: Lucene}, "The U.S. Senate’s 45,000 COVID-19 tests, a_b & 😀 at e.com ©", "u. senat 45,000 covid 19 test a_b 😀 e.com ©"},
		{Options{Name: BM25S, Language: "eng"}, "The U.S. Senate’s 45,000 generously a_b 😀 m²", "senat 45 000 generous a_b m²"},

		{english, "The minister’s plans don't work; it's O'Brien's", "minist plan work o'brien"},
		{english, "45000 45,000 1,00,000 3.14 1,234.5 2,5 ½ COVID-19 2020s end.5", "45000 45000 100000 3.14 1234.5 2.5 1⁄2 covid 19 2020 end 5"},
		{Options{Name: Language, Language: "deu"}, "45.000 45000 12,5% 1.234,5 0.125 3,141", "45000 45000 12.5 1234.5 0.125 3.141"},
		{plain("ara"), "٢٠٢٣ ٤٥٬٠٠٠ ٣٫٥", "2023 45000 3.5"},
		{plain("tha"), "ปี๒๕๖๖ค่ะok", "ปี 2566 ค่ะ ok"},
		{plain(""), "cafe\u0301 CAFÉ 𝐁𝐨𝐥𝐝 co\u00adop ❤\ufe0f 1\ufe0f\u20e3 Acme™ l'eau a_b", "café café bold coop 1 acme l eau a b"},
		{plain("fra"), "l’eau qu'il aujourd'hui", "eau il aujourd'hui"},

		{plain("tha"), "น้ำท่วม", "น้ํา าท่ ท่ว วม"},
		{plain("kor"), "백신은 안전", "백신 신은 안전"},
		{plain(""), "中文分词 水", "中文 文分 分词 水"},
		{plain("mr"), "पाणी किती", "पाणी किती"},
		{plain("bn"), "বাংলাদেশ সরকার।", "বাংলাদেশ সরকার"},
		{plain("pa"), "ਪੰਜਾਬੀ ਬੋਲੀ", "ਪੰਜਾਬੀ ਬੋਲੀ"},
		{plain("ta"), "தமிழ்நாடு அரசு", "தமிழ்நாடு அரசு"},
		{plain("te"), "తెలుగు ప్రభుత్వం", "తెలుగు ప్రభుత్వం"},

		{Options{Name: Language, Language: "eng", Stemmer: Snowball}, "generously dying", "generous die"},
		{Options{Name: Language, Language: "deu", StopList: None, StopWords: []string{"Über"}}, "über die", "die"},
		{Options{Name: Language, NGrams: 3}, "flood in भारत", "flo loo ood in भारत"},
	} {
		if got := strings.Join(build(t, c.options).Terms(c.text), " "); got != c.want {
			t.Errorf("%+v on %q:\n got %q\nwant %q", c.options, c.text, got, c.want)
		}
	}
}

// TestLanguages gives each language two spellings that must meet, the first
// with a stop word if the language has a list.
func TestLanguages(t *testing.T) {
	for _, c := range []struct{ names, a, b string }{
		{"ara ar Arabic", "في المُسْتَشْفَيَات", "مستشفيات"},
		{"ben bn Bengali", "টিকা ২০২১", "টিকা 2021"},
		{"ces cs Czech", "ale VLÁDA", "vláda"},
		{"deu de German de-AT", "die Häuser", "Haus"},
		{"ell el Greek", "και ΣΕΙΣΜΟΣ", "σεισμός"},
		{"eng en English", "the vaccines", "vaccinated"},
		{"fra fr French", "de l'élection", "élections"},
		{"hin hi Hindi", "और लड़कियों", "लडकी"},
		{"ind id Indonesian msa", "yang Banjir", "banjir"},
		{"kor ko Korean", "\u1107\u1162\u11a8\u1109\u1175\u11ab", "백신"},
		{"mar mr Marathi", "अाज १२", "आज 12"},
		{"nld nl Dutch", "de verkiezingen", "verkiezing"},
		{"pan pa Punjabi", "\u0a36ਹਿਰ ੧੦", "\u0a38\u0a3cਹਿਰ 10"},
		{"pol pl Polish", "oraz szczepionkami", "szczepionka"},
		{"por pt Portuguese pt_BR", "as eleições", "eleição"},
		{"ron ro Romanian", "și informațiile", "informaţii"},
		{"spa es Spanish", "las elecciones", "elección"},
		{"tam ta Tamil", "அரசுகள்", "அரசு"},
		{"tel te Telugu", "వార్త\u200cలు ౨౦", "వార్తలు 20"},
		{"tha th Thai", "วัคซีน๑๙", "วัคซีน 19"},
	} {
		for name := range strings.FieldsSeq(c.names) {
			options := Options{Name: Language, Language: name}
			if code := options.Resolve().Language; code != c.names[:3] {
				t.Errorf("%s resolves to %q", name, code)
			}
			a := build(t, options)
			if got, want := a.Terms(c.a), a.Terms(c.b); len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s: %q gives %q but %q gives %q", name, c.a, got, c.b, want)
			}
			if got := a.Terms("45000 7 2000 10000000"); strings.Join(got, " ") != "45000 7 2000 10000000" {
				t.Errorf("%s changes numbers to %q", name, got)
			}
		}
	}
}

func TestSnowballNeedsItsLanguage(t *testing.T) {
	_, err := New(Options{Name: Language, Stemmer: Snowball, Language: "tha"})
	if err == nil || !strings.Contains(err.Error(), "deu, eng") {
		t.Errorf("got %v, want an error that lists the languages", err)
	}
}

func everyAnalyzer(t testing.TB) []*Analyzer {
	all := []*Analyzer{
		build(t, Options{Name: Whitespace}), build(t, Options{Name: Terrier, Tokenizer: UTF}),
		build(t, Options{Name: Terrier, Tokenizer: English}), build(t, Options{Name: Language, NGrams: 3}),
		build(t, Options{Name: Lucene}), build(t, Options{Name: BM25S, Language: "eng"}),
	}
	for _, lang := range languages() {
		all = append(all, build(t, Options{Name: Language, Language: lang.code()}))
		if lang.snowball != nil {
			all = append(all, build(t, Options{Name: Language, Language: lang.code(), Stemmer: Snowball}))
		}
	}
	return all
}

// checkFields checks what the indexer and the bleve retriever rely on.
func checkFields(t *testing.T, analyzers []*Analyzer, text string) {
	for i, a := range analyzers {
		var byField []string
		for field := range strings.FieldsSeq(text) {
			byField = append(byField, a.Terms(field)...)
		}
		terms := a.Terms(text)
		if !slices.Equal(terms, byField) {
			t.Fatalf("analyser %d on %q: %q as a whole, %q field by field", i, text, terms, byField)
		}
		if !slices.Equal(terms, strings.Fields(strings.Join(terms, " "))) {
			t.Fatalf("analyser %d on %q: an empty term or a space in %q", i, text, terms)
		}
	}
}

func TestRandomText(t *testing.T) {
	pieces := strings.Split("a|e|s|y|ed|ing|ion|eed|ement|ies|aux|ões|l|'|’|.|,|0|12|000|٣|Σ|İ|ß|é|\u0301|\u200d|ال|ـ|ة|ﷺ|क|ि|्|க|்|ก|ำ|한|½|\xff| | |\n|\u00a0", "|")
	analyzers, random := everyAnalyzer(t), rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var text strings.Builder
		for range random.IntN(10) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkFields(t, analyzers, text.String())
	}
}

// A word 64 times as long takes 64 times the time if every step is linear, and 4,096 times if one is
// quadratic. The bound is their geometric mean. A busy machine only adds time, so the quickest tries count.
func TestHugeWordsTakeLinearTime(t *testing.T) {
	const pieces, growth, bound, tries = 500, 64, 512, 10
	a := build(t, Options{Name: Language, Language: "eng"})
	for _, piece := range []string{"y", "11,", "a\u0301", "a'"} {
		quickest := func(n int) time.Duration {
			word, least := strings.Repeat(piece, n)+"ing", time.Hour
			for range tries {
				start := time.Now()
				for range growth * pieces / n { // so that both sizes take long enough for a coarse clock
					if terms := a.Terms(word); len(terms) > 2 {
						t.Fatalf("a run of %q gives %d terms", piece, len(terms))
					}
				}
				least = min(least, time.Since(start)/time.Duration(growth*pieces/n))
			}
			return least
		}
		if short, long := quickest(pieces), quickest(growth*pieces); short > 0 && long > bound*short {
			t.Errorf("a run of %q takes %v, and one %d times as long takes %v", piece, short, growth, long)
		}
	}
}

func FuzzTerms(f *testing.F) {
	f.Add("L'été 45,000.5 น้ำ ﷺ eed")
	analyzers := everyAnalyzer(f)
	f.Fuzz(func(t *testing.T, text string) { checkFields(t, analyzers, text) })
}

// The expected tokens and stems are Terrier's own; see generate.py beside them.
func TestTerrierTokens(t *testing.T) {
	var reference struct {
		Tokens []struct {
			Text         string
			English, UTF []string
		}
		Stems []struct{ Words, Stems string }
	}
	data, err := os.ReadFile("../../testdata/terrier/tokens.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &reference); err != nil || len(reference.Tokens) == 0 || len(reference.Stems) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range reference.Tokens {
		for tokenizer, want := range map[string][]string{English: c.English, UTF: c.UTF} {
			got := build(t, Options{Name: Terrier, Tokenizer: tokenizer, Stemmer: None, StopList: None}).Terms(c.Text)
			if !slices.Equal(got, want) {
				t.Errorf("%s on %q: got %q, want %q", tokenizer, c.Text, got, want)
			}
		}
	}
	stemming := build(t, Options{Name: Terrier, Tokenizer: English, StopList: None})
	for _, c := range reference.Stems {
		stems := strings.Fields(c.Stems)
		for i, word := range strings.Fields(c.Words) {
			if got := stemming.Terms(word); !slices.Equal(got, stems[i:i+1]) {
				t.Errorf("%s: got %q, want %q", word, got, stems[i])
			}
		}
	}
}

// TestRealPosts checks that no script vanishes: a language's posts must keep at
// least one term for every 40 bytes.
func TestRealPosts(t *testing.T) {
	for code := range strings.FieldsSeq(claimNormLanguages) {
		data, err := os.ReadFile(realdata.Path(t, "ct25-task2-claimnorm/test/test-"+code+".csv"))
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		a, terms := build(t, Options{Name: Language, Language: code}), 0
		for _, row := range rows[1:] {
			terms += len(a.Terms(row[0]))
		}
		if findLanguage(code).code() == "" || terms < len(data)/40 {
			t.Errorf("%s: %d terms from %d bytes", code, terms, len(data))
		}
	}
}
