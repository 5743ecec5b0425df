package cli_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
)

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	subcommand := regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)
	queue, seen := [][]string{nil}, 0
	for ; len(queue) > 0; queue, seen = queue[1:], seen+1 {
		var help strings.Builder
		if status := cli.Main(t.Context(), slices.Concat(queue[0], []string{"--help"}), nil, &help, &help); status != 0 {
			t.Fatalf("%s: status %d", queue[0], status)
		}
		if !strings.Contains(help.String(), "Examples:\n") {
			t.Errorf("claimgrid %s has no example", strings.Join(queue[0], " "))
		}
		_, listed, _ := strings.Cut(help.String(), " Commands:")
		for _, match := range subcommand.FindAllStringSubmatch(listed, -1) {
			if name := match[1]; name != "help" && name != "completion" {
				queue = append(queue, slices.Concat(queue[0], []string{name}))
			}
		}
	}
	if seen < 20 {
		t.Errorf("found only %d commands", seen)
	}
}
