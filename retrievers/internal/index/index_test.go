package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
)

func english(t *testing.T) *analyzer.Analyzer {
	a, err := analyzer.New(analyzer.Options{Name: analyzer.Language, Language: "eng", Stemmer: analyzer.Default, StopList: analyzer.Default})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func randomDocuments(seed uint64, n int) []datasets.Document {
	random := rand.New(rand.NewPCG(seed, 0))
	fields := []string{"the", "Flood", "floods,", "a-b-a", "\t", "é\x00", "น้ำท่วม", "abcdefg", "abcdefgh", "abcdefghi", strings.Repeat("long-", 20), strings.Repeat("x ", 20)}
	documents := make([]datasets.Document, n)
	for i := range documents {
		var text strings.Builder
		for range random.IntN(12) {
			fmt.Fprint(&text, fields[random.IntN(len(fields))], []string{" ", "\n", "", "  ", fmt.Sprint(random.IntN(50), " ")}[random.IntN(5)])
		}
		documents[i] = datasets.Document{ID: fmt.Sprint("d", i), Text: text.String()}
	}
	return documents
}

func mustBuild(t *testing.T, b Builder, documents []datasets.Document) *Index {
	t.Helper()
	x, err := b.Build(t.Context(), datasets.NewCorpus("test", documents).Documents)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// checkIndex compares an index with a plain count of each document's terms.
func checkIndex(t *testing.T, x *Index, a *analyzer.Analyzer, documents []datasets.Document) {
	t.Helper()
	type posting struct{ id, term string }
	type summary struct {
		Postings               map[posting]Shape
		Documents, Occurrences map[string]int
		Tokens, Empty, Len     int
	}
	want := summary{map[posting]Shape{}, map[string]int{}, map[string]int{}, 0, 0, len(documents)}
	for i, document := range documents {
		terms := a.Terms(document.Text)
		for _, term := range terms {
			at := posting{document.ID, term}
			want.Postings[at] = Shape{want.Postings[at].Count + 1, uint32(len(terms))}
			want.Occurrences[term]++
		}
		want.Tokens += len(terms)
		if len(terms) == 0 {
			want.Empty++
		}
		if number, found := x.Find(document.ID); !found || number != i {
			t.Fatalf("Find(%q) = %d, %t", document.ID, number, found)
		}
	}
	for at := range want.Postings {
		want.Documents[at.term]++
	}

	got := summary{map[posting]Shape{}, map[string]int{}, map[string]int{}, int(x.Tokens), x.Empty, x.Len()}
	for term := range want.Documents {
		number, _ := x.Lookup(term)
		got.Documents[term], got.Occurrences[term] = int(x.Documents[number]), int(x.Occurrences[number])
	}
	for _, segment := range x.Segments {
		for term, postings := range segment.All {
			var shape Shape
			for _, word := range postings {
				if word >= ShapeFlag {
					shape = segment.Shapes[word-ShapeFlag]
				} else {
					got.Postings[posting{x.ID(segment.First + int(word)), x.Term(term)}] = shape
				}
			}
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %.600s\nwant %.600s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func stored(t *testing.T, x *Index) (dir string, content []byte) {
	t.Helper()
	dir = t.TempDir()
	if err := x.Write(dir); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(dir, fileName))
	if err != nil {
		t.Fatal(err)
	}
	return dir, content
}

func TestBuildAndStore(t *testing.T) {
	a := english(t)
	for seed, n := range []int{0, 1, 2, 7, 8, 300} {
		documents := randomDocuments(uint64(seed), n)
		x := mustBuild(t, Builder{Analyzer: a, Workers: 1, SegmentSize: 7}, documents)
		checkIndex(t, x, a, documents)
		dir, content := stored(t, x)
		read, err := Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		checkIndex(t, read, a, documents)

		_, parallel := stored(t, mustBuild(t, Builder{Analyzer: a, Workers: 5, SegmentSize: 7, BatchBytes: 50, MemoSize: 8}, documents))
		if !bytes.Equal(content, parallel) {
			t.Errorf("%d documents: the file depends on how the work was shared", n)
		}
	}
}

func TestFullSegments(t *testing.T) {
	documents := make([]datasets.Document, SegmentSize+2)
	for i := range documents {
		documents[i] = datasets.Document{ID: fmt.Sprint(i), Text: fmt.Sprint("flood ", i%1000)}
	}
	var many strings.Builder // has more terms than a segment has room for shapes
	for i := range SegmentSize + 1 {
		fmt.Fprint(&many, i, " ")
	}
	documents = append(documents, datasets.Document{ID: "many", Text: many.String()})
	a := english(t)
	dir, _ := stored(t, mustBuild(t, Builder{Analyzer: a}, documents))
	x, err := Read(dir)
	if err != nil || x.Segments[0].Size != SegmentSize {
		t.Fatalf("want a full segment, got the error %v", err)
	}
	checkIndex(t, x, a, documents)
}

func TestDamageIsRefused(t *testing.T) {
	dir, content := stored(t, mustBuild(t, Builder{Analyzer: english(t), SegmentSize: 2}, randomDocuments(3, 3)))
	for i := range content {
		flipped := bytes.Clone(content)
		flipped[i] ^= 0x41
		for kind, damaged := range map[string][]byte{"changed": flipped, "cut": content[:i], "inserted": append(content[:i+1:i+1], content[i:]...)} {
			path := filepath.Join(dir, fileName) // writing over it would make some file systems wait for the disk
			if err := errors.Join(os.Remove(path), os.WriteFile(path, damaged, 0o666)); err != nil {
				t.Fatal(err)
			}
			if _, err := Read(dir); !errors.Is(err, errDamaged) {
				t.Fatalf("%s at byte %d: got %v", kind, i, err)
			}
		}
	}
}

func TestBuildStops(t *testing.T) {
	b, broken := Builder{Analyzer: english(t), BatchBytes: 10}, errors.New("broken row")
	_, err := b.Build(t.Context(), func(yield func(datasets.Document, error) bool) {
		_ = yield(datasets.Document{ID: "1", Text: "a flood in the city"}, nil) && yield(datasets.Document{}, broken)
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v, want the corpus's error", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, err = b.Build(ctx, func(yield func(datasets.Document, error) bool) {
		for yield(datasets.Document{Text: "without end"}, nil) {
			cancel()
		}
	})
	cancel()
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}
