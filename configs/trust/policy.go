// Package trust decides what a config may do, since it may be a stranger's.
//
// A config may read its own folder and the data folder, and call any host with
// what it finds there. All else needs a grant: the user gives one for a command,
// has it remembered, or implies it by typing the thing on the command line.
package trust

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/settings"
)

// A Config is what a policy needs to know of one.
type Config struct {
	Name   string // for messages
	Text   string // as its results store it
	Stored bool   // it was read from a results folder
	Data   string // the folder that its data paths start from, if one was named

	Uses []Use // what its chosen cells would do, with every file wherever it lies

	// Declared is what its tables name, used or not. The files have no Place.
	Declared []Use
}

// A Use is one thing that a config would do, with the setting that asks for it.
type Use struct {
	settings.Grant
	Harmless bool // as is a key that goes to its vendor
	Cached   bool // it is a program that starts only for answers which the cache lacks

	Model string // the name of the [models] table that has the setting, if one does
	Key   string
	Value string // as written
}

// A Status says whether a config may do something.
type Status string

// The statuses.
const (
	Free    Status = "free" // it needs no grant
	Granted Status = "granted"
	Missing Status = "missing"
)

// An Access is one thing that a config would do.
type Access struct {
	settings.Grant
	Status Status `json:"standing"`

	offline bool // an offline run does it too
}

// A Policy is what the user of one command allows. The zero value allows only
// what is harmless.
type Policy struct {
	Store Store

	Folders []string // the config's and the data's, whose files need no grant
	BuiltIn bool     // the config needs no grant
	Typed   []string // the assignments of --set
	All     bool     // --trust

	// Nearby lets a stored config's data folder count as one of Folders if it lies in
	// one of these. The results say where that folder is, and may be a stranger's.
	Nearby []string

	// Ask, if set, puts missing grants to the user.
	Ask func(config string, missing []settings.Grant) (Answer, error)

	// Advice tells a user who cannot be asked how to give a grant.
	Advice string

	given []settings.Grant // when asked
}

// NewPolicy returns this user's policy for a config in a folder, with the values of --data and --set.
func NewPolicy(folder, data string, typed []string) *Policy {
	return &Policy{
		Store: UserStore(), Typed: typed, Folders: []string{folder, cmp.Or(data, os.Getenv("CLAIMGRID_DATA"))},
		Advice: `Nothing was done. If you trust the config, "claimgrid trust CONFIG" grants that and remembers it.`,
	}
}

// An Answer is the user's, to a config that lacks grants.
type Answer int

// The answers.
const (
	No Answer = iota
	Once
	Always
)

// Review lists what a config would do, less the reading of files that are its own to read.
func (p *Policy) Review(c Config) []Access {
	own := p.ownRun(c)
	typed, inside := p.typedGrants(c), map[string]bool{}
	places := slices.Concat(p.places(c), own.Places)
	statuses := map[settings.Grant]Status{}
	offline := map[settings.Grant]bool{}
	var order []settings.Grant
	for _, use := range slices.Concat(c.Uses, own.Outside) {
		offline[use.Grant] = offline[use.Grant] || use.Kind == settings.RunProgram && !use.Cached
		if _, known := inside[use.Name]; use.Kind == settings.SendFile && !known {
			inside[use.Name] = slices.ContainsFunc(places, func(place string) bool { return holds(place, use.Name) })
		}
		if _, seen := statuses[use.Grant]; seen || use.Kind == settings.SendFile && inside[use.Name] {
			continue
		}
		status := Missing
		named := settings.Grant{Kind: use.Kind, Name: use.Name}
		switch {
		case use.Harmless, p.BuiltIn, typed[use.Grant], typed[named]:
			status = Free
		case p.All, slices.Contains(p.given, use.Grant), slices.Contains(own.Grants, use.Grant), p.Store.Has(use.Grant):
			status = Granted
		}
		statuses[use.Grant], order = status, append(order, use.Grant)
	}
	list := make([]Access, len(order))
	for i, grant := range order {
		list[i] = Access{Grant: grant, Status: statuses[grant], offline: offline[grant]}
	}
	return list
}

// Lacking returns the grants that a run needs and does not have. An offline run
// sends nothing and loads no model, so it needs only those for programs that a component runs by itself.
func Lacking(list []Access, offline bool) (missing []settings.Grant) {
	for _, access := range list {
		if access.Status == Missing && (!offline || access.offline) {
			missing = append(missing, access.Grant)
		}
	}
	return missing
}

// Permit returns an error unless a config has every grant that a run needs, if
// need be after asking.
func (p *Policy) Permit(c Config, offline bool) error {
	missing := Lacking(p.Review(c), offline)
	if missing == nil {
		return nil
	}
	if p.Ask == nil {
		return fault.Inputf("%s\n%s", Describe(c.Name, missing), p.Advice)
	}
	answer, err := p.Ask(c.Name, missing)
	switch {
	case err != nil:
		return err
	case answer == Always:
		return p.Store.Add(missing...)
	case answer == Once:
		p.given = append(p.given, missing...)
		return nil
	}
	return fault.Inputf("%s was not allowed that, so nothing was done", c.Name)
}

// Describe lists the grants that a config lacks. Each takes one line, whatever its names hold.
func Describe(config string, missing []settings.Grant) string {
	lines := []string{fmt.Sprintf("%s needs a grant to:", config)}
	for _, grant := range missing {
		lines = append(lines, "  "+printable.Line(grant.String()))
	}
	return strings.Join(lines, "\n")
}

// places returns the folders whose files need no grant, with their links followed.
func (p *Policy) places(c Config) (places []string) {
	for _, folder := range p.Folders {
		if folder != "" {
			places = lists.AppendNew(places, paths.Real(folder))
		}
	}
	data := paths.Real(c.Data)
	if c.Data != "" && slices.ContainsFunc(p.Nearby, func(folder string) bool { return holds(paths.Real(folder), data) }) {
		places = append(places, data)
	}
	return places
}

// holds reports whether a path is the place itself, or in plain view under it.
func holds(place, path string) bool {
	relative, err := filepath.Rel(place, path)
	return err == nil && inPlainView(relative)
}

// inPlainView reports whether a path stays in the folder that it starts from, and
// passes no hidden name. A config may lie in a home folder, or beside a .env file.
func inPlainView(path string) bool {
	path = filepath.Clean(path)
	return filepath.IsLocal(path) && !hasHiddenName(path)
}
