package retrievers

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// A textFile holds a record for each document: its id, its text and their checksum. Then comes a textEntry for each, sorted by
// hash; then the last hash of each page of entries; then a textTrailer. Only those last hashes are held in memory.
type textFile struct {
	file       *os.File
	trailer    textTrailer
	lastHashes []uint64
	inJSON     bool // the corpus has fields, so each text is its whole document in JSON
}

const (
	textFileLayout  = 2
	textFileName    = "texts"
	textEntrySize   = 24
	textTrailerSize = 16
	textPageEntries = 128
)

type textEntry struct {
	hash, offset     uint64
	idSize, textSize uint32
}

func (e textEntry) appendTo(raw []byte) []byte {
	order := binary.LittleEndian
	return order.AppendUint32(order.AppendUint32(order.AppendUint64(order.AppendUint64(raw, e.hash), e.offset), e.idSize), e.textSize)
}

func parseTextEntry(raw []byte) textEntry {
	order := binary.LittleEndian
	return textEntry{order.Uint64(raw), order.Uint64(raw[8:]), order.Uint32(raw[16:]), order.Uint32(raw[20:])}
}

// A textTrailer has the offset and the number of the entries.
type textTrailer struct{ Offset, Entries int64 }

func (f *textFile) damaged() error {
	return fmt.Errorf("the copy is damaged: delete the folder %s, and run again", filepath.Dir(f.file.Name()))
}

func hashOfID(id string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	return hash.Sum64()
}

func writeTextFile(ctx context.Context, dir string, corpus *datasets.Corpus) error {
	file, err := os.Create(filepath.Join(dir, textFileName))
	if err != nil {
		return fault.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriterSize(file, 1<<20) // it keeps its first error for Flush
	var entries []textEntry
	var offset int64
	var record []byte
	for document, err := range corpus.Documents {
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			return err
		}
		if corpus.HasFields {
			whole, _ := json.Marshal(document) // it holds only texts
			document.Text = string(whole)
		}
		entries = append(entries, textEntry{hashOfID(document.ID), uint64(offset), uint32(len(document.ID)), uint32(len(document.Text))})
		record = append(append(record[:0], document.ID...), document.Text...)
		record = binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record))
		_, _ = out.Write(record)
		offset += int64(len(record))
	}
	slices.SortFunc(entries, func(a, b textEntry) int { return cmp.Compare(a.hash, b.hash) })
	var lastHashes []uint64
	for page := range slices.Chunk(entries, textPageEntries) {
		for _, e := range page {
			_, _ = out.Write(e.appendTo(out.AvailableBuffer()))
		}
		lastHashes = append(lastHashes, page[len(page)-1].hash)
	}
	_ = binary.Write(out, binary.LittleEndian, lastHashes)
	_ = binary.Write(out, binary.LittleEndian, textTrailer{offset, int64(len(entries))})
	return fault.Fatal(errors.Join(out.Flush(), file.Close()))
}

func openTextFile(dir string, inJSON bool) (textStore, error) {
	file, err := os.Open(filepath.Join(dir, textFileName))
	if err != nil {
		return nil, err
	}
	f := &textFile{file: file, inJSON: inJSON}
	if err := f.readEnd(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func (f *textFile) readEnd() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	end := info.Size() - textTrailerSize
	if err := f.decode(end, &f.trailer); err != nil {
		return err
	}
	entries := f.trailer.Entries
	pages := (entries + textPageEntries - 1) / textPageEntries
	if entries < 0 || entries > end || f.trailer.Offset+entries*textEntrySize+8*pages != end {
		return f.damaged()
	}
	f.lastHashes = make([]uint64, pages)
	return f.decode(end-8*pages, f.lastHashes)
}

func (f *textFile) decode(offset int64, into any) error {
	raw := make([]byte, binary.Size(into))
	if _, err := f.file.ReadAt(raw, offset); err != nil {
		return err
	}
	_, err := binary.Decode(raw, binary.LittleEndian, into)
	return err
}

// Close lets the graph of stages release the file.
func (f *textFile) Close() error { return f.file.Close() }

func (f *textFile) document(id string) (document datasets.Document, ok bool, err error) {
	text, ok, err := f.text(id)
	if ok && f.inJSON {
		err = json.Unmarshal([]byte(text), &document)
		return document, ok, err
	}
	return datasets.Document{ID: id, Text: text}, ok, err
}

func (f *textFile) text(id string) (string, bool, error) {
	hash := hashOfID(id)
	page, _ := slices.BinarySearch(f.lastHashes, hash)
	for first := int64(page) * textPageEntries; first < f.trailer.Entries; first += textPageEntries {
		entries := make([]byte, min(textPageEntries, f.trailer.Entries-first)*textEntrySize)
		if _, err := f.file.ReadAt(entries, f.trailer.Offset+first*textEntrySize); err != nil {
			return "", false, err
		}
		for raw := range slices.Chunk(entries, textEntrySize) {
			switch e := parseTextEntry(raw); {
			case e.hash > hash:
				return "", false, nil
			case e.hash == hash:
				if storedID, text, err := f.record(e); err != nil || storedID == id {
					return text, err == nil, err
				}
			}
		}
	}
	return "", false, nil
}

func (f *textFile) record(e textEntry) (id, text string, _ error) {
	size := uint64(e.idSize) + uint64(e.textSize)
	if size > uint64(f.trailer.Offset) {
		return "", "", f.damaged()
	}
	record := make([]byte, size+crc32.Size)
	_, err := f.file.ReadAt(record, int64(e.offset))
	if err != nil || binary.LittleEndian.Uint32(record[size:]) != crc32.ChecksumIEEE(record[:size]) {
		return "", "", f.damaged()
	}
	return string(record[:e.idSize]), string(record[e.idSize:size]), nil
}
