//go:build python

package metrics_test

import (
	"bufio"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/metrics/internal/packed"
	"github.com/claimgrid/claimgrid/metrics/internal/porter"
	"github.com/claimgrid/claimgrid/metrics/internal/wordnet"
	"github.com/claimgrid/claimgrid/metrics/internal/words"
)

// These tests compare with the Python originals. CLAIMGRID_PYTHON has NLTK
// 3.9.1, rouge-score and sacreBLEU, and CLAIMGRID_PYTHON_NLTK310 has NLTK
// 3.10.3. CLAIMGRID_NLTK_DATA may name NLTK's own data, and also makes the
// tests ten times as large.

func TestNLTK39(t *testing.T) {
	o := startOracle(t, "CLAIMGRID_PYTHON", "3.9.1")
	o.compareTexts(t, words.NLTK39, "METEOR", "METEOR:whitespace", "ROUGE-1:ascii", "ROUGE-2:ascii", "ROUGE-L:ascii",
		"ROUGE-1:ascii:stem", "ROUGE-2:ascii:stem", "ROUGE-L:ascii:stem", "chrF", "chrF:corpus")

	vocabulary := vocabulary(t, 6000*o.scale)
	t.Run("stems", func(t *testing.T) {
		for i, want := range ask[[]string](t, o, "stems", vocabulary) {
			if got := porter.Stem(vocabulary[i]); got != want {
				t.Errorf("Stem(%q) = %q, want %q", vocabulary[i], got, want)
			}
		}
	})
	t.Run("synonyms", func(t *testing.T) {
		for i, want := range ask[[][]string](t, o, "synonyms", vocabulary) {
			got := slices.DeleteFunc(wordnet.Synonyms(nil, vocabulary[i]), func(s string) bool { return s != strings.ToLower(s) })
			slices.Sort(got)
			if !slices.Equal(slices.Compact(got), want) {
				t.Errorf("Synonyms(%q) = %q, want %q", vocabulary[i], got, want)
			}
		}
	})
}

func TestNLTK310(t *testing.T) {
	startOracle(t, "CLAIMGRID_PYTHON_NLTK310", "3.10.3").compareTexts(t, words.NLTK310, "METEOR:nltk3.10")
}

func (o *oracle) compareTexts(t *testing.T, split func(string) []string, names ...string) {
	t.Run("random", func(t *testing.T) {
		o.compareTokens(t, split, punctuated(1, 20000*o.scale))
		texts := punctuated(2, 1000*o.scale)
		o.compareScores(t, names, slices.Collect(slices.Chunk(texts, 2)))
	})
	t.Run("three references", func(t *testing.T) {
		o.compareScores(t, names, slices.Collect(slices.Chunk(punctuated(3, 1000*o.scale), 4)))
	})
	for language := range strings.FieldsSeq("ara deu eng fra hi mr msa pa pol por spa ta tha") {
		t.Run(language, func(t *testing.T) {
			pairs := postsAndClaims(t, "dev/dev-"+language+".csv")
			o.compareTokens(t, split, slices.Concat(column(pairs, 0), column(pairs, 1)))
			var items [][]string
			for _, pair := range pairs {
				items = append(items, pair[:])
			}
			o.compareScores(t, names, items)
		})
	}
}

func column(pairs [][2]string, k int) []string {
	texts := make([]string, len(pairs))
	for i, pair := range pairs {
		texts[i] = pair[k]
	}
	return texts
}

func (o *oracle) compareTokens(t *testing.T, split func(string) []string, texts []string) {
	wrong := 0
	for i, want := range ask[[][]string](t, o, "tokens", texts) {
		if got := split(texts[i]); !slices.Equal(got, want) {
			wrong++
			if wrong <= 10 {
				t.Errorf("%q\n got %q\nwant %q", texts[i], got, want)
			}
		}
	}
	t.Logf("%d of %d texts have other tokens", wrong, len(texts))
}

