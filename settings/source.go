package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/stamp"
)

// A Source is the value of a File, Prompt or ProgramFiles key. Results depend on its
// checksum and never on where it lies.
type Source struct {
	Name   string // as the user wrote it, for messages
	Path   string // where it lies; empty for a built-in prompt, and the folder that a program runs in
	SHA256 string
	Text   string     // a prompt's content
	Stamp  stamp.File // of a data file, from before its checksum was taken

	BuiltIn bool // a prompt that comes with claimgrid, and not from the user

	// These are set for a ProgramFiles key.
	Program *Program
	Edited  time.Time // when the newest of its files was
}

// FileSource checksums the file at path.
func FileSource(path string) (Source, error) {
	f, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
	case info.IsDir():
		return Source{}, fmt.Errorf("%s is a folder: name a file in it, or join its parts into one", path)
	case !info.Mode().IsRegular():
		return Source{}, fmt.Errorf("%s is not a regular file", path)
	}
	before, hash := stamp.Of(path), sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return Source{}, err
	}
	return Source{Name: path, Path: path, SHA256: hex.EncodeToString(hash.Sum(nil)), Stamp: before}, nil
}

// CheckUnchanged refuses a data file that no longer has its checksum. Call it after reading
// the file, or else what is made of an edited file would be stored as that of the former one.
func (s Source) CheckUnchanged() error {
	if s.Stamp == (stamp.File{}) || stamp.Of(s.Path) == s.Stamp {
		return nil
	}
	if now, err := FileSource(s.Path); err != nil || now.SHA256 != s.SHA256 {
		return fault.Inputf("%s has changed or gone since this run began: run again", s.Name)
	}
	return nil
}

// PromptSource returns the source of a prompt with the given text.
func PromptSource(name, text string) Source {
	sum := sha256.Sum256([]byte(text))
	return Source{Name: name, SHA256: hex.EncodeToString(sum[:]), Text: text}
}
