package textfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A packed file may unpack to FreeUnpacked bytes, or to MaxRatio times its own
// size if that is more. Prose packs 3 to 10 times, so a corpus of any size passes.
const (
	FreeUnpacked = 64 << 20
	MaxRatio     = 100
)

// unpack returns the content of a plain, gzipped or zipped file, and its name.
func unpack(name string, file *os.File) (string, *bufio.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return "", nil, describe(name, err)
	}
	if info.IsDir() {
		return "", nil, fault.Inputf("%s is a folder: name a file in it", name)
	}
	raw := bufio.NewReaderSize(file, bufferSize)
	magic, err := raw.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", nil, describe(name, err)
	}
	var content io.Reader
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		content, err = gzip.NewReader(raw)
	case string(magic) == "PK\x03\x04", string(magic) == "PK\x05\x06":
		member, refusal := onlyMember(name, file, info.Size())
		if refusal != nil {
			return "", nil, describe(name, refusal)
		}
		name += ":" + member.Name
		content, err = member.Open()
	default:
		return name, raw, nil
	}
	if err != nil {
		return "", nil, describe(name, err)
	}
	content = &capped{name: name, from: content, limit: max(FreeUnpacked, MaxRatio*info.Size())}
	return name, bufio.NewReaderSize(content, bufferSize), nil
}

// onlyMember finds the one file in a zip, apart from what archivers add to it.
func onlyMember(name string, file io.ReaderAt, size int64) (*zip.File, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so any path is safe
		return nil, err
	}
	var members []*zip.File
	for _, member := range archive.File {
		base := path.Base(member.Name)
		switch {
		case member.Name == "[Content_Types].xml", member.Name == "mimetype":
			return nil, fault.Inputf("%s is a workbook or document, not a text file: save it as CSV", name)
		case member.FileInfo().IsDir(), strings.HasPrefix(member.Name, "__MACOSX/"), strings.HasPrefix(base, "."), base == "Thumbs.db":
		default:
			members = append(members, member)
		}
	}
	switch {
	case len(members) == 0:
		return nil, fault.Inputf("%s is a zip with no file in it", name)
	case len(members) > 1:
		return nil, fault.Inputf("%s holds %d files, among them %q and %q: unpack it and name one",
			name, len(members), members[0].Name, members[1].Name)
	case members[0].Flags&1 != 0:
		return nil, fault.Inputf("%s is encrypted: unpack it first", name)
	}
	return members[0], nil
}

// capped fails once more than limit bytes have come through.
type capped struct {
	name        string
	from        io.Reader
	read, limit int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.read += int64(n)
	if c.read > c.limit {
		return 0, fault.Inputf("%s unpacks to more than %d MiB and more than %d times its size, which is the limit: "+
			"if it is real data, unpack it first", c.name, FreeUnpacked>>20, MaxRatio)
	}
	return n, err
}
