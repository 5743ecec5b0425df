package realdata

// Figures are a lexical method's results on a real split.
type Figures struct{ RecallAt5, MAP float64 }

// The judged queries of the two splits in LexicalFigures.
const (
	JudgedRumors = 19
	JudgedClaims = 197
)

// LexicalFigures are what the formulas of Terrier, rank_bm25 and bm25s give at their default parameters, with words
// split at white space and rankings of depth 100. Rumors is the English dev split of CheckThat! 2024 task 5,
// and Claims is the dev split of CheckThat! 2020 task 2.
var LexicalFigures = map[string]struct{ Rumors, Claims Figures }{
	"bm25":        {Figures{0.649122807, 0.558428763}, Figures{0.629441624, 0.526357911}},
	"tf-idf":      {Figures{0.721403509, 0.626059771}, Figures{0.639593909, 0.535655518}},
	"lemur":       {Figures{0.741052632, 0.665404683}, Figures{0.649746193, 0.519207683}},
	"pl2":         {Figures{0.721403509, 0.627865514}, Figures{0.639593909, 0.528396445}},
	"dph":         {Figures{0.668771930, 0.619196673}, Figures{0.611675127, 0.516279827}},
	"dlh":         {Figures{0.653333333, 0.583672742}, Figures{0.639593909, 0.532873391}},
	"dlh13":       {Figures{0.714736842, 0.624980921}, Figures{0.619289340, 0.518898328}},
	"hiemstra":    {Figures{0.749824561, 0.660790165}, Figures{0.634517766, 0.536954536}},
	"dfiz":        {Figures{0.618245614, 0.587458512}, Figures{0.614213198, 0.516835939}},
	"dfic":        {Figures{0.705964912, 0.609168147}, Figures{0.629441624, 0.522660376}},
	"dfr-bm25":    {Figures{0.649122807, 0.558423630}, Figures{0.629441624, 0.521269931}},
	"inl2":        {Figures{0.730175439, 0.653669517}, Figures{0.634517766, 0.534421294}},
	"dirichlet":   {Figures{0.684210526, 0.651948276}, Figures{0.649746193, 0.509784769}},
	"bm25-okapi":  {Figures{0.695087719, 0.631690860}, Figures{0.654822335, 0.529775093}},
	"bm25-plus":   {Figures{0.730175439, 0.645946862}, Figures{0.639593909, 0.527376036}},
	"bm25-l":      {Figures{0.730175439, 0.646186385}, Figures{0.629441624, 0.525560892}},
	"bm25-lucene": {Figures{0.730175439, 0.646174218}, Figures{0.639593909, 0.526382759}},
}

// CopyFigures are NLTK 3.9.1's METEOR for the posts themselves, on dev splits of CheckThat! 2025 task 2.
var CopyFigures = map[string]struct {
	N      int
	METEOR float64
}{
	"eng": {1171, 0.2842759629699396},
	"deu": {101, 0.13956169828501214},
	"hi":  {50, 0.3250094347369029},
	"tha": {61, 0.04849888201106581},
}
