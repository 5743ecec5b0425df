package bundle

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// checkOutside lists what the bundle takes from outside the config's folder and the data folder.
// A stranger's config can name a private file there, and an offline run reads it with no grant.
//
// So a prompt from there needs the user's consent. So does a hidden file, unless it has been read as
// a run file and is therefore known to hold rankings. Earlier formats had no grants, so a run of
// those needs consent only for hidden files.
func (p *packing) checkOutside(runFiles map[string]bool, options PackOptions) error {
	config, err := fs.ReadFile(p.run.folder, folders.ConfigFile)
	if err != nil {
		return err
	}
	var refused []string
	for _, file := range p.run.summary.Provenance.Files {
		isPrompt := file.Kind == results.PromptFile
		if !isPrompt && !slices.Contains(p.Files, file.Name) {
			continue
		}
		origin := options.Grants.Origin(string(config), file.Name)
		if !origin.Outside {
			continue
		}
		name := file.Name
		if origin.Path != "" && origin.Path != name {
			name += " (" + origin.Path + ")"
		}
		p.Outside = append(p.Outside, name)

		needsConsent := isPrompt && !p.run.isOlder() || origin.Hidden && !runFiles[file.SHA256]
		if needsConsent && !origin.Allowed && !options.Trust && !slices.Contains(options.With, file.Name) {
			refused = append(refused, "  "+printable.Line(name))
		}
	}
	if refused == nil {
		return nil
	}
	return fault.Inputf("the bundle of %s would hold these files from outside the config's folder and the data folder, "+
		"which no run of yours is known to have been granted:\n%s\nNothing was packed. If others may read them, add --trust.",
		p.run.name, strings.Join(refused, "\n"))
}
