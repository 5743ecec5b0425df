package trust

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/settings"
)

// An ownRun is what the user's runs of one config were allowed, kept so that
// repeating its stored config does not ask again. It lies in the user's store,
// because anything in a results folder could be a stranger's word.
type ownRun struct {
	Places []string         `json:"places"` // folders and files that needed no grant
	Grants []settings.Grant `json:"grants"` // given for the command, or typed

	// Outside are the files that still need a grant, as when the run was offline.
	// The results hold copies of prompts, which must not pass for their own.
	Outside []Use `json:"outside"`
}

// ownRun returns the record of the run that a stored config comes from. It is empty for any other config.
func (p *Policy) ownRun(c Config) (own ownRun) {
	if c.Stored {
		p.Store.read(runsFolder, c.Text, &own)
	}
	return own
}

// NoteRun records what a config that is about to run has been allowed. A store
// that cannot be written is no error: the user is then asked again.
func (p *Policy) NoteRun(c Config) {
	if c.Stored || !slices.ContainsFunc(c.Uses, func(use Use) bool { return !use.Harmless }) {
		return
	}
	var own ownRun
	p.Store.read(runsFolder, c.Text, &own)
	for _, place := range p.places(c) {
		own.Places = lists.AppendNew(own.Places, place)
	}
	allowed := p.typedGrants(c)
	for _, use := range c.Declared {
		if p.BuiltIn {
			allowed[use.Grant] = true
		}
	}
	for _, access := range p.Review(c) {
		switch {
		case access.Standing == Granted && !p.Store.Has(access.Grant): // one that is remembered can be withdrawn
			allowed[access.Grant] = true
		case access.Standing != Free && access.Kind == settings.SendFile:
			own.Outside = lists.AppendNew(own.Outside, Use{Grant: access.Grant})
		}
	}
	for grant := range allowed {
		if grant.Kind == settings.SendFile && grant.Place == "" {
			own.Places = lists.AppendNew(own.Places, grant.Name)
		} else {
			own.Grants = lists.AppendNew(own.Grants, grant)
		}
	}
	_ = p.Store.write(runsFolder, c.Text, own)
}
