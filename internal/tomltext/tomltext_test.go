package tomltext

import (
	"strings"
	"testing"
)

func TestDecodeKeepsEveryValue(t *testing.T) {
	for text, want := range map[string]string{
		"[[s]]\nc = [1]\n[[s]]\nc.a = [2]\nc.b = [3]":        "{s = [{c = [1]}, {c = {a = [2], b = [3]}}]}",
		"[[s]]\nc = {a = [1]}\n[[s]]\nc = [2]":               "{s = [{c = {a = [1]}}, {c = [2]}]}",
		"[m.a]\nx = 1\n[[s]]\n[m.b]\n[[d]]\n[s.grid]\nk = 2": "{d = [{}], m = {a = {x = 1}, b = {}}, s = [{grid = {k = 2}}]}",
		"[[d]]\n[[d.p]]\nx = 1\n  [[d.p]] # again\n[[d]]":    "{d = [{p = [{x = 1}, {}]}, {}]}",
		"a = [\n[[1]]\n]\nb = '''\n[[s]]\n'''":               `{a = [[[1]]], b = "[[s]]\n"}`,
		"a = [{b = {c = 1}}, {b = 'x'}, {b.c = 2}]":          "{a = [{b = {c = 1}}, {b = 'x'}, {b = {c = 2}}]}",
		`"a b" = [1.0, 1e-7, -inf, "it's", 'C:\x']`:          `{'a b' = [1.0, 0.0000001, -inf, "it's", 'C:\x']}`,
		"a = '" + strings.Repeat("[.", 50) + "'":             "{a = '" + strings.Repeat("[.", 50) + "'}",
	} {
		table, _, err := Decode(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := Inline(table); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"x = 1\n[[s]]\na = [1]\na.b = [2]":           "line 2 or below: s.a is given twice",
		"[[s]]\na.b = [2]\na = [1]":                  "s.a.b is given twice",
		"a.b = 2\na = 1":                             "a is given twice",
		"a = [{b.c = 1, b = 2}]":                     "a.b.c is given twice",
		"[[s]]\na.b = 1\n[[s]]\na = 1\na = 2":        "line 5",
		"[m]\nx = 1\n[[s]]\n[m]\nx = 2":              "line 3 or below: m.x is given twice",
		"s = [1]\n[[s]]":                             "s is given twice",
		"[[s]]\n[[s]]\nname = “x”":                   "line 3, column 8",
		"a = " + strings.Repeat("{a = ", 100_000):    "line 1: lists and tables are nested more than 32 deep",
		"\n" + strings.Repeat("a.", 100_000) + "a=1": "line 2: lists and tables are nested",
	} {
		if _, _, err := Decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnErrorDoesNotRepeatAPastedKey(t *testing.T) {
	for _, key := range []string{"AIzaSecretSecret12", "01234secret", "012345678901", "1234-56-78901234", "tsecretsecret"} {
		_, _, err := Decode("key = " + key)
		if err == nil || strings.Contains(err.Error(), key[:7]) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