// compareScores takes items that are a prediction followed by its references.
func (o *oracle) compareScores(t *testing.T, names []string, items [][]string) {
	cases := make([]metrics.Case, len(items))
	for i, texts := range items {
		cases[i] = metrics.Case{Prediction: answers.Prediction{Text: texts[0]}, Gold: answers.Gold{Text: texts[1], OtherTexts: texts[2:]}}
	}
	for _, name := range names {
		rows, summary := score(t, name, metrics.Options{}, cases...)
		if name == "chrF:corpus" {
			rows = []float64{summary.Estimates[name].Value}
		}
		want := ask[[]float64](t, o, name, items)
		if len(want) != len(rows) {
			t.Fatalf("%s: the original gave %d scores for %d", name, len(want), len(rows))
		}
		for i := range want {
			if !near(rows[i], want[i], 1e-12) {
				t.Errorf("%s, row %d: got %v, want %v for %.200q", name, i+1, rows[i], want[i], items[i])
			}
		}
	}
}

// punctuated returns texts made of the pieces on which the tokenizers' rules turn.
func punctuated(seed uint64, n int) []string {
	pieces := strings.Split(". . . . .. ... , , : ; ? ! ' ' ' '' \" \" ` `` ( ) [ ] { } < > - -- — – * @ # $ % & _ / "+
		"“ ” ‘ ’ « » „ … 's 'S 'm 'd 'll 'LL 're 've n't N'T 't 'tis 'Twas 'n 'ye can not cannot Gonna wanna gimme gotta lemme more d "+
		"a b I J s t x The the He she However but Smith smith Mr mr. Dr. U.S. e.g. ex-gov. No. Inc international b. "+
		"1 2.5 3,000 -4 ٣ ½ car auto used geese Running İ ſ ı Σ ΟΔΟΣ é É ª ก ि 😀", " ")
	spaces := []string{" ", " ", " ", " ", " ", " ", ". ", "  ", "\n", "\n\n", "\t", "\r\n", "\u00a0", "\u2028", "\x1c", "\u200b"}
	random := rand.New(rand.NewPCG(seed, 0))
	texts := make([]string, n)
	for i := range texts {
		var text strings.Builder
		spacing := random.Float64() * 0.6
		for range random.IntN(20) {
			if random.Float64() < spacing {
				text.WriteString(spaces[random.IntN(len(spaces))])
			} else {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
		}
		texts[i] = text.String()
	}
	return texts
}

// vocabulary returns words of WordNet, as they are and with endings.
func vocabulary(t *testing.T, n int) []string {
	table, err := os.ReadFile(filepath.Join("internal", "wordnet", "wordnet.txt.gz"))
	if err != nil {
		t.Fatal(err)
	}
	lemmas := strings.Fields(strings.ToLower(packed.Text(string(table))))
	endings := strings.Fields("s es ed ing ied ies y ly ally er est ness ational ization logy fully ement ion ll eed éé ééd ééing men ves")
	random := rand.New(rand.NewPCG(3, 0))
	var words []string
	for range n {
		word := lemmas[random.IntN(len(lemmas))]
		ending := endings[random.IntN(len(endings))]
		words = append(words, word, word+ending, word[:random.IntN(len(word))]+ending)
	}
	return words
}

type oracle struct {
	questions *json.Encoder
	answers   *json.Decoder
	scale     int
}

func startOracle(t *testing.T, variable, version string) *oracle {
	python := os.Getenv(variable)
	if python == "" {
		t.Skipf("needs %s: a Python with NLTK %s", variable, version)
	}
	t.Parallel()
	o, home := &oracle{scale: 1}, t.TempDir()
	args := []string{filepath.Join("testdata", "nltk_home.py"), home}
	if data := os.Getenv("CLAIMGRID_NLTK_DATA"); data != "" {
		args, o.scale = append(args, "--nltk-data", data), 10
	}
	if output, err := exec.Command(python, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	cmd := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "oracle.py"))
	cmd.Env, cmd.Stderr = append(os.Environ(), "NLTK_DATA="+home), os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	o.questions, o.answers = json.NewEncoder(in), json.NewDecoder(bufio.NewReader(out))
	if got := ask[string](t, o, "version", nil); got != version {
		t.Fatalf("%s has NLTK %s, want %s", variable, got, version)
	}
	return o
}

func ask[T any](t *testing.T, o *oracle, name string, rows any) (answer T) {
	t.Helper()
	if err := o.questions.Encode(map[string]any{"name": name, "rows": rows}); err != nil {
		t.Fatal(err)
	}
	if err := o.answers.Decode(&answer); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return answer
}
