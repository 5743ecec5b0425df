package bleveindex

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A manifest stands beside Bleve's files. Bleve maps them into memory without
// checking them, and would crash on one that is damaged.
type manifest struct {
	Documents, Empty int
	Checksum         uint32
}

const manifestName = "manifest.json"

func (m manifest) write(dir string) (err error) {
	m.Checksum, err = m.checksum(dir)
	if err != nil {
		return err
	}
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestName), data, 0o666)
}

func readManifest(dir string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, err
	}
	sum, err := m.checksum(dir)
	if err == nil && sum != m.Checksum {
		err = errors.New("the stored index is damaged")
	}
	return m, err
}

// checksum covers the counts, and the names and content of Bleve's files.
func (m manifest) checksum(dir string) (uint32, error) {
	sum, files := crc32.NewIEEE(), os.DirFS(dir)
	fmt.Fprintln(sum, m.Documents, m.Empty)
	err := fs.WalkDir(files, subfolder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := files.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		fmt.Fprintln(sum, path)
		_, err = io.Copy(sum, file)
		return err
	})
	return sum.Sum32(), err
}
