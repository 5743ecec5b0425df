package experiments

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/settings"
)

// runsProgram reports whether the system's method or checks may ask a user's program.
func (s *System) runsProgram() bool {
	return grid.RunsProgram(s.Job.Spec) || grid.RunsProgram(s.Job.Checks...)
}

// unwatchedPrograms returns a warning for each program of the system, or of its rows' steps, whose edits can't be noticed.
func (s *System) unwatchedPrograms() (warnings []string) {
	specs := slices.Concat([]*settings.Spec{s.Job.Spec}, s.Job.Checks)
	for _, rows := range s.usedRows {
		for _, step := range rows.Split.Steps {
			specs = append(specs, step.Spec)
		}
	}
	for _, source := range grid.ProgramsOf(specs...) {
		if settings.HasNoFiles(source) {
			warnings = append(warnings, fmt.Sprintf("the program %.200s names no file, so its cached answers outlive any edit: "+
				`if it runs code of yours, list that in its key "files"`, source.Program.CommandLine()))
		}
	}
	return warnings
}
