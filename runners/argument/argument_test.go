package argument

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
)

func TestParseReadsWhatTextWrites(t *testing.T) {
	premises := []answers.Premise{
		{Text: "Tolls rose.", Relation: Supports},
		{Text: "There were two attacks: one in May.", Relation: PartiallyAttacks},
		{Text: "Fees fell", Relation: Attacks},
		{Text: "Some [3] rose.", Relation: PartiallySupports},
	}
	text := Text(premises)
	for _, written := range []string{text, strings.ReplaceAll(text, "\n", " "), strings.ReplaceAll(text, "\n", "\r\n\r\n- ")} {
		if got, err := Parse(written); err != nil || !slices.Equal(got, premises) {
			t.Errorf("%q is read as %v, %v", written, got, err)
		}
	}
	if got, _ := Parse("1. partial_attack: Fees fell. [12]"); len(got) != 1 || got[0] != (answers.Premise{Text: "Fees fell.", Relation: PartiallyAttacks, Source: "12"}) {
		t.Errorf("got %v", got)
	}
	if got, err := Parse("none."); got != nil || err != nil {
		t.Errorf("None is read as %v, %v", got, err)
	}
	for _, bad := range []string{"", "Tolls rose.", "Well. Supports: it", "Supports:", "Supports: a\nRefutes: b"} {
		if got, err := Parse(bad); err == nil {
			t.Errorf("%q is read as %v", bad, got)
		}
	}
}

func TestTheGraphHoldsEveryTextAsText(t *testing.T) {
	const hostile = `</text><script>alert("1")</script> & more`
	long := strings.Repeat("Wide", 60)
	svg := SVG(hostile+"\x00\xff", []answers.Premise{
		{Text: long, Relation: Supports, Source: hostile},
		{Text: "ارتفعت الرسوم", Relation: PartiallyAttacks, Ungrounded: true},
		{Text: "Fees fell.", Relation: hostile},
	}, hostile)
	shown, edges := "", 0
	decoder := xml.NewDecoder(bytes.NewReader(svg))
	for inside := ""; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			inside = token.Name.Local
			if !slices.Contains([]string{"svg", "title", "desc", "rect", "text", "path"}, inside) {
				t.Errorf("it has the element %s", inside)
			} else if inside == "path" {
				edges++
			}
		case xml.CharData:
			line := strings.TrimSpace(string(token))
			if inside == "text" {
				shown += strings.ReplaceAll(line, " ", "")
				if length(line)*textSize > premiseWidth {
					t.Errorf("the line %q overflows", line)
				}
			}
		}
	}
	for want, n := range map[string]int{hostile: 4, long: 1, "Not found in the evidence": 1, "Partially attacks": 1} {
		if got := strings.Count(shown, strings.ReplaceAll(want, " ", "")); got != n {
			t.Errorf("%q is shown %d times, want %d", want, got, n)
		}
	}
	if edges != 2*3 || bytes.Count(svg, []byte(`direction="rtl"`)) != 1 {
		t.Errorf("the graph is\n%s", svg)
	}
	if bare := string(SVG("A claim", nil, "")); strings.Contains(bare, "<path") || strings.Contains(bare, "Verdict") || !strings.Contains(bare, "No premise") {
		t.Errorf("without premises the graph is\n%s", bare)
	}
}

func TestALineOfMarksIsNotCopiedForEachOne(t *testing.T) {
	text := "a" + strings.Repeat("\u0301", 10_000)
	var lines []string
	if n := testing.AllocsPerRun(1, func() { lines = wrap(text, 30) }); n > 100 || !slices.Equal(lines, []string{text}) {
		t.Errorf("%v allocations gave %d lines", n, len(lines))
	}
}
