package tfidf

import (
	"math"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"I paid $1,200 — TWICE!": "i|paid|1|200|twice",
		"Ｃａｆe\u0301 café":        "café|café",
		"पुल बंद है":             "पुल|बंद|है",
		"桥在2020年关闭ok":            "桥|在|2020|年|关|闭|ok",
		"ปิดแล้ว":                "ปิ|ด|แ|ล้|ว",
		" ?! ¯ ❤\ufe0f":          "",
	} {
		if got := strings.Join(words(text), "|"); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

func TestVectorFollowsTheFormula(t *testing.T) {
	v := Learn([]string{"red red bus", "blue bus"}, 1)
	red, bus := 2*(1+math.Log(3./2)), 1.0
	got := v.Vector("red bus, red tram")
	if length := math.Hypot(red, bus); len(got) != 2 || math.Abs(got[0].Value-bus/length) > 1e-12 || math.Abs(got[1].Value-red/length) > 1e-12 {
		t.Errorf("vector %v", got)
	}
	if got := v.Vector("tram"); len(got) != 0 {
		t.Errorf("an unknown word gives %v", got)
	}
	if got := Learn([]string{"red red bus", "bus", ""}, 3).Size(); got != 5 {
		t.Errorf("%d terms, want two words, two pairs and a triple", got)
	}
}
