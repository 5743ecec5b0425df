package cli_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

var (
	repository = os.DirFS("..")
	codeBlock  = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
)

// readFiles returns the text of the files under a folder that have an extension, by path.
func readFiles(t *testing.T, folder, extension string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(repository, folder, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path.Ext(name) == extension {
			text, err := fs.ReadFile(repository, name)
			files[name] = string(text)
			return err
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files that end in %s: %v", len(files), extension, err)
	}
	return files
}

// manualPages returns the Markdown files of the repository, by path.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	pages := readFiles(t, "docs", ".md")
	for _, name := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "benchmarks/README.md", "configs/demo/README.md"} {
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

func codeBlocks(page, language string) (blocks []string) {
	for _, match := range codeBlock.FindAllStringSubmatch(page, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

// anchors returns the names by which links can point to a page's headings.
func anchors(page string) (names []string) {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\pL\pN _-]`)
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksToTheManualResolve(t *testing.T) {
	pages := manualPages(t)
	check := func(from, file, anchor string) {
		if _, err := fs.Stat(repository, file); err != nil {
			t.Errorf("%s points to %s, which does not exist", from, file)
		} else if anchor != "" && !slices.Contains(anchors(pages[file]), anchor) {
			t.Errorf("%s points to %s#%s, which is no heading", from, file, anchor)
		}
	}

	relativeLink := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	for name, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			file := name
			if link[1] != "" {
				file = path.Join(path.Dir(name), link[1])
			}
			check(name, file, link[2])
		}
	}

	mention := regexp.MustCompile(`(docs/[\w/-]+\.md)#?([\w-]*)`)
	for name, config := range readFiles(t, "configs", ".toml") {
		for _, link := range mention.FindAllStringSubmatch(config, -1) {
			check(name, link[1], link[2])
		}
	}
}

// A block of TOML that names a task is a whole config. It is run if it needs
// only the demo's data, and planned otherwise. TestTheManualsPythonRuns runs the one that needs Python.
func TestTheManualsConfigsWork(t *testing.T) {
	p := &project{T: t, dir: t.TempDir()}
	p.claimgrid(0, "init", p.dir)
	wholeConfigs := 0
	for name, page := range manualPages(t) {
		for _, block := range codeBlocks(page, "toml") {
			var config map[string]any
			if err := toml.Unmarshal([]byte(block), &config); err != nil {
				t.Errorf("%s: %v in\n%s", name, err, block)
			}
			if config["task"] == nil {
				continue
			}
			wholeConfigs++
			t.Run(name, func(t *testing.T) {
				p := &project{T: t, dir: p.dir}
				p.write("example.toml", block)
				args := []string{p.path("example.toml"), "--data", p.dir, "--cache", p.path("cache")}
				if config["models"] == nil && strings.Contains(block, `"data/`) && !strings.Contains(block, "python3") {
					p.claimgrid(0, slices.Concat([]string{"run", "--out", t.TempDir()}, args)...)
				} else {
					p.claimgrid(0, slices.Concat([]string{"plan"}, args)...)
				}
			})
		}
	}
	if wholeConfigs == 0 {
		t.Error("found no whole config")
	}
}

// The examples are compiled and run, so code that is quoted from them works.
func TestTheManualsGoCodeIsFromTheExamples(t *testing.T) {
	oneLine := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := oneLine(strings.Join(slices.Collect(maps.Values(readFiles(t, "examples", ".go"))), "\n"))
	for name, page := range manualPages(t) {
		for _, block := range codeBlocks(page, "go") {
			if !strings.Contains(examples, oneLine(block)) {
				t.Errorf("%s shows code that is in no file of examples/:\n%s", name, block)
			}
		}
	}
}
