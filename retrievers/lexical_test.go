package retrievers

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// A lexicalRig is one run's stages, on a cache folder.
type lexicalRig struct {
	*testing.T
	env Env
}

func newLexicalRig(t *testing.T, cache string) lexicalRig {
	graph := stages.NewGraph(t.Context(), cache)
	t.Cleanup(func() {
		if err := graph.Close(); err != nil {
			t.Error(err)
		}
	})
	return lexicalRig{t, NewEnv(Builtins(), graph, nil)}
}

// build takes keys and values in turn.
func (r lexicalRig) build(method string, pairs ...any) (Retriever, error) {
	table := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		table[pair[0].(string)] = pair[1]
	}
	defs := Builtins()
	def := defs[slices.IndexFunc(defs, func(d Definition) bool { return d.Name == method })]
	spec, err := settings.Decode(method, def.AllKeys(), table, nil)
	if err != nil {
		return nil, err
	}
	return r.env.Retriever(spec)
}

func (r lexicalRig) search(query Query, method string, pairs ...any) (hits []answers.Hit, warnings string) {
	r.Helper()
	retriever, err := r.build(method, pairs...)
	if err != nil {
		r.Fatal(err)
	}
	ctx, record := trace.Start(r.Context())
	hits, err = retriever.Search(ctx, query)
	if err != nil {
		r.Fatalf("%s: %v", method, err)
	}
	return hits, strings.Join(record.Warnings, "\n")
}

// ids returns the ids of a search's hits, with spaces between them.
func (r lexicalRig) ids(query Query, method string, pairs ...any) string {
	r.Helper()
	hits, _ := r.search(query, method, pairs...)
	var ids []string
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return strings.Join(ids, " ")
}

// singleSearchMethods are the lexical methods that wrap no other.
func singleSearchMethods() []Definition {
	return slices.DeleteFunc(lexicalMethods(), func(d Definition) bool { return d.Name == "expand" })
}

// numberedCorpus gives texts the ids 0, 1 and so on.
func numberedCorpus(texts ...string) *datasets.Corpus {
	documents := make([]datasets.Document, len(texts))
	for i, text := range texts {
		documents[i] = datasets.Document{ID: fmt.Sprint(i), Text: text}
	}
	return datasets.NewCorpus("posts.tsv", documents)
}

func englishQuery(text string, corpus *datasets.Corpus) Query {
	return Query{Text: text, Language: "eng", Corpus: corpus, Limit: 1000}
}

