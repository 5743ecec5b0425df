package records

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// Each topic or document that is read has an id.
func FuzzMarkup(f *testing.F) {
	f.Add("<top>\n<num> Number: 051\n<title> Topic: a &amp; b\n<desc> x<y\n</top>")
	f.Add(`<?xml version="1.0"?><topics><topic number="1"><query>a</query></topic></topics>`)
	f.Add("<DOC><DOCNO>1</DOCNO><!-- c --><F P=1>a&hyph;b</F></DOC>\n<doc><docno>2</docno><br/></doc>")
	f.Add("<DOC><DOCNO>1</DOCNO><![CDATA[<b>a</b> &amp;]]><![CDATA[]]></DOC>")
	f.Add("301 ferry fares\n302 dam levels\n")
	f.Fuzz(func(t *testing.T, text string) {
		r := newReader("t", strings.NewReader(text), Layout{Header: Named().In, Texts: true})
		for row := range r.Rows() {
			if len(row.Values) != len(row.Names) || firstRecord.MatchString(text) && row.Get(Named(IDName)).Text == "" {
				t.Errorf("bad row %+v", row)
			}
		}
		if r.Err() != nil && !fault.IsInput(r.Err()) {
			t.Errorf("not an input error: %v", r.Err())
		}
	})
}

// Where a printed list is also JSON, the two readings agree.
func FuzzPrintedList(f *testing.F) {
	for _, seed := range []string{
		`['a', "b'c", 3]`, "[ 1.  2.\n 3.]", `[np.str_('\xe9'), np.int64(7)]`, `["a\n", -1e+3]`, "[]",
		`[{"a": [1]}]`, `[{'a': array([1], dtype=object), 2: (None,)}]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		printed, ok := parsePython(text)
		items := printed.Items
		list, _, isJSON := firstValue(text)
		if ok && isJSON && list.Kind == List && !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) && !reflect.DeepEqual(items, list.Items) {
			t.Errorf("got %v, but JSON gives %v", items, list.Items)
		}
	})
}

// Two paths that lead to the same value overlap, which is what keeps the gold from an input.
func FuzzPaths(f *testing.F) {
	const record = `{"a":[{"b":"1","c":["2","3"]},{"b":"4","c":null}],"d":{"e":"5","f.g":"6"},"d.h":["7"]}`
	f.Add("a[].b", "A[1].b")
	f.Add("a[0].c", "a[].c[01]")
	f.Add("d.f.g", "d")
	f.Add("d.h[]", "d.h")
	f.Fuzz(func(t *testing.T, first, second string) {
		row := newReader("t.json", strings.NewReader(record), Layout{}).Peek()
		a, b := fmt.Sprint(plain(row.Get(Named(first)))), fmt.Sprint(plain(row.Get(Named(second))))
		if strings.ContainsFunc(a, func(r rune) bool { return unicode.IsDigit(r) && strings.ContainsRune(b, r) }) && !Named(first).Overlaps(Named(second)) {
			t.Errorf("%q gives %s and %q gives %s", first, a, second, b)
		}
	})
}
