package bundle

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
)

// write writes the zip file. The manifest comes last, since it counts the replies.
func (p *packing) write(w io.Writer) error {
	names, err := folders.Contents(p.run.folder, p.run.summary)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	deflater, _ := flate.NewWriter(nil, flate.DefaultCompression) // faster than the standard one; the level is valid
	archive.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
		deflater.Reset(entry)
		return deflater, nil
	})
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		err := addEntry(archive, path.Join(resultsEntry, name), func(w io.Writer) error { return p.writeResult(w, name) })
		if err != nil {
			return err
		}
	}
	for _, checksum := range slices.Sorted(maps.Keys(p.data)) {
		file := p.data[checksum]
		err := addEntry(archive, path.Join(dataEntry, checksum), func(w io.Writer) error {
			return copyEntry(w, os.DirFS(filepath.Dir(file)), filepath.Base(file))
		})
		if err != nil {
			return err
		}
	}
	p.Manifest = Manifest{Format: format, Version: experiments.Version(), Cells: len(p.run.summary.Cells)}
	if len(p.keys) > 0 {
		if err := addEntry(archive, repliesEntry, p.writeReplies); err != nil {
			return err
		}
	}
	err = addEntry(archive, manifestEntry, func(w io.Writer) error { return json.NewEncoder(w).Encode(p.Manifest) })
	return errors.Join(err, archive.Close())
}

func addEntry(archive *zip.Writer, name string, fill func(io.Writer) error) error {
	entry, err := archive.Create(name)
	if err != nil {
		return err
	}
	return fill(entry)
}

// writeResult writes a file of the run. A summary's warnings are those of the last
// command alone, which may have run few of the cells or found a stage ready. The
// bundle gets the warnings of the whole run, since those are what a replay gives.
func (p *packing) writeResult(w io.Writer, name string) error {
	summary, warnings := *p.run.summary, p.repeated.summary.Warnings
	if name != history.SummaryFile || p.run.isOlder() || slices.Equal(summary.Warnings, warnings) {
		return copyEntry(w, p.run.folder, name)
	}
	summary.Warnings = warnings
	text, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

func (p *packing) writeReplies(w io.Writer) error {
	replies, err := cache.OpenToRead(p.cache, nil)
	if err != nil {
		return err
	}
	defer replies.Close()
	p.Replies, err = replies.Export(w, slices.Sorted(maps.Keys(p.keys)))
	return err
}
