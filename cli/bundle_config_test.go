package cli_test

import (
	"strings"
	"testing"
)

func TestReplayRefusesAConfigThatWouldFillTheMemory(t *testing.T) {
	t.Parallel()
	p := bundled(t, "--with-data")
	_, stderr := p.claimgrid(2, "replay", p.alter("config.toml", `^`, strings.Repeat("a.", 1_000_000)+"a = 1\n"), "--out", p.path("replayed"))
	contains(t, stderr, "larger than the limit of 256 KB")
	stdout, _ := p.claimgrid(1, "replay", p.alter("bundle.json", `"cells":\d+`, `"cells":99`), "--out", p.path("replayed"))
	contains(t, stdout, "counts 99 cells")
}

func TestBundleOfAShardNamesMerge(t *testing.T) {
	t.Parallel()
	p := newClusterProject(t, 2, shorten)
	_, stderr := p.claimgrid(2, "bundle", p.shard(0, 1, 2), "--out", p.path("run.zip"))
	contains(t, stderr, "claimgrid merge")
}
