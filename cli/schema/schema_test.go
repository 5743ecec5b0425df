package schema_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/claimgrid/claimgrid/cli/schema"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs"
	"github.com/claimgrid/claimgrid/internal/tomltext"
)

func asJSON(t *testing.T, value any) any {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// validator returns a function that checks a config against the schema.
func validator(t *testing.T) func(config string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", asJSON(t, schema.Of(components.Builtins()))); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	gap := regexp.MustCompile(`\bnan\b`) // which JSON can't spell
	return func(config string) error {
		tree, _, err := tomltext.Decode(gap.ReplaceAllString(config, "0"))
		if err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(asJSON(t, tree))
	}
}

func TestShippedConfigsAreValid(t *testing.T) {
	validate := validator(t)
	for _, name := range configs.Names() {
		text, _ := configs.Text(name)
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	demos, _ := fs.Glob(configs.Demo(), "*.toml*")
	for _, name := range demos {
		text, err := fs.ReadFile(configs.Demo(), name)
		if err == nil {
			err = validate(string(text))
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSlipsAreInvalid(t *testing.T) {
	const config = `task = "normalize"
[[dataset]]
name = "d"
format = "ct25-claimnorm"
dev = "dev.csv"
fields = ["speaker"]
slices = ["party"]
field_columns = { speaker = "who", party = [] }
[models.m]
provider = "local"
[models.tuned]
from = "m"
train = { epochs = 2 }
[[system]]
method = "fixed-icl"
retriever = { method = "bm25", b = 0.5 }
grid.k = [1, 3]
grid."models.m.temperature" = [0, 1]
`
	validate := validator(t)
	if err := validate(config); err != nil {
		t.Fatal(err)
	}
	for right, wrong := range map[string]string{
		"normalize": "normalise", "dev =": "deb =", "claimnorm": "claimnrom", `"local"`: `"lokal"`, "epochs": "epoch",
		"fixed-icl": "two-step", "b = 0.5": "b = 5", "grid.k ": "grid.kk ", "[1, 3]": `["1"]`, `["party"]`: "3",
	} {
		if validate(strings.Replace(config, right, wrong, 1)) == nil {
			t.Errorf("%s passes for %s", wrong, right)
		}
	}
}
