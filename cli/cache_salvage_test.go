package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryCommandSalvagesADamagedCache(t *testing.T) {
	t.Parallel()
	const items, pageSize = 120, 4096
	p := newCallsProject(t, "", numberedPosts(items), plainReply)
	p.run(0)
	whole := p.read("cache/replies.db")
	export, _ := p.cache("export")
	p.write("replies.jsonl", export)

	commands := [][]string{
		p.runArgs("out"), p.runArgs("out", "--offline"), {"plan", p.path("grid.toml")},
		{"cache", "stats"}, {"cache", "export"}, {"cache", "import", p.path("replies.jsonl")}, {"cache", "prune", "--failed"},
		{"cache", "share"},
	}
	for i, command := range commands {
		for page := range 3 { // the header, and the roots of the table and its index
			cache := fmt.Sprint("cache-", i, "-", page)
			if err := os.Mkdir(p.path(cache), 0o777); err != nil {
				t.Fatal(err)
			}
			damaged := whole[:page*pageSize] + strings.Repeat("\x00", pageSize) + whole[(page+1)*pageSize:]
			if i%2 == page%2 {
				p.write(cache+"/replies.db", whole)
				p.claimgrid(0, "cache", "share", "--cache", p.path(cache))
			}
			p.write(cache+"/replies.db", damaged)
			_, said := p.claimgrid(0, append(command, "--cache", p.path(cache))...)
			contains(t, said, fmt.Sprint(items, " replies were salvaged"))

			kept, _ := filepath.Glob(p.path(cache + "/replies.db.damaged-*"))
			if len(kept) != 1 || p.read(cache+"/"+filepath.Base(kept[0])) != damaged {
				t.Errorf("%v, page %d: the damaged file is not kept as it was: %v", command, page, kept)
			}
			after, said := p.claimgrid(0, "cache", "export", "--cache", p.path(cache))
			if after != export || strings.Contains(said, "salvaged") {
				t.Errorf("%v, page %d: the cache is not whole again: %s", command, page, said)
			}
		}
	}
	p.wantChats(items)

	// The last page holds rows, and the run asks again for just those.
	p.write("cache/replies.db", whole[:len(whole)-pageSize]+strings.Repeat("\x00", pageSize))
	contains(t, p.run(0), "salvaged")
	if again := p.chats() - items; again < 1 || again > pageSize/100 {
		t.Errorf("%d replies were asked for again", again)
	}
	if after, _ := p.cache("export"); after != export {
		t.Error("the cache is not whole again")
	}
}

func TestReadingLeavesACacheInItsFormat(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, "testdata/formats/1")
	before := p.read("cache/replies.db")
	stats, _ := p.claimgrid(0, "cache", "stats", "--cache", p.path("cache"))
	export, _ := p.claimgrid(0, "cache", "export", "--cache", p.path("cache"))
	contains(t, stats, "chat")
	if got, want := strings.Count(export, "\n"), strings.Count(p.read("replies.jsonl"), "\n"); got != want {
		t.Errorf("%d lines were exported, want %d", got, want)
	}
	p.claimgrid(0, "bundle", p.path("results"), "--out", p.path("new.zip"), "--cache", p.path("cache"), "--data", p.dir)
	if p.read("cache/replies.db") != before {
		t.Error("the cache was changed")
	}
}
