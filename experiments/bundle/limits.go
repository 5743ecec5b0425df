package bundle

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/claimgrid/claimgrid/results/folders"
)

// What a bundle may ask of the machine grows with its own size, so that a small
// file can fill neither the disk nor the memory. Real results shrink 5 to 30
// times, and take several bytes of a bundle for each JSON value.
const (
	freeDisk, diskPerByte     = 256 << 20, 200 // bytes unpacked
	freeMemory, memoryPerByte = 8 << 20, 50    // bytes of one line, and of all the files that are read whole
	freeValues, valuesPerByte = 200_000, 1     // JSON values in the summary, or in one line

	// A config takes some hundred times its size to parse. Real ones have under 20 KB.
	maxConfig = 256 << 10
)

// checkSize refuses a bundle of the given size that is past a limit.
func checkSize(archive *zip.Reader, size uint64) error {
	// The zip reader stops an entry at its stated size, so stated sizes can be trusted.
	disk, memory := freeDisk+diskPerByte*size, freeMemory+memoryPerByte*size
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > disk {
			return fmt.Errorf("it would unpack to more than %d MB and %d times its size, as no real bundle does", freeDisk>>20, diskPerByte)
		}
		disk -= entry.UncompressedSize64
		if entry.Name == path.Join(resultsEntry, folders.ConfigFile) && entry.UncompressedSize64 > maxConfig {
			return fmt.Errorf("its config is larger than the limit of %d KB", maxConfig>>10)
		}
		if isReadByLine(entry.Name) {
			continue
		}
		if entry.UncompressedSize64 > memory {
			return fmt.Errorf("with %s, its summary, config, prompts and data would unpack to "+
				"more than the limit of %d MB and %d times its size", entry.Name, freeMemory>>20, memoryPerByte)
		}
		memory -= entry.UncompressedSize64
	}
	for _, entry := range archive.File {
		if !isReadByLine(entry.Name) && path.Ext(entry.Name) != ".json" {
			continue
		}
		meter := &recordMeter{
			byLine: isReadByLine(entry.Name), maxBytes: freeMemory + memoryPerByte*size, maxValues: freeValues + valuesPerByte*size,
		}
		if err := meter.read(entry); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	return nil
}

func isReadByLine(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".trec")
}

// A recordMeter measures JSON before it is decoded, since the three bytes "{},"
// decode to a whole cell. A record is a line, or else the whole file.
type recordMeter struct {
	byLine              bool
	maxBytes, maxValues uint64

	bytes, values   uint64 // of the record so far
	quoted, escaped bool
}

func (m *recordMeter) read(entry *zip.File) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(m, content)
	return err
}

func (m *recordMeter) Write(data []byte) (int, error) {
	for i, c := range data {
		m.bytes++
		switch {
		case c == '\n' && m.byLine:
			m.bytes, m.values, m.quoted, m.escaped = 0, 0, false, false
		case m.escaped:
			m.escaped = false
		case c == '"':
			m.quoted = !m.quoted
		case m.quoted:
			m.escaped = c == '\\'
		case c == ',' || c == '{' || c == '[':
			m.values++
		}
		if m.bytes > m.maxBytes {
			return i, fmt.Errorf("a line is longer than the limit of %d MB and %d times the bundle's size", freeMemory>>20, memoryPerByte)
		}
		if m.values > m.maxValues {
			return i, fmt.Errorf("a record has more values than the limit of %d and one for each byte of the bundle", freeValues)
		}
	}
	return len(data), nil
}
