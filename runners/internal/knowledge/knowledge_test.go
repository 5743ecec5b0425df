package knowledge_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/runners/internal/knowledge"
	"github.com/claimgrid/claimgrid/settings"
)

const (
	triples   = "Q1\tP1\tQ2\nQ1\tP2\tQ3\nQ4\tP1\tQ2\nQ2\tP3\tQ5\nQ6\tP3\tQ7\nQ8\tP1\tQ9\nQ1\tP1\tQ2\n"
	aliases   = "Q6\tYork\tNYC\nQ1\tNew York\tNYC\nQ2\tUnited States\tUS\nQ3\tHudson\nQ4\tSão Paulo\nQ5\tAmerica\nQ7\tWHO\tThe\nQ8\t東京\nQ9\tJapan\n"
	relations = "P1\tcountry\nP2\triver\nP3\tpart of\n"
)

func read(t testing.TB, texts ...string) (*knowledge.Graph, error) {
	sources := make([]settings.Source, 3)
	for i, text := range texts {
		name := []string{"triples", "aliases", "relations"}[i] + ".txt"
		sources[i] = settings.Source{Name: name, Path: filepath.Join(t.TempDir(), name)}
		if err := os.WriteFile(sources[i].Path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return knowledge.Read(t.Context(), knowledge.Files{Triples: sources[0], Aliases: sources[1], Relations: sources[2]})
}

// around spells a neighbourhood: the entities of each text, and the triples.
func around(g *knowledge.Graph, first, second string, limits knowledge.Limits) string {
	part := g.Around(first, second, limits)
	var a, b, edges []string
	for _, node := range part.Nodes {
		if node.First {
			a = append(a, node.Name)
		}
		if node.Second {
			b = append(b, node.Name)
		}
	}
	for _, edge := range part.Edges {
		edges = append(edges, part.Nodes[edge.Head].Name+">"+edge.Relation+">"+part.Nodes[edge.Tail].Name)
	}
	return strings.Join(a, ",") + "|" + strings.Join(b, ",") + "|" + strings.Join(edges, ",")
}

func TestLinking(t *testing.T) {
	g, err := read(t, triples, aliases, relations)
	if err != nil || g.Warnings != nil {
		t.Fatal(err, g)
	}
	for text, want := range map[string]string{
		"in NEW-york, not Yorkshire": "New York", // the longest alias, of whole words
		"York is new":                "York",
		"nyc":                        "New York", // it has more triples than York
		"who told us the news?":      "",
		"WHO told the US":            "WHO,United States",
		"SA\u0303O PAULO":            "São Paulo",
		"昨日東京で":                      "東京",
		"US, Hudson, America, US":    "America,Hudson", // the two longest
	} {
		if got, _, _ := strings.Cut(around(g, text, "", knowledge.Limits{Entities: 2}), "|"); got != want {
			t.Errorf("%q mentions %q, want %q", text, got, want)
		}
	}
}

func TestNeighbourhoods(t *testing.T) {
	g, err := read(t, triples, aliases, relations)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		first, second    string
		neighbours, hops int
		want             string
	}{
		{"NYC", "", 8, 1, "New York||New York>country>United States,New York>river>Hudson"},
		{"the US", "", 2, 1, "United States||United States>part of>America,New York>country>United States"},
		{"Hudson", "", 1, 2, "Hudson||New York>river>Hudson,New York>country>United States"},
		{"NYC", "Hudson, NYC", 0, 1, "New York|New York,Hudson|New York>river>Hudson"},
		{"nothing", "", 8, 2, "||"},
	} {
		if got := around(g, c.first, c.second, knowledge.Limits{Entities: 8, Neighbours: c.neighbours, Hops: c.hops}); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	const want = "São Paulo||São Paulo>P1>United States"
	for name, save := range map[string]func(string) string{
		"Windows": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"padded":  func(s string) string { return strings.NewReplacer("\t", " \t ", "\n", "\t\t\n\n\t").Replace(s) },
		"quoted": func(s string) string {
			return `"` + strings.NewReplacer("\t", "\"\t\"", "\n", "\"\n\"").Replace(s) + `"`
		},
		"no last LF": strings.TrimSpace,
		"gzipped": func(s string) string {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			fmt.Fprint(w, s)
			w.Close()
			return packed.String()
		},
	} {
		if g, err := read(t, save(triples), save(aliases)); err != nil || g.Warnings != nil {
			t.Errorf("%s: %v %v", name, err, g)
		} else if got := around(g, "são paulo", "", knowledge.Limits{Entities: 1, Neighbours: 1, Hops: 1}); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for want, texts := range map[string][]string{
		`triples.txt, line 2: want a head, a relation and a tail, parted by tabs, and found "Q1,P1,Q2"`: {"Q1\tP1\tQ2\nQ1,P1,Q2\n", aliases},
		"triples.txt, line 1: want a head":             {"Q1\t\tQ2\n", aliases},
		"triples.txt, line 4: want a head":             {aliases, triples},
		"triples.txt has no triples":                   {"\n", aliases},
		"aliases.txt names no entity of the triples":   {triples, relations},
		"relations.txt names no relation":              {triples, aliases, aliases},
		"triples.txt, line 1: the line is longer than": {strings.Repeat("x", 17<<20), aliases},
	} {
		if _, err := read(t, texts...); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
	g, err := read(t, triples, "Q1\tNew York\nQ2 United States\n")
	if err != nil {
		t.Fatal(err)
	}
	want := `aliases.txt: 1 of its lines go unused, since no triple has their entity; the first begins "Q2 United States"
aliases.txt has no alias for 8 of the 9 entity ids in the triples, such as "Q2"`
	if got := strings.Join(g.Warnings, "\n"); got != want {
		t.Errorf("got the warnings\n%s", got)
	}
}

// BenchmarkRead reads a twentieth of Wikidata5M's size.
func BenchmarkRead(b *testing.B) {
	const entities, lines = 230_000, 1_000_000
	var facts, names strings.Builder
	for i := range lines {
		fmt.Fprintf(&facts, "Q%d\tP%d\tQ%d\n", i%entities, i%822, i*7919%entities)
	}
	for i := range entities {
		fmt.Fprintf(&names, "Q%d\tEntity %[1]d\tthe entity number %[1]d\tE%[1]d\t%[1]d (entity)\tSome Name %[1]d\n", i)
	}
	for b.Loop() {
		if _, err := read(b, facts.String(), names.String()); err != nil {
			b.Fatal(err)
		}
	}
}
