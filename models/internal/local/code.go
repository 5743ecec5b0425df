package local

import (
	"cmp"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/settings"
)

// ownCode returns the grant that trust_remote_code needs, if it is true.
func ownCode(spec *settings.Spec, folder string) []settings.Grant {
	if !spec.Bool("trust_remote_code") {
		return nil
	}
	model := spec.Text("model")
	switch {
	case !isFolder(model):
		model += "@" + cmp.Or(spec.Text("revision"), "main")
	case filepath.IsAbs(model):
		model = paths.Real(model)
	default:
		model = paths.Real(paths.Absolute(filepath.Join(folder, model)))
	}
	return []settings.Grant{{Kind: settings.RunModelCode, Name: model}}
}
