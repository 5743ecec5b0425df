package metrics_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
)

var verdicts = metrics.Options{Labels: []string{"True", "False", "Half: True"}}

func TestCanonicalNames(t *testing.T) {
	for typed, want := range map[string]string{
		" r@05 ":               "R@5",
		"map":                  "MAP",
		"Map@5:REL=2":          "MAP@5:rel=2",
		"map:rel=1":            "MAP",
		"NDCG@10":              "nDCG@10",
		"p@5:rel=3":            "P@5:rel=3",
		"p:true":               "P:True",
		"f1:half: true":        "F1:Half: True",
		"MACRO-f1":             "macro-F1",
		"rouge-l:Stem:Unicode": "ROUGE-L:unicode:stem",
		"meteor:NLTK3.10":      "METEOR:nltk3.10",
		"CHRF:corpus":          "chrF:corpus",
	} {
		if got := mustParse(t, verdicts, typed, want); len(got) != 1 || got[0].Name != want {
			t.Errorf("%q gave %+v, want only %s", typed, got, want)
		}
	}
}

func TestBadNames(t *testing.T) {
	for typed, want := range map[string]string{
		"METOER":                    `did you mean "METEOR"?`,
		"nDGC@10":                   `did you mean "nDCG@10"?`,
		"bleu":                      "choose from",
		"":                          "choose from",
		"R":                         "write it as R@k or R:LABEL",
		"R@k":                       "as in R@5",
		"R@0":                       "whole number from 1",
		"P@99999999999999999999":    "whole number from 1",
		"F1:":                       "a label must follow",
		"F1:Ture":                   `did you mean "True"?`,
		"MAP:rel":                   "as in rel=2",
		"MAP:rel=0":                 "whole number from 1",
		"MAP:rel=2:rel=3":           "given twice",
		"nDCG@5:rel=2":              `unknown variant "rel"`,
		"ROUGE-1:stems":             `did you mean "stem"?`,
		"ROUGE-1:stem=0":            "takes no value",
		"METEOR:unicode:whitespace": "choose one",
	} {
		_, err := metrics.Parse(metrics.Builtins(), []string{typed}, verdicts)
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", typed, err, want)
		}
	}
}

func TestEveryVariantHasItsOwnSignature(t *testing.T) {
	seen := map[string]string{}
	for _, d := range metrics.Builtins() {
		name := strings.NewReplacer("@k", "@5", "LABEL", "True").Replace(d.Name)
		names := []string{name}
		for _, v := range d.Variants {
			if !strings.HasPrefix(name, "ROUGE") || v.Name != "unicode" { // which only spells out the default
				names = append(names, name+":"+v.Name+map[bool]string{true: "=2"}[v.Default > 0])
			}
		}
		if name == "SciFact" { // which needs a level
			names = append(names[1:5], "SciFact:sentence:P", "SciFact:sentence:R")
		}
		for _, m := range mustParse(t, verdicts, names...) {
			if other, ok := seen[m.Signature]; ok || m.Kind != d.Kind || !strings.HasPrefix(m.Signature, name) {
				t.Errorf("%s has kind %q and signature %q (also of %q)", m.Name, m.Kind, m.Signature, other)
			}
			seen[m.Signature] = m.Name
		}
	}
}

func TestDefinitionWithoutAFunction(t *testing.T) {
	empty := metrics.Definition{Name: "empty", Build: func(metrics.Request) (metrics.Metric, error) { return metrics.Metric{}, nil }}
	if _, err := metrics.Parse([]metrics.Definition{empty}, []string{"empty"}, metrics.Options{}); err == nil {
		t.Error("accepted")
	}
}
