package retrievers

import (
	"cmp"
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// analyzerKeys are those of every method that searches by terms.
func analyzerKeys() []settings.Key {
	return []settings.Key{
		{
			Name: "analyzer", Kind: settings.Text, Default: analyzer.Language,
			Choices: []string{analyzer.Language, analyzer.Whitespace, analyzer.Terrier, analyzer.Lucene, analyzer.BM25S},
			Help:    "how a text becomes terms",
		},
		{
			Name: "tokenizer", Kind: settings.Text, Default: analyzer.English, Choices: []string{analyzer.English, analyzer.UTF},
			When: settings.When{Key: "analyzer", Is: []string{analyzer.Terrier}},
			Help: "Terrier's tokeniser; english keeps only ASCII letters and digits",
		},
		{
			Name: "stemmer", Kind: settings.Text, Default: analyzer.Default,
			Choices: []string{analyzer.Default, analyzer.None, analyzer.Language, analyzer.Porter, analyzer.Snowball},
			Help:    "the stemmer, if not the analyser's own",
		},
		{
			Name: "stopwords", Kind: settings.Text, Default: analyzer.Default,
			Choices: []string{analyzer.Default, analyzer.None, analyzer.Language, analyzer.English, analyzer.Terrier, analyzer.Lucene},
			Help:    "the stop list, if not the analyser's own; english is Snowball's 174 words, terrier Terrier's 733, and lucene Lucene's 33",
		},
		{
			Name: "stopwords_file", Kind: settings.File, Own: true,
			Help: "a file of stop words, which replaces the analyser's own list and adds to one that stopwords names",
		},
		{
			Name: "ngrams", Kind: settings.Int, Default: 0, Range: settings.Between(0, 16),
			Help: "cut each term into runs of this many characters; 0 keeps it whole",
		},
	}
}

// analyzerOptions reads analyzerKeys. The language comes with each query.
func analyzerOptions(spec *settings.Spec) (analyzer.Options, error) {
	options := analyzer.Options{
		Name: spec.Text("analyzer"), Tokenizer: spec.Text("tokenizer"),
		Stemmer: spec.Text("stemmer"), StopList: spec.Text("stopwords"), NGrams: spec.Int("ngrams"),
	}
	if !spec.Has("stopwords_file") {
		return options, nil
	}
	file := spec.Source("stopwords_file")
	text, err := textfile.Read(file.Path)
	if err := cmp.Or(file.CheckUnchanged(), err); err != nil {
		return options, fmt.Errorf("key %q: %w", "stopwords_file", err)
	}
	options.StopWords = analyzer.ParseStopList(text)
	if options.StopWords == nil {
		return options, fault.Inputf(`key "stopwords_file": %s holds no words; for no stop list, set stopwords = "none"`, file.Name)
	}
	if options.StopList == analyzer.Default {
		options.StopList = analyzer.None
	}
	return options, nil
}

// checkStemmer refuses a language for which Snowball has no stemmer, if the spec asks for Snowball's.
func checkStemmer(spec *settings.Spec, language string) error {
	if own := (analyzer.Options{Name: spec.Text("analyzer"), Stemmer: spec.Text("stemmer")}); own.Resolve().Stemmer != analyzer.Snowball {
		return nil
	}
	options := analyzer.Options{Name: analyzer.Whitespace, Stemmer: analyzer.Snowball, StopList: analyzer.None, Language: language}
	_, err := analyzer.New(options)
	return err
}

// An analysis is an analyser for one language.
type analysis struct {
	*analyzer.Analyzer
	key      stages.Key
	warnings []string
}

func newAnalysis(ctx context.Context, graph *stages.Graph, options analyzer.Options, language string) (analysis, error) {
	options.Language = language
	options = options.Resolve()
	a := analysis{key: stages.NewKey("analyzer", analyzer.Version, options)}
	if options.NeedsLanguage() && options.Language == "" {
		cause := fmt.Sprintf("the analyser has no rules for the language %q", language)
		if language == "" {
			cause = "the dataset has no language key"
		}
		a.warnings = []string{cause + ", so no language's stemmer or stop list was applied"}
	}
	var err error
	a.Analyzer, err = stages.Get(ctx, graph, a.key, func(context.Context) (*analyzer.Analyzer, error) {
		built, err := analyzer.New(options)
		return built, fault.Input(err)
	})
	return a, err
}
