package compare

import (
	"strings"
	"testing"
)

func TestWhatCountsAsATestFile(t *testing.T) {
	for name, want := range map[string]bool{
		"test2.jsonl": true, "competition_test_stances.csv": true, "claims/test/tweets.queries.tsv": true, "test-gold/eng.csv": true,
		"dev-test.tsv": false, "test/dev.csv": false, "latest.csv": false, "protests.csv": false, "test/study/claims.csv": false,
	} {
		if got := TestFile(name, ""); (got != "") != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
	const englishTestGold = "977a09196c4779d5c23fbd8a5a784b5c1e92b27aede5843dbcfb0b883846b9c5"
	if got := TestFile("dev.csv", englishTestGold); !strings.Contains(got, "test-eng-gold.csv") {
		t.Errorf("a renamed test file gives %q", got)
	}
}
