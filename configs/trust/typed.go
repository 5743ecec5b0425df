package trust

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

// A leaf is one value that the user typed, with the path of its key.
type leaf struct{ path, value string }

// leavesOf takes a typed value apart. A list counts as a whole, as a command
// does, and by its elements, as an axis does.
func leavesOf(path string, value any) []leaf {
	leaves := []leaf{{path, fmt.Sprint(value)}}
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			leaves = append(leaves, leavesOf(path+"."+key, inner)...)
		}
	case []any:
		for _, element := range value {
			leaves = append(leaves, leavesOf(path, element)...)
		}
	}
	return leaves
}

// typedGrants returns the grants for the variables, files and programs that the
// user named on the command line. That of a file has no Place, and holds for any.
func (p *Policy) typedGrants(c Config) map[settings.Grant]bool {
	var leaves []leaf
	for _, assignment := range p.Typed {
		path, value, _ := settings.ParseAssignment(assignment) // the config was loaded with it
		leaves = append(leaves, leavesOf("."+strings.ReplaceAll(path, `"`, ""), value)...)
	}
	typed := map[settings.Grant]bool{}
	for _, use := range slices.Concat(c.Declared, c.Uses) {
		names := namesSetting
		if use.Kind == settings.SendFile {
			names, use.Place = namesFile, ""
		}
		if names(leaves, use) {
			typed[use.Grant] = true
		}
	}
	return typed
}

// namesSetting reports whether the user typed the setting that asks for a grant.
// A model's must be typed for that very model, and not for one that it inherits from.
func namesSetting(leaves []leaf, use Use) bool {
	ending := "." + use.Key
	if use.Model != "" {
		ending = ".models." + use.Model + ending
	}
	return slices.ContainsFunc(leaves, func(l leaf) bool { return strings.HasSuffix(l.path, ending) && l.value == use.Value })
}

// placeholder matches what the config fills in, such as {language}.
var placeholder = regexp.MustCompile(`\{[a-z]+\}`)

// namesFile reports whether the user typed the path of a file outside the config's
// folders. A path that seems to stay inside them does not vouch for a link there.
func namesFile(leaves []leaf, use Use) bool {
	return !inPlainView(use.Value) && slices.ContainsFunc(leaves, func(l leaf) bool {
		matches, _ := path.Match(placeholder.ReplaceAllString(l.value, "*"), use.Value)
		return l.value == use.Value || matches && placeholder.MatchString(l.value)
	})
}
