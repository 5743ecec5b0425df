package retrievers

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/stages"
)

// textsInMemory is the size in bytes above which a corpus's texts stay on disk.
const textsInMemory = 16 << 20

// A textStore finds a document by its id.
type textStore interface {
	document(id string) (document datasets.Document, ok bool, err error)
}

func storeOf(ctx context.Context, graph *stages.Graph, corpus *datasets.Corpus) (textStore, error) {
	key := stages.NewKey("texts", textFileLayout, corpus.Key)
	if corpus.Size > textsInMemory {
		build := func(ctx context.Context, dir string) error { return writeTextFile(ctx, dir, corpus) }
		open := func(dir string) (textStore, error) { return openTextFile(dir, corpus.HasFields) }
		return stages.Stored(ctx, graph, key, build, open)
	}
	return stages.Get(ctx, graph, key, func(context.Context) (textStore, error) {
		texts := textMap{}
		for document, err := range corpus.Documents {
			if err != nil {
				return nil, err
			}
			texts[document.ID] = document
		}
		return texts, nil
	})
}

type textMap map[string]datasets.Document

func (m textMap) document(id string) (datasets.Document, bool, error) {
	document, ok := m[id]
	return document, ok, nil
}

func (m textMap) add(documents []datasets.Document) {
	for _, document := range documents {
		m[document.ID] = document
	}
}

func (m textMap) lacking(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, held := m[id]
		return held
	})
}

func (m textMap) documents(ids []string) []datasets.Document {
	documents := make([]datasets.Document, len(ids))
	for i, id := range ids {
		documents[i] = m[id]
	}
	return documents
}

// A textFile holds each document's id and text, end to end; then a textEntry
// for each, sorted by hash; then the offset and the number of those entries.
// Entries are searched where they lie, so an open file takes no memory.
type textFile struct {
	file    *os.File
	trailer textTrailer
	inJSON  bool // the corpus has fields, so each text is its whole document in JSON
}

const (
	textFileLayout  = 1
	textFileName    = "texts"
	textEntrySize   = 24
	textTrailerSize = 16
)

type textEntry struct {
	Hash, Offset     uint64
	IDSize, TextSize uint32
}

type textTrailer struct{ Offset, Entries int64 }

var errTextFileDamaged = errors.New("the file is damaged; delete its folder from the cache")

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
		_, _ = out.WriteString(document.ID)
		_, _ = out.WriteString(document.Text)
		offset += int64(len(document.ID) + len(document.Text))
	}
	slices.SortFunc(entries, func(a, b textEntry) int { return cmp.Compare(a.Hash, b.Hash) })
	for some := range slices.Chunk(entries, 1<<12) {
		_ = binary.Write(out, binary.LittleEndian, some)
	}
	_ = binary.Write(out, binary.LittleEndian, textTrailer{offset, int64(len(entries))})
	return fault.Fatal(errors.Join(out.Flush(), file.Close()))
}

func openTextFile(dir string, inJSON bool) (textStore, error) {
	file, err := os.Open(filepath.Join(dir, textFileName))
	if err != nil {
		return nil, err
	}
	f := &textFile{file: file, inJSON: inJSON}
	info, err := file.Stat()
	if err == nil {
		err = f.decode(info.Size()-textTrailerSize, &f.trailer)
	}
	if err == nil && f.trailer.Offset+f.trailer.Entries*textEntrySize+textTrailerSize != info.Size() {
		err = errTextFileDamaged
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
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
	var err error
	entry := func(i int) (e textEntry) {
		err = cmp.Or(err, f.decode(f.trailer.Offset+int64(i)*textEntrySize, &e))
		return e
	}
	hash, n := hashOfID(id), int(f.trailer.Entries)
	for i := sort.Search(n, func(i int) bool { return entry(i).Hash >= hash }); i < n; i++ {
		e := entry(i)
		if err != nil || e.Hash != hash {
			break
		}
		size := uint64(e.IDSize) + uint64(e.TextSize)
		if e.Offset+size > uint64(f.trailer.Offset) {
			return "", false, errTextFileDamaged
		}
		record := make([]byte, size)
		if _, err := f.file.ReadAt(record, int64(e.Offset)); err != nil {
			return "", false, err
		}
		if string(record[:e.IDSize]) == id {
			return string(record[e.IDSize:]), true, nil
		}
	}
	return "", false, err
}

func (f *textFile) decode(offset int64, into any) error {
	raw := make([]byte, binary.Size(into))
	if _, err := f.file.ReadAt(raw, offset); err != nil {
		return err
	}
	_, err := binary.Decode(raw, binary.LittleEndian, into)
	return err
}
