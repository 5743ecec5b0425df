package catalog

import (
	"bytes"
	"compress/gzip"
	"strings"
)

// gzipped ends the path of a file that is kept packed.
const gzipped = ".gz"

// unpacked returns the content as the file's source has it. Content that is no whole gzip stream is returned as it is.
func (f File) unpacked(content []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil || !strings.HasSuffix(f.Path, gzipped) {
		return content
	}
	plain, err := readAtMost(largest, r)
	if err != nil {
		return content
	}
	return plain
}

// packed returns the content as a data folder has it. What a mirror has packed already keeps its bytes.
func (f File) packed(content []byte) []byte {
	if !strings.HasSuffix(f.Path, gzipped) || !bytes.Equal(f.unpacked(content), content) {
		return content
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}
