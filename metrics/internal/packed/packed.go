// Package packed opens the gzipped tables that are embedded in the program.
package packed

import (
	"compress/gzip"
	"encoding/binary"
	"io"
	"strings"
)

// Text unpacks a table. It panics on a damaged one, which is a fault of the build.
func Text(gzipped string) string {
	var text strings.Builder
	r, err := gzip.NewReader(strings.NewReader(gzipped))
	if err == nil {
		text.Grow(int(binary.LittleEndian.Uint32([]byte(gzipped[len(gzipped)-4:])))) // gzip ends with the size
		_, err = io.Copy(&text, r)
	}
	if err != nil {
		panic("an embedded table is damaged: " + err.Error())
	}
	return text.String()
}
