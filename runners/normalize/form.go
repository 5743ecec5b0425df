package normalize

import (
	"encoding/json"
	"strings"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/settings"
)

// A form is a way for a reply to hold the claim.
type form struct {
	schema json.RawMessage // nil for bare text
	write  func(claim string) string
	read   func(reply models.Reply) (string, error)
}

func formOf(spec *settings.Spec) form {
	if spec.Text("reply") == "text" {
		return form{nil, strings.TrimSpace, readText}
	}
	return form{schema.Object(schema.Key("normalized_claim", schema.String())), writeClaim, readClaim}
}

// claimIn reads the outcome of a call.
func (f form) claimIn(reply models.Reply, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return f.read(reply)
}

func writeClaim(claim string) string {
	return schema.JSON(map[string]string{"normalized_claim": claim})
}

// claimNames are what a reply may call the claim, the field that is asked for coming first.
var claimNames = []string{"normalized_claim", "claim"}

func readClaim(reply models.Reply) (string, error) { return reply.Field(claimNames...) }

func readText(reply models.Reply) (string, error) { return reply.Line(claimNames...) }
