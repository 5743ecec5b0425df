package server

import (
	"net/http"
	"strings"
	"testing"
)

func TestFieldsOfARequestReachThePrompt(t *testing.T) {
	config := strings.Replace(verifying, `corpus = "corpus.tsv"`, `corpus = "corpus.tsv"
fields = ["speaker"]
document_fields = ["source"]
field_columns = { speaker = "claim", source = "id" }`, 1) + `prompt = "fields.tmpl"`
	s := start(t, openSystems(t, config))
	for body, want := range map[string]string{
		with(`"evidence": ["The toll rose."], "fields": {"speaker": "Ann"}`):                                                  "True",
		with(`"evidence": ["The toll rose."], "fields": {"speaker": ["Ann", "never"]}`):                                       "False",
		with(`"evidence": [{"id": "x", "text": "The toll rose.", "fields": {"source": "never"}}], "fields": {"speaker": ""}`): "False",
	} {
		if r := s.post("verify", body); r.status != http.StatusOK || !strings.Contains(r.body, `"`+want+`"`) || strings.Contains(r.body, "no field") {
			t.Errorf("%s gives %s, want %s", body, r.body, want)
		}
	}
	for body, want := range map[string]string{
		with(`"evidence": ["The toll rose."]`):                                 `the request gives no field \"speaker\"`,
		with(`"fields": {"speakr": "Ann"}`):                                    `did you mean \"speaker\"`,
		with(`"fields": {"speaker": {"name": "Ann"}}`):                         "strings or lists of strings",
		with(`"evidence": [{"id": "x", "text": "t", "fields": {"url": "u"}}]`): `unknown field \"url\"`,
	} {
		if r := s.post("verify", body); !strings.Contains(r.body, want) {
			t.Errorf("%s gives %s, want %s", body, r.body, want)
		}
	}
}
