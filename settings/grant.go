package settings

import "fmt"

// A Grant is something that a config may do only with its user's consent,
// because the config may be a stranger's.
type Grant struct {
	Kind GrantKind `json:"kind"`

	// Name is the variable, the file's path, the program with its arguments, the model, or the identity.
	Name string `json:"name,omitempty"`

	// Place is the host that a variable or a file is sent to, as in
	// "https://example.org", or the folder in which a program runs.
	Place string `json:"place,omitempty"`
}

// A GrantKind says what a Grant allows.
type GrantKind string

// The kinds of grant.
const (
	SendVariable GrantKind = "variable"
	SendFile     GrantKind = "file"
	RunProgram   GrantKind = "program"
	RunModelCode GrantKind = "model-code"

	// UseIdentity lets one model's replies be stored as another's. Place is the first's own identity.
	UseIdentity GrantKind = "identity"

	// CallHost is listed beside the others, but needs no consent: it sends no
	// more than the files in the config's folder and the data folder.
	CallHost GrantKind = "host"
)

// String words what the grant allows, as in "run the code of the model org/name@main".
func (g Grant) String() string {
	switch {
	case g.Kind == SendVariable:
		return fmt.Sprintf("send the value of %s to %s", g.Name, g.Place)
	case g.Kind == SendFile && g.Place == "":
		return "read the file " + g.Name
	case g.Kind == SendFile:
		return fmt.Sprintf("send the file %s to %s", g.Name, g.Place)
	case g.Kind == RunProgram:
		return fmt.Sprintf("run the program %s in %s", g.Name, g.Place)
	case g.Kind == RunModelCode:
		return "run the code of the model " + g.Name
	case g.Kind == UseIdentity:
		return fmt.Sprintf("store the replies of %s as those of %s", g.Place, g.Name)
	}
	return "call a model at " + g.Place
}
