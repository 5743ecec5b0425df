package grid

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/settings"
)

// A folder is the value of a dataset's key "folder". That key is replaced by the keys of the
// files in the folder, which are then checksummed, bundled and guarded like any others.
type folder struct {
	path   string
	finder *files.Finder
}

// find returns the name of a file in the folder, as it is or gzipped.
func (f folder) find(file string) (name string, found bool) {
	name = path.Join(filepath.ToSlash(f.path), file)
	return f.finder.First(name, name+".gz")
}

// takeFolder replaces the key "folder" by the files that all splits share, but for those that the
// table names itself. It returns nil if the format or the table has no such key.
func takeFolder(format datasets.Format, table Table, finder *files.Finder) (*folder, error) {
	if format.Folder == nil || table["folder"] == nil {
		return nil, nil
	}
	name, isText := table["folder"].(string)
	if !isText {
		return nil, errors.New(`key "folder": want a folder's path in quotes`)
	}
	delete(table, "folder")
	f := &folder{name, finder}
	for key, file := range format.Folder.Files {
		if table[key] == nil {
			table[key], _ = f.find(file)
		}
	}
	return f, nil
}

// expandFolder replaces the key "folder" of a dataset's table by its shared files and its splits.
func expandFolder(format datasets.Format, table Table, finder *files.Finder) error {
	f, err := takeFolder(format, table, finder)
	if f == nil {
		return err
	}
	declared, _ := table["splits"].(Table)
	for split, file := range format.Folder.Splits {
		name, found := f.find(file)
		own, isTable := table[split].(Table)
		switch {
		case isTable && own["path"] == nil:
			own = maps.Clone(own)
			own["path"], table[split] = name, own
		case found && table[split] == nil && declared[split] == nil:
			table[split] = name
		}
	}
	// The folder is missing, so a split is named for the error that says where its file was sought.
	if declared == nil && !slices.ContainsFunc(splits.Standard(), func(split string) bool { return table[split] != nil }) {
		table[splits.Test], _ = f.find(format.Folder.Splits[splits.Test])
	}
	return nil
}

// splitsOfFolders returns the files of all splits whose format finds them in a folder.
func splitsOfFolders(g *Grid) (sources []settings.Source) {
	for _, d := range g.Datasets {
		for _, split := range d.Splits {
			if split.Format.Folder != nil {
				sources = append(sources, split.File())
			}
		}
	}
	return sources
}
