package cli

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/stages"
)

// partialPrefix begins the name of a folder in which a stage is being built.
const partialPrefix = ".partial-"

// A storedStage is one folder under CACHE/stages.
type storedStage struct {
	path, kind string
	bytes      int64
	written    time.Time // of the newest thing in it
}

// storedStages lists the whole stages in a cache, and the folders of unfinished
// ones. Anything else that lies there is not claimgrid's, and is passed over.
func storedStages(cache string) (whole, partial []storedStage, err error) {
	dir := stages.Folder(cache)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	stageName := regexp.MustCompile(`^(.+)-[0-9a-f]{32}$`)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch match := stageName.FindStringSubmatch(entry.Name()); {
		case !entry.IsDir():
		case strings.HasPrefix(entry.Name(), partialPrefix):
			partial = append(partial, measureStage(path, ""))
		case match != nil:
			whole = append(whole, measureStage(path, match[1]))
		}
	}
	return whole, partial, err
}

// storedManifests lists the folders by which reruns find cells unchanged. They are deleted with the stages.
func storedManifests(cache string) (all []storedStage) {
	dir := experiments.ManifestsFolder(cache)
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		all = append(all, measureStage(filepath.Join(dir, entry.Name()), ""))
	}
	return all
}

func measureStage(path, kind string) storedStage {
	stage := storedStage{path: path, kind: kind}
	// Errors are passed over, since a run may be changing the folder.
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			stage.bytes += info.Size()
		}
		if err == nil && info.ModTime().After(stage.written) {
			stage.written = info.ModTime()
		}
		return nil
	})
	return stage
}

// remove moves the folder aside first, so that no run finds half a stage.
func (s storedStage) remove() error {
	aside := filepath.Join(filepath.Dir(s.path), partialPrefix+filepath.Base(s.path))
	if err := errors.Join(os.RemoveAll(aside), os.Rename(s.path, aside)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(aside)
}

// stageTable sums stages by kind.
func stageTable(stages []storedStage) *table.Table {
	byKind := map[string][]storedStage{}
	for _, stage := range stages {
		byKind[stage.kind] = append(byKind[stage.kind], stage)
	}
	t := table.New(1, "stage", "stored", "size", "newest")
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		var bytes int64
		for _, stage := range byKind[kind] {
			bytes += stage.bytes
		}
		newest := slices.MaxFunc(byKind[kind], func(a, b storedStage) int { return a.written.Compare(b.written) })
		t.Add(kind, strconv.Itoa(len(byKind[kind])), humanize.IBytes(uint64(bytes)), newest.written.Format(time.DateOnly))
	}
	return t
}
