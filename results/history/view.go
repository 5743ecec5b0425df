package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// A view is one run of a results folder as a file system. Its folders list the
// files that the run wrote; what was made from it later can be opened by name.
type view struct {
	dir    string
	number int
	files  Files
	old    *Format1Run // set if the folder has no history yet

	source fs.FileInfo // of what the view was read from, to tell when that changes
}

// Readers open a run once for each of its cells, and a run may list 100,000 of them.
// So the views last read are kept, up to mostViews of them.
var (
	views   = map[string]*view{}
	viewsMu sync.Mutex
)

const mostViews = 64

func loadOnce(dir string, number int) (*view, error) {
	begun, source := Begun(dir), dir
	if begun {
		source = filepath.Join(RunFolder(dir, number), ChecksumsFile)
	}
	info, err := os.Stat(source)
	if err != nil {
		return nil, err
	}
	viewsMu.Lock()
	defer viewsMu.Unlock()
	name := Name(dir, number)
	v := views[name]
	if v != nil && os.SameFile(v.source, info) && v.source.ModTime().Equal(info.ModTime()) && v.source.Size() == info.Size() {
		return v, nil
	}
	v = &view{dir: dir, number: number, source: info}
	if begun {
		v.files, err = ReadFiles(dir, number)
	} else {
		err = v.loadFormat1()
	}
	if err != nil {
		return nil, err
	}
	if len(views) >= mostViews {
		clear(views)
	}
	views[name] = v
	return v, nil
}

func (v *view) loadFormat1() error {
	runs, err := Format1Runs(v.dir)
	if err != nil {
		return err
	} else if v.number < 1 || v.number > len(runs) {
		return fs.ErrNotExist
	}
	v.old = runs[v.number-1]
	for name := range v.old.Sources {
		v.files = append(v.files, File{Path: name})
	}
	if v.old.Summary != nil {
		v.files = append(v.files, File{Path: SummaryFile})
	}
	v.files.Sort()
	return nil
}

// Open opens a file by its path from the top of a results folder.
func (v *view) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	i, listed := v.files.find(name)
	switch {
	case v.old != nil && v.old.Summary != nil && name == SummaryFile:
		return &madeFile{name: name, content: bytes.NewReader(v.old.Summary)}, nil
	case listed && v.old != nil:
		return os.Open(v.locate(i))
	case listed:
		return v.openChecked(i)
	case name == "." || len(v.files.At(name)) > 0:
		return &madeFile{name: name, content: new(bytes.Reader), entries: v.entries(name)}, nil
	}
	home := v.home()
	if v.old != nil && name == PlacesFile { // format 1 kept only the newest run's
		home = v.dir
	}
	if home == "" || IsPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return os.DirFS(home).Open(name)
}

func (v *view) home() string {
	if v.old != nil {
		return v.old.Home
	}
	return Home(v.dir, v.number)
}

// locate returns where a listed file lies now.
func (v *view) locate(i int) string {
	name := v.files[i].Path
	part := PartOf(name)
	if v.old != nil {
		return v.old.Sources[name]
	} else if part == "" {
		return filepath.Join(RunFolder(v.dir, v.number), filepath.FromSlash(name))
	}
	stored := filepath.Join(v.dir, Folder, v.files.At(part).StoredName())
	if Exists(stored) {
		return filepath.Join(stored, filepath.FromSlash(name[len(part):]))
	}
	return filepath.Join(v.dir, filepath.FromSlash(name))
}

func (v *view) openChecked(i int) (fs.File, error) {
	file, err := os.Open(v.locate(i))
	if err != nil {
		return nil, fmt.Errorf("a file of run %d is gone: %s", v.number, err.Error()) // and must not pass for one that the run never had
	}
	sum, err := Checksum(file)
	if err == nil && sum != v.files[i].Sum {
		err = fmt.Errorf("%s was changed after run %d wrote it: undo the change, or run that config again", file.Name(), v.number)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (v *view) entries(folder string) []fs.DirEntry {
	files, prefix := v.files, ""
	if folder != "." {
		files, prefix = v.files.At(folder), folder+"/"
	}
	entries := []fs.DirEntry{}
	for _, file := range files {
		name, _, nested := strings.Cut(file.Path[len(prefix):], "/")
		entries = append(entries, entry{v, prefix + name, nested})
	}
	return slices.Compact(entries)
}

// An entry is a file or a folder in a folder of a view.
type entry struct {
	view   *view
	path   string
	folder bool
}

func (e entry) Name() string               { return path.Base(e.path) }
func (e entry) IsDir() bool                { return e.folder }
func (e entry) Info() (fs.FileInfo, error) { return fs.Stat(e.view, e.path) }

func (e entry) Type() fs.FileMode {
	if e.folder {
		return fs.ModeDir
	}
	return 0
}

// A madeFile is a file or a folder that is not on the disk as such. It is its own fs.FileInfo.
type madeFile struct {
	name    string
	content *bytes.Reader
	entries []fs.DirEntry // not nil for a folder
}

func (f *madeFile) Read(p []byte) (int, error) { return f.content.Read(p) }
func (f *madeFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *madeFile) Close() error               { return nil }
func (f *madeFile) Name() string               { return path.Base(f.name) }
func (f *madeFile) Size() int64                { return f.content.Size() }
func (f *madeFile) ModTime() time.Time         { return time.Time{} }
func (f *madeFile) IsDir() bool                { return f.entries != nil }
func (f *madeFile) Sys() any                   { return nil }

func (f *madeFile) Mode() fs.FileMode {
	if f.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

func (f *madeFile) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.entries) == 0 {
		return nil, io.EOF
	} else if n <= 0 || n > len(f.entries) {
		n = len(f.entries)
	}
	read := f.entries[:n]
	f.entries = f.entries[n:]
	return read, nil
}
