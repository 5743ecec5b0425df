package cli_test

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/realdata"
)

// newPaperProject has a system whose MRR is 2/3, and a published table that ends with the given lines.
func newPaperProject(t *testing.T, lines string) *project {
	p := &project{T: t, dir: t.TempDir()}
	p.write("corpus.tsv", "id\ttext\nd1\tbridge closed\nd2\tferry runs\nd3\ttrain late\n")
	p.write("queries.tsv", "id\ttext\nq1\tbridge\nq2\tferry\nq3\tweather\n")
	p.write("qrels.txt", "q1 0 d1 1\nq2 0 d2 1\nq3 0 d3 1\n")
	p.write("grid.toml", `task = "retrieve"
metrics = ["MRR", "MAP"]
system  = [{ method = "bm25" }]
dataset = [{ name = "news", format = "collection", language = "eng", corpus = "corpus.tsv", dev = "queries.tsv", dev_qrels = "qrels.txt" }]
[[published]]
source = "A paper"
system = "bm25"
split  = "dev"
metric = "MRR"
`+lines)
	return p
}

func TestCheckPublished(t *testing.T) {
	t.Parallel()
	const hit = "rows = [{ values = 0.67 }]"
	for _, c := range []struct {
		lines, flags string
		status       int
		want         string
	}{
		{hit, "", 0, "matches: 1 of the config's 1"},
		{"rows = [{ values = 0.670 }]", "", 1, "bm25, MRR on news dev: 0.6667 for 0.670 in A paper"},
		{"rows = [{ values = 0.670, tolerance = 0.004 }]", "", 0, "matches (±0.004)"},
		{"rows = [{ values = 0.67 }, { metric = 'MAP', values = 0.5 }]\n[report]\nmetrics = ['MRR']", "", 1, "differ: 1 of 2"},
		{"rows = [{ values = 0.67 }, { values = 0.5, incomparable = 'another model' }]", "", 0, "not comparable: another model"},
		{"rows = [{ values = 0.67, split = 'test' }]", "", 1, "not comparable: another split"},
		{"rows = [{ values = 0.67, items = 4 }]", "", 1, "other data, with 3 items for 4"},
		{hit, "--limit 2", 1, "no published figure is comparable"},
		{hit, "--set system.bm25.k1=2", 1, "not comparable: changed by --set system.bm25.k1"},
		{hit, "--set published=[]", 2, "no [[published]] table"},
		{hit, "--set published=[{source='A',split='dev',metric='MRR',rows=[{system='bm25',values=0.670}]}]", 1, "0.6667 for 0.670"},
		{hit, "--set published.1.tolerance=0.1", 2, "replaced as a whole"},
		{hit, "--set system.bm25.grid.b=[0.3,0.75]", 1, "not comparable: it fits several cells"},
		{"rows = [{ values = 0.67, tolerrance = 0.1 }]", "", 2, `did you mean "tolerance"`},
		{hit, "--shard 1/2", 2, "needs the whole run"},
		{hit, "--executor slurm", 2, "needs the whole run"},
	} {
		p := newPaperProject(t, c.lines)
		stdout, stderr := p.claimgrid(c.status, p.runArgs("out", strings.Fields("--check-published "+c.flags)...)...)
		contains(t, stdout+stderr, c.want)
	}
}

func TestAReplayGivesTheSameVerdicts(t *testing.T) {
	t.Parallel()
	p := newPaperProject(t, "rows = [{ values = 0.670 }]")
	for want, flags := range map[string][]string{"| 0.670 |": nil, "changed by --set": {"--set", "system.bm25.k1=2"}} {
		out := strconv.Itoa(len(flags))
		p.claimgrid(0, p.runArgs(out, flags...)...)
		p.claimgrid(0, "bundle", p.path(out), "--out", p.path(out+".zip"), "--cache", p.path("cache"))
		p.claimgrid(0, "replay", p.path(out+".zip"), "--data", p.dir, "--out", p.path(out+"again"))
		contains(t, p.read(out+"again/tables/published.md"), want)
	}
}

func TestAStoredConfigRunsThoughSetLeftAFigureWithoutItsCell(t *testing.T) {
	t.Parallel()
	for lines, set := range map[string]string{"": "grid.b=[0.3,0.75]", "k1 = 1.2\n": "k1=2"} {
		p := newPaperProject(t, lines+"rows = [{ values = 0.67 }]")
		p.claimgrid(0, p.runArgs("out", "--set", "system.bm25."+set)...)
		p.claimgrid(0, "run", p.path("out/config.toml"), "--data", p.dir, "--cache", p.path("cache"), "--out", p.path("again"))
		contains(t, p.read("again/tables/published.md"), "not comparable")
	}
}

// The figures are those of PyTerrier's notebook. Its PL2 is from an older Terrier, so that p-value is held to four decimals.
func TestVaswaniGivesPyTerriersTTests(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	p.claimgrid(0, "run", "vaswani", "--data", realdata.Path(t, "."), "--cache", p.path("cache"), "--out", p.path("out"))
	stdout, _ := p.claimgrid(0, "compare", p.path("out"), "--test", "t", "--metrics", "MAP", "--format", "csv")
	rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		p, tolerance float64
		wins, losses string
	}{{0.237317, 5e-7, "46", "45"}, {0.008827, 5e-5, "13", "77"}} {
		value := func(column string) string { return rows[i+1][slices.Index(rows[0], column)] }
		got, _ := strconv.ParseFloat(value("p"), 64)
		if math.Abs(got-want.p) > want.tolerance || value("wins") != want.wins || value("losses") != want.losses {
			t.Errorf("got %v, want %+v", rows[i+1], want)
		}
	}
}
