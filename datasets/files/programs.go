package files

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// Program returns the source of a user's program. Check reports whether its files could be read.
func (f *Finder) Program(program settings.Program) settings.Source {
	id := fileName{settings.ProgramFiles, program.Name()}
	source := f.remember(id, func() (settings.Source, error) { return f.readProgram(id, program) })
	source.Program = &program
	return source
}

func (f *Finder) readProgram(id fileName, program settings.Program) (settings.Source, error) {
	if f.stored == nil {
		return program.Source(f.ConfigDir)
	}
	record, recorded := f.record(id)
	switch {
	case !f.stored.Further && recorded: // its stored answers are all that is needed
		return settings.Source{SHA256: record.SHA256}, nil
	case !f.stored.Further:
		return settings.Source{}, fmt.Errorf("the program %s is not among those of the stored run", id.name)
	}
	folders := f.programFolders()
	for _, folder := range folders {
		if source, err := program.Source(folder); !recorded || source.SHA256 == record.SHA256 {
			return source, err
		}
	}
	return settings.Source{}, fmt.Errorf("the program %s is not the one that the run used: its files in %s have changed or gone. "+
		"Put them back, or run the config again; if they have moved, give this command in their folder", id.name, folders[0])
}

// programFolders returns where the programs of a stored run may lie, the likeliest first.
func (f *Finder) programFolders() (folders []string) {
	for _, file := range f.stored.Files {
		if file.Kind != results.ProgramFiles {
			continue
		}
		if folder, err := f.stored.Locate(file); err == nil {
			folders = lists.AppendNew(folders, folder)
		}
	}
	return slices.Concat(folders, []string{"."}, f.dataDirs)
}
