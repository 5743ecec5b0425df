package engine

import "github.com/claimgrid/claimgrid/settings"

// OwnFiles returns the checksums of the files that are the user's own work, such
// as a run file or a stop list, and that no cell also reads as data.
func (e *Experiment) OwnFiles() map[string]bool {
	own := map[string]bool{}
	seen := map[*settings.Spec]bool{}
	for _, j := range e.jobs {
		specs := append([]*settings.Spec{j.spec}, e.checks...)
		for _, s := range e.readBy(j) {
			specs = append(specs, s.specs()...)
		}
		for _, spec := range specs {
			if seen[spec] {
				continue
			}
			seen[spec] = true
			for key, value := range spec.Walk() {
				if file, ok := value.(settings.Source); ok && key.Kind == settings.File {
					before, met := own[file.SHA256]
					own[file.SHA256] = key.Own && (before || !met)
				}
			}
		}
	}
	return own
}
