package cli_test

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestAModelWithoutAPriceHasAnUnknownCost(t *testing.T) {
	p := newProject(t, 4, shorten)
	config := "task = 'normalize'\n[[dataset]]\nname = 'deu'\nformat = 'ct25-claimnorm'\ndev = 'dev.csv'\n"
	for name, prices := range map[string]string{
		"paid": "input_price = 1000\noutput_price = 1000", "free": "input_price = 0\noutput_price = 0",
		"unpriced": "", "half": "input_price = 1000",
	} {
		config += fmt.Sprintf("[models.%s]\nprovider = 'openai'\nbase_url = %q\nmodel = %[1]q\n%[3]s\n", name, p.server.URL, prices)
		config += fmt.Sprintf("[[system]]\nname = %q\nmethod = 'zero-shot'\nmodel = %[1]q\n", name)
	}
	p.write("grid.toml", config)
	stdout, stderr := p.claimgrid(0, p.runArgs("out")...)

	rows, err := csv.NewReader(strings.NewReader(p.read("out/tables/scores.csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	stored := map[string]string{}
	for _, row := range rows {
		stored[row[slices.Index(rows[0], "system")]] = row[slices.Index(rows[0], "cost")]
	}
	for system, want := range map[string]struct{ shown, stored string }{
		"paid": {`0\.\d*[1-9]\d*`, `0\.\d+`}, "free": {"0.0000", "0"}, "copy": {"0.0000", "0"}, "unpriced": {"unknown", ""}, "half": {"unknown", ""},
	} {
		if !regexp.MustCompile(`│ ` + system + ` .* ` + want.shown + ` │\n`).MatchString(stdout) {
			t.Errorf("the cost of %s is not %s in:\n%s", system, want.shown, stdout)
		}
		if !regexp.MustCompile("^" + want.stored + "$").MatchString(stored[system]) {
			t.Errorf("the CSV has the cost %q for %s", stored[system], system)
		}
	}
	if !regexp.MustCompile(`model unpriced: .*; cost unknown`).MatchString(stderr) {
		t.Errorf("the notice gives no unknown cost:\n%s", stderr)
	}
}
