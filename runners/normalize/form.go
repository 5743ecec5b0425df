package normalize

import (
	"encoding/json"
	"strings"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

const claimSchema = `{"type":"object","properties":{"normalized_claim":{"type":"string"}},` +
	`"required":["normalized_claim"],"additionalProperties":false}`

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
	return form{json.RawMessage(claimSchema), writeClaim, readClaim}
}

// claimIn reads the outcome of a call.
func (f form) claimIn(reply models.Reply, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return f.read(reply)
}

// claimReply is the form of a reply, and so of an example's answer.
type claimReply struct {
	Claim string `json:"normalized_claim"`
}

func writeClaim(claim string) string {
	var answer strings.Builder
	encoder := json.NewEncoder(&answer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(claimReply{claim}) // a string always encodes
	return strings.TrimSpace(answer.String())
}

// claimNames are what a reply may call the claim, the field that is asked for coming first.
var claimNames = []string{"normalized_claim", "claim"}

func readClaim(reply models.Reply) (string, error) { return reply.Field(claimNames...) }

func readText(reply models.Reply) (string, error) { return reply.Line(claimNames...) }
