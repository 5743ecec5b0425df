package submission

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/datasets/records"
)

func isZip(content []byte) bool {
	return bytes.HasPrefix(content, []byte("PK\x03\x04")) || bytes.HasPrefix(content, []byte("PK\x05\x06"))
}

// zipOf returns a zip with one file. Its date is fixed, so the same content gives the same bytes.
func zipOf(name string, content []byte) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(0o644)
	member, err := archive.CreateHeader(header)
	if err == nil {
		_, err = member.Write(content)
	}
	err = errors.Join(err, archive.Close())
	return out.Bytes(), err
}

// unzip returns the name and the content of the one file in a zip.
func unzip(r *Report, content []byte) (string, []byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so any path is safe
		return "", nil, fmt.Errorf("the zip is damaged: %w", err)
	}
	var members []*zip.File
	for _, member := range archive.File {
		if strings.HasPrefix(member.Name, "__MACOSX/") || strings.HasSuffix(member.Name, ".DS_Store") {
			r.warning("the zip also holds %s, which macOS added", records.Quote(member.Name))
		} else if !member.FileInfo().IsDir() {
			members = append(members, member)
		}
	}
	if len(members) != 1 {
		return "", nil, fmt.Errorf("the zip holds %d files, and must hold one", len(members))
	}
	member, err := members[0].Open()
	if err != nil {
		return "", nil, fmt.Errorf("the zip is damaged: %w", err)
	}
	defer member.Close()
	content, err = readAll(records.Quote(members[0].Name), member)
	return members[0].Name, content, err
}
