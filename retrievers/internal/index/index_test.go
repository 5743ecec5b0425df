package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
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
	fields := []string{"the", "Flood", "floods,", "a-b-a", "x-y-z-x", "abcdefghijklmno", "abcdefghijklmnop", "\t", "é\x00", "น้ำท่วม", "abcdefg", "abcdefgh", "abcdefghi", strings.Repeat("long-", 20), strings.Repeat("x ", 20)}
	documents := make([]datasets.Document, n)
	for i := range documents {
		var text strings.Builder
		for range random.IntN([]int{12, 12, 12, 2 * fieldsAtOnce}[random.IntN(4)]) {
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
	err := x.Each(func(term uint32, p *Postings) {
		for _, run := range p.Runs {
			for i, held := range p.All[run.Start:run.End] {
				document := int(run.Segment)*x.SegmentSize + int(held.Document)
				got.Postings[posting{x.ID(document), x.Term(term)}] = p.Shapes[run.FirstShape+uint32(held.Shape)]
				if run.Start == 0 && i == 0 && x.FirstDocument(term) != document {
					t.Errorf("%q is first in document %d, not %d", x.Term(term), document, x.FirstDocument(term))
				}
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %.600s\nwant %.600s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func written(t *testing.T, b Builder, documents []datasets.Document) []byte {
	t.Helper()
	var content bytes.Buffer
	if err := b.Write(t.Context(), datasets.NewCorpus("test", documents).Documents, &content); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

// store makes a new file each time, since writing over one would make some file systems wait for the disk.
func store(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.RemoveAll(path), os.WriteFile(path, content, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestBuildAndStore(t *testing.T) {
	a, path := english(t), filepath.Join(t.TempDir(), "index")
	for seed, n := range []int{0, 1, 2, 7, 8, 300} {
		documents, b := randomDocuments(uint64(seed), n), Builder{Analyzer: a, Workers: 1, SegmentSize: 7}
		checkIndex(t, mustBuild(t, b, documents), a, documents)
		content := written(t, b, documents)
		store(t, path, content)
		for _, small := range []int64{0, smallFile} {
			x, err := open(path, nil, small)
			if err != nil {
				t.Fatal(err)
			}
			checkIndex(t, x, a, documents)
		}

		parallel := Builder{Analyzer: a, Workers: 5, SegmentSize: 7, BatchBytes: 50, BlockTokens: 100, MemoSize: 8}
		if !bytes.Equal(content, written(t, parallel, documents)) {
			t.Errorf("%d documents: the file depends on how the work was shared", n)
		}
	}
}

func TestFullSegmentsAndBlocks(t *testing.T) {
	documents := make([]datasets.Document, 2*SegmentSize+2)
	for i := range documents {
		documents[i] = datasets.Document{ID: fmt.Sprint(i), Text: fmt.Sprint("flood ", i%1000)}
	}
	documents = append(documents, datasets.Document{ID: "long", Text: strings.Repeat("flood ", tabledLengths) + "fire"})
	a := english(t)
	checkIndex(t, mustBuild(t, Builder{Analyzer: a}, documents), a, documents)
}

func TestDamageIsRefusedOrRepaired(t *testing.T) {
	a, path := english(t), filepath.Join(t.TempDir(), "index")
	documents := []datasets.Document{{ID: "1", Text: "flood fire"}, {ID: "2", Text: "the"}, {ID: "3", Text: "flood flood storm"}}
	content, repairs := written(t, Builder{Analyzer: a, SegmentSize: 2}, documents), 0
	rewrite := func(w io.Writer) error {
		repairs++
		_, err := w.Write(content)
		return err
	}
	for i := range content {
		flipped := bytes.Clone(content)
		flipped[i] ^= 0x41
		for kind, damaged := range map[string][]byte{"changed": flipped, "cut": content[:i], "inserted": append(content[:i+1:i+1], content[i:]...)} {
			store(t, path, damaged)
			if _, err := Open(path, nil); !errors.Is(err, errDamaged) {
				t.Fatalf("%s at byte %d of a small file: got %v", kind, i, err)
			}
			before := repairs
			x, err := open(path, rewrite, 0)
			if errors.Is(err, errDamaged) {
				continue
			}
			checkIndex(t, x, a, documents)
			if now, _ := os.ReadFile(path); repairs != before+1 || !bytes.Equal(now, content) {
				t.Fatalf("%s at byte %d: the file was not repaired once", kind, i)
			}
		}
	}
	if repairs == 0 {
		t.Error("opening read all postings")
	}
}

func TestFileThatGoesWhileInUse(t *testing.T) {
	a, path, documents := english(t), filepath.Join(t.TempDir(), "stage", "index"), randomDocuments(1, 5)
	content, unreadable := written(t, Builder{Analyzer: a}, documents), errors.New("the corpus has changed")
	rewritten, failure := content, error(nil)
	rewrite := func(w io.Writer) error {
		_, _ = w.Write(rewritten)
		return failure
	}
	if err := atomicfile.Write(path, rewrite); err != nil {
		t.Fatal(err)
	}
	x, err := open(path, rewrite, 0)
	if err = errors.Join(err, os.RemoveAll(filepath.Dir(path))); err != nil {
		t.Fatal(err)
	}
	failure = unreadable
	if _, err := x.Postings(0); !errors.Is(err, unreadable) || !fault.EndsRun(err) {
		t.Errorf("got %v, want the corpus's error", err)
	}
	rewritten, failure = written(t, Builder{Analyzer: a}, randomDocuments(2, 50)), nil
	if _, err := x.Postings(0); !errors.Is(err, errDamaged) || !fault.EndsRun(err) {
		t.Errorf("got %v from the index of another corpus", err)
	}
	rewritten = content
	checkIndex(t, x, a, documents)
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
