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
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A packed file may unpack to FreeUnpacked bytes, or to MaxRatio times its own
// size if that is more. Prose packs 3 to 10 times, so a corpus of any size passes.
const (
	FreeUnpacked = 64 << 20
	MaxRatio     = 100
)

// errWorkbook says that a zip is a workbook, which is not unpacked here.
var errWorkbook = errors.New("a workbook")

// unpack returns the name and the content of a plain, gzipped or zipped file, and whether it was packed.
func unpack(name string, file *os.File, info os.FileInfo) (string, *bufio.Reader, bool, error) {
	if info.IsDir() {
		return "", nil, false, fault.Inputf("%s is a folder: name a file in it", name)
	}
	raw := bufio.NewReaderSize(file, bufferSize)
	magic, err := raw.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", nil, false, describe(name, err)
	}
	var content io.Reader
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		content, err = gzip.NewReader(raw)
	case string(magic) == zipSignature, string(magic) == "PK\x05\x06":
		member, refusal := onlyMember(name, file, info.Size())
		if errors.Is(refusal, errWorkbook) {
			return name, raw, false, nil
		}
		if refusal != nil {
			return "", nil, false, describe(name, refusal)
		}
		name += ":" + member.Name
		content, err = member.Open()
	default:
		return name, raw, false, nil
	}
	if err != nil {
		return "", nil, false, describe(name, err)
	}
	content = &capped{name: name, from: content, packed: info.Size()}
	return name, bufio.NewReaderSize(content, bufferSize), true, nil
}

// onlyMember finds the one file in a zip, apart from what archivers add to it.
func onlyMember(name string, file io.ReaderAt, size int64) (*zip.File, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so any path is safe
		return nil, err
	}
	if slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == "xl/workbook.xml" }) {
		return nil, errWorkbook
	}
	var members []*zip.File
	for _, member := range archive.File {
		base := path.Base(member.Name)
		switch {
		case member.Name == "[Content_Types].xml", member.Name == "mimetype":
			return nil, fault.Inputf("%s is a document, or a workbook such as .ods or .xlsb, which is not read: save it as CSV or .xlsx", name)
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

// capped fails once too many bytes have come through for a file of its packed size.
type capped struct {
	name         string
	from         io.Reader
	read, packed int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.read += int64(n)
	if err := checkUnpacked(c.name, c.read, c.packed, "unpack it first"); err != nil {
		return 0, err
	}
	return n, err
}

func checkUnpacked(name string, unpacked, packed int64, cure string) error {
	if unpacked <= max(FreeUnpacked, MaxRatio*packed) {
		return nil
	}
	return fault.Inputf("%s unpacks to more than %d MiB and more than %d times its size, which is the limit: if it is real data, %s",
		name, FreeUnpacked>>20, MaxRatio, cure)
}
