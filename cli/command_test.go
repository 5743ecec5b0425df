package cli_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// memorizer is the user's program in the scripts. It gives an item the label of the training row with the same text,
// or else that of the file in its argument. It logs each start, and acts on the words "fail" and "crash".
func memorizer() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	var first struct {
		Train, Corpus string
		Params        struct{ Label string }
	}
	_ = json.Unmarshal(lines.Bytes(), &first)
	type row struct {
		ID, Text string
		Gold     struct{ Label string }
	}
	known := map[string]string{}
	train, _ := os.ReadFile(first.Train)
	for line := range strings.Lines(string(train)) {
		var r row
		_ = json.Unmarshal([]byte(line), &r)
		known[r.Text] = r.Gold.Label
	}
	corpus, _ := os.ReadFile(first.Corpus)
	log, _ := os.OpenFile("log", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	fmt.Fprintf(log, "started with %d rows: %s\n%s", len(known), lines.Text(), corpus)
	usual, _ := os.ReadFile(os.Args[1])
	for lines.Scan() {
		fmt.Fprintf(log, "%s\n", lines.Text())
		var r row
		_ = json.Unmarshal(lines.Bytes(), &r)
		reply := map[string]any{"id": r.ID, "label": cmp.Or(known[r.Text], first.Params.Label, strings.TrimSpace(string(usual)))}
		switch r.Text {
		case "crash":
			fmt.Fprintln(os.Stderr, "out of memory")
			os.Exit(9)
		case "fail":
			reply["error"] = "no idea"
		case "rank":
			reply["ranking"] = []map[string]any{{"id": "d1", "score": 1}, {"id": "d2", "score": 2}}
		}
		_ = json.NewEncoder(os.Stdout).Encode(reply)
	}
}
