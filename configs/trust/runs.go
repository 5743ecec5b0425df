package trust

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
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

	Files  []File   `json:"files"`  // those whose names do not show that they lie inside the folders
	Caches []string `json:"caches"` // the folders of the runs' caches
}

// ownRun returns the record of the run that a stored config comes from. It is empty for any other config.
func (p *Policy) ownRun(c Config) (own ownRun) {
	if c.Stored {
		p.Store.read(runsFolder, c.Text, &own)
	}
	return own
}

// UsedCache reports whether the user's own run of a stored config used the cache in a folder.
func (s Store) UsedCache(config, cache string) bool {
	var own ownRun
	s.read(runsFolder, config, &own)
	return slices.Contains(own.Caches, paths.Absolute(cache))
}

// NoteRun records what a config that is about to run with a cache has been allowed.
// A store that cannot be written is no error: the user is then asked again.
func (p *Policy) NoteRun(c Config, cache string) {
	if c.Stored {
		return
	}
	files := p.doubtfulFiles(c)
	if files == nil && !slices.ContainsFunc(c.Uses, func(use Use) bool { return !use.Harmless }) {
		return
	}
	var own ownRun
	p.Store.read(runsFolder, c.Text, &own)
	if cache != "" {
		own.Caches = lists.AppendNew(own.Caches, paths.Absolute(cache))
	}
	for _, file := range files {
		own.Files = lists.AppendNew(own.Files, file)
	}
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
		case access.Status == Granted && !p.Store.Has(access.Grant): // one that is remembered can be withdrawn
			allowed[access.Grant] = true
		case access.Status != Free && access.Kind == settings.SendFile:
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