func TestLexicalReturnsWhatExists(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	corpus := numberedCorpus("bridge closed", "45000 cafés shut", "", "O'Neil resigns", "unrelated")
	for _, def := range singleSearchMethods() {
		for _, c := range []struct {
			query Query
			want  string
		}{
			{englishQuery("bridge", numberedCorpus()), ""},
			{englishQuery("bridge", numberedCorpus("", "the")), ""},
			{englishQuery("bridge", numberedCorpus("bridge")), "0"},
			{englishQuery("", corpus), ""},
			{englishQuery("zeppelin", corpus), ""},
			{englishQuery("zeppelin bridges", corpus), "0"},
			{englishQuery("45,000", corpus), "1"},
			{englishQuery(`-"café^2 AND (id:* \`, corpus), "1"},
			{englishQuery("O’Neil's", corpus), "3"},
			{Query{Text: "วัคซีน", Language: "tha", Corpus: numberedCorpus("ฉีดวัคซีนฟรี", "น้ำท่วม")}, "0"},
		} {
			if got := r.ids(c.query, def.Name); got != c.want {
				t.Errorf("%s, %q: got %q, want %q", def.Name, c.query.Text, got, c.want)
			}
		}
	}
}

func TestLexicalTiesDepthAndAmong(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	const text = "one flood hit 3 old towns near 2 big rivers last week killing 40 cows"
	texts := slices.Repeat([]string{text}, 95)
	for word := range strings.FieldsSeq(text) { // so that no two terms score alike
		texts = append(texts, texts[len(texts)-1][len(word):]+" other")
	}
	corpus := numberedCorpus(append(texts, slices.Repeat([]string{"unrelated"}, 200)...)...)
	for _, def := range singleSearchMethods() {
		query := englishQuery(text, corpus)
		all, _ := r.search(query, def.Name)
		if !slices.IsSortedFunc(all, answers.Compare) {
			t.Errorf("%s: not sorted: %v", def.Name, all)
		}
		if got := r.ids(query, def.Name); !strings.Contains(got, "94 93 92 91 90 9 89") {
			t.Errorf("%s: equal documents are not in descending order of id: %s", def.Name, got)
		}
		if got, _ := r.search(query, def.Name, "depth", 7); !slices.Equal(got, all[:7]) {
			t.Errorf("%s at depth 7: got %v, want %v", def.Name, got, all[:7])
		}
		query.Among = []string{"97", "10", "9", "9", "250", "no such id"}
		want := slices.DeleteFunc(all, func(hit answers.Hit) bool { return !slices.Contains(query.Among, hit.ID) })
		if got, _ := r.search(query, def.Name); len(got) != 3 || !slices.Equal(got, want) {
			t.Errorf("%s among a few: got %v, want %v", def.Name, got, want)
		}
		query.Among = []string{}
		if r.ids(query, def.Name) != "" {
			t.Errorf("%s finds something among nothing", def.Name)
		}
	}
}

func TestLexicalWarnings(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	pool, gappy := numberedCorpus("flood north", "flood south", "flood flood", "fire"), numberedCorpus("flood", "?!", "fire")
	for _, c := range []struct {
		method string
		query  Query
		want   string
	}{
		{"bm25", englishQuery("flood", pool), ""},
		{"dfr-bm25", englishQuery("flood", pool), ""},
		{"bm25-okapi", englishQuery("flood", numberedCorpus("flood")), negativeIDFWarning},
		{"bm25-okapi", englishQuery("flood", pool), ""},
		{"bm25-lucene", englishQuery("flood", pool), ""},
		{"bm25", englishQuery("fire", pool), ""},
		{"pl2", englishQuery("fire", gappy), emptyDocumentsWarning + " (1 of the 3 in posts.tsv)"},
		{"bleve", englishQuery("fire", gappy), emptyDocumentsWarning + " (1 of the 3 in posts.tsv)"},
		{"pl2", englishQuery("the", pool), emptyQueryWarning},
		{"pl2", Query{Text: "fire", Corpus: pool}, "the dataset has no language key, so no language's stemmer or stop list was applied"},
		{"bleve", Query{Text: "fire", Corpus: pool, Language: "fin"}, `the analyser has no rules for the language "fin", so no language's stemmer or stop list was applied`},
	} {
		if _, got := r.search(c.query, c.method); got != c.want {
			t.Errorf("%s, %q: warned %q, want %q", c.method, c.query.Text, got, c.want)
		}
	}
	for _, method := range []string{"bm25", "dfr-bm25"} {
		hits, warning := r.search(englishQuery("flood", pool), method, "idf", "terrier")
		if len(hits) != 3 || hits[2].ID != "2" || hits[0].Score >= 0 || warning != negativeIDFWarning {
			t.Errorf("%s: Terrier's negative idf must keep its effect: %v, %q", method, hits, warning)
		}
	}
}

func TestLexicalGlobalStatistics(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	whole := numberedCorpus("flood north", "flood south east", "fire north", "fire", "drought", "storm north")
	pool := numberedCorpus("flood north", "flood south east")
	pool.Whole = whole
	for _, def := range singleSearchMethods() {
		if def.Name == "bleve" {
			continue
		}
		const text = "flood north drought"
		inWhole := englishQuery(text, whole)
		inWhole.Among = []string{"0", "1"}
		want, _ := r.search(inWhole, def.Name)
		global, _ := r.search(englishQuery(text, pool), def.Name, "statistics", "global")
		local, _ := r.search(englishQuery(text, pool), def.Name)
		if !slices.Equal(global, want) || slices.Equal(local, want) {
			t.Errorf("%s: global %v and pool %v, while the whole gives %v", def.Name, global, local, want)
		}
	}
}

func TestLexicalCosine(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	hits, _ := r.search(englishQuery("flood north zeppelin", numberedCorpus("north flood", "flood flood fire")), "tfidf-cosine")
	rare := 1 + math.Log(1.5)
	want := 2 / math.Hypot(1, rare) / math.Hypot(2, rare)
	if len(hits) != 2 || math.Abs(hits[0].Score-1) > 1e-15 || math.Abs(hits[1].Score-want) > 1e-15 {
		t.Errorf("got %v, want the scores 1 and %v", hits, want)
	}
}

// TestLexicalParameters checks that each key reaches the formula.
func TestLexicalParameters(t *testing.T) {
	r, long := newLexicalRig(t, t.TempDir()), "flood"+strings.Repeat(" town", 40)
	query := englishQuery("flood flood north", numberedCorpus("flood flood north", "flood", long, "fire"))
	shared := append(settings.Names(analyzerKeys()), "statistics")
	for _, def := range singleSearchMethods() {
		usual, _ := r.search(query, def.Name)
		for _, key := range def.Keys {
			var value any = 0.4
			if slices.Contains(shared, key.Name) {
				continue
			} else if key.Kind == settings.Text {
				value = key.Choices[1]
			} else if key.Kind == settings.Bool {
				value = true
			}
			if changed, _ := r.search(query, def.Name, key.Name, value); slices.Equal(changed, usual) {
				t.Errorf("%s: %s = %v changes nothing", def.Name, key.Name, value)
			}
		}
	}
}

func TestLexicalAnalyzerKeys(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	file := filepath.Join(t.TempDir(), "stop.txt")
	if err := os.WriteFile(file, []byte("\ufeffFloods # a comment\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	query := englishQuery("the floods año", numberedCorpus("flooded", "the", "floods", "o", "bloods"))
	for _, c := range []struct {
		keys []any
		want string
	}{
		{nil, "0 2"},
		{[]any{"stemmer", "none"}, "2"},
		{[]any{"stopwords", "none"}, "0 1 2"},
		{[]any{"stopwords_file", file}, "1"},
		{[]any{"stopwords_file", file, "stopwords", "language"}, ""},
		{[]any{"ngrams", 4}, "0 2 4"},
		{[]any{"analyzer", "whitespace"}, "1 2"},
		{[]any{"analyzer", "terrier"}, "0 2"},
		{[]any{"analyzer", "terrier", "stopwords", "english"}, "0 2 3"},
		{[]any{"analyzer", "terrier", "stopwords", "english", "tokenizer", "utf"}, "0 2"},
	} {
		if got := slices.Sorted(strings.FieldsSeq(r.ids(query, "bm25", c.keys...))); strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %q, want %q", c.keys, got, c.want)
		}
	}
}

func TestLexicalBadInput(t *testing.T) {
	r := newLexicalRig(t, t.TempDir())
	empty := filepath.Join(t.TempDir(), "empty.txt")
	if err := os.WriteFile(empty, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for want, keys := range map[string][]any{
		`did you mean "analyzer"`: {"analyser", "whitespace"},
		"out of range":            {"b", 1.5},
		"only when analyzer is":   {"tokenizer", "utf"},
		"holds no words":          {"stopwords_file", empty},
	} {
		if _, err := r.build("bm25", keys...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", keys, err, want)
		}
	}
	if _, err := r.env.Retriever(&settings.Spec{Type: "bm52"}); !fault.IsInput(err) {
		t.Errorf("an unknown method: got %v", err)
	}

	broken, cause := numberedCorpus("flood"), errors.New("row 2 is cut short")
	broken.Documents = func(yield func(datasets.Document, error) bool) { yield(datasets.Document{}, cause) }
	for _, method := range []string{"bm25", "bleve"} {
		retriever, _ := r.build(method)
		if _, err := retriever.Search(t.Context(), englishQuery("flood", broken)); !errors.Is(err, cause) {
			t.Errorf("%s on a broken corpus: got %v", method, err)
		}
		if _, err := retriever.Search(t.Context(), englishQuery("flood", nil)); !fault.IsInput(err) {
			t.Errorf("%s without a corpus: got %v", method, err)
		}
	}
}

// passCountingCorpus claims to be large enough to be stored.
func passCountingCorpus(passes *atomic.Int32) *datasets.Corpus {
	corpus := numberedCorpus("flood north", "flood flood", "fire", "storm", "drought")
	documents := corpus.Documents
	corpus.Size, corpus.Documents = minStoredBytes, func(yield func(datasets.Document, error) bool) {
		passes.Add(1)
		documents(yield)
	}
	return corpus
}

func TestLexicalGridSharesOneIndex(t *testing.T) {
	var passes atomic.Int32
	r, query := newLexicalRig(t, t.TempDir()), englishQuery("flood", passCountingCorpus(&passes))
	var searches sync.WaitGroup
	for _, def := range singleSearchMethods() {
		retriever, _ := r.build(def.Name)
		for range 3 {
			searches.Go(func() {
				if hits, err := retriever.Search(t.Context(), query); err != nil || len(hits) != 2 {
					t.Errorf("%s: %v, %v", def.Name, hits, err)
				}
			})
		}
	}
	searches.Wait()
	if passes.Load() != 2 {
		t.Errorf("read the corpus %d times, want once for Bleve and once for the rest", passes.Load())
	}

	cache := t.TempDir()
	newLexicalRig(t, cache).search(englishQuery("flood", numberedCorpus("flood")), "bm25")
	if entries, _ := os.ReadDir(cache); len(entries) > 0 {
		t.Errorf("a small pool left %v in the cache", entries)
	}
}

func TestLexicalStoredIndex(t *testing.T) {
	damages := map[string]func(path string, data []byte) error{
		"removed": func(path string, _ []byte) error { return os.Remove(path) },
		"cut":     func(path string, data []byte) error { return os.WriteFile(path, data[:len(data)/2], 0o666) },
		"changed": func(path string, data []byte) error { data[len(data)/2]++; return os.WriteFile(path, data, 0o666) },
	}
	for _, method := range []string{"bm25", "bleve"} {
		var passes atomic.Int32
		cache, query := t.TempDir(), englishQuery("flood", passCountingCorpus(&passes))
		run := func(name string, wantPasses int32) {
			t.Run(method+"/"+name, func(t *testing.T) {
				got := newLexicalRig(t, cache).ids(query, method)
				if n := passes.Swap(0); got != "1 0" || n != wantPasses {
					t.Errorf("got %q after %d passes, want %d passes", got, n, wantPasses)
				}
			})
		}
		run("cold", 1)
		run("warm", 0)
		var files []string
		_ = filepath.WalkDir(cache, func(path string, entry fs.DirEntry, _ error) error {
			if entry.Type().IsRegular() {
				files = append(files, path)
			}
			return nil
		})
		for _, path := range files {
			for name, damage := range damages {
				data, err := os.ReadFile(path)
				err = errors.Join(err, damage(path, data))
				if err != nil {
					t.Fatal(err)
				}
				run(filepath.Base(path)+" "+name, 1)
			}
		}
		run("mended", 0)
	}
}

// The index is too large to be checked when it is opened, so the search finds the damage.
func TestLexicalIndexIsRepairedDuringASearch(t *testing.T) {
	var others strings.Builder
	for i := range 100 {
		fmt.Fprint(&others, i, " ")
	}
	corpus, passes := numberedCorpus("flood north", "flood flood"), 0
	first := corpus.Documents
	corpus.Size, corpus.Documents = minStoredBytes, func(yield func(datasets.Document, error) bool) {
		passes++
		first(yield)
		for i := range 25_000 {
			yield(datasets.Document{ID: fmt.Sprint("other", i), Text: others.String()}, nil)
		}
	}
	cache := t.TempDir()
	check := func(word, want string, wantPasses int) {
		t.Helper()
		if got := newLexicalRig(t, cache).ids(englishQuery(word, corpus), "bm25"); got != want || passes != wantPasses {
			t.Fatalf("%s: got %q after %d passes, want %q after %d", word, got, passes, want, wantPasses)
		}
	}
	check("flood", "1 0", 1)
	paths, _ := filepath.Glob(filepath.Join(cache, "index-*", "index"))
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	content[0]++ // of the first term's postings
	if err := os.WriteFile(paths[0], content, 0o666); err != nil {
		t.Fatal(err)
	}
	check("north", "0", 1)
	check("flood", "1 0", 2)
	check("flood", "1 0", 2)
}

func TestAStemmerIsCheckedAgainstALanguageWithoutASearch(t *testing.T) {
	def := Builtins()[0]
	for _, c := range []struct {
		stemmer, language string
		fits              bool
	}{{"snowball", "deu", true}, {"snowball", "tha", false}, {"snowball", "", false}, {"language", "tha", true}} {
		spec, err := settings.Decode(def.Name, def.AllKeys(), map[string]any{"stemmer": c.stemmer}, nil)
		if err != nil {
			t.Fatal(err)
		}
		env := NewEnv(Builtins(), nil, nil)
		if err := env.CheckLanguage(spec, c.language); (err == nil) != c.fits {
			t.Errorf("%v: got %v", c, err)
		}
		spec.Type = "another component with the key stemmer"
		if err := env.CheckLanguage(spec, c.language); err != nil {
			t.Errorf("%v: %s: %v", c, spec.Type, err)
		}
	}
}
