package experiments

import "github.com/claimgrid/claimgrid/settings"

// OwnFiles returns the checksums of the files that are the user's own work, such as a run
// file or a stop list, and that no cell also reads as data. It also returns those of the run files.
func (e *Experiment) OwnFiles() (own, runFiles map[string]bool) {
	own, runFiles = map[string]bool{}, map[string]bool{}
	seen := map[*settings.Spec]bool{}
	for _, j := range e.jobs {
		for _, spec := range e.specsOf(j) {
			if seen[spec] {
				continue
			}
			seen[spec] = true
			for key, value := range spec.Walk() {
				if file, ok := value.(settings.Source); ok && key.Kind == settings.File {
					before, met := own[file.SHA256]
					own[file.SHA256] = key.Own && (before || !met)
					runFiles[file.SHA256] = key.OfSplit != "" && (runFiles[file.SHA256] || !met)
				}
			}
		}
	}
	return own, runFiles
}
