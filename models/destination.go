package models

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

// A Destination says where a model's requests go, and which variables go with them.
type Destination struct {
	Host      string // as in "https://example.org:8443"; empty if the weights run in a worker
	Local     bool   // the requests stay on this machine
	Variables []Variable

	// Borrowed is the identity that the spec declares, if another model may have it by default, and
	// Own is then this model's default one. The replies would later answer that model's requests.
	Borrowed, Own string
}

// A Variable is one of the environment whose value a model's requests carry.
type Variable struct {
	Name  string
	Key   string // the model's key that names it
	Usual bool   // it is the vendor's own, and the host is that vendor's
}

// Destination returns that of a spec which was decoded with the provider's keys.
// It reads no variable and uses no network.
func (p Provider) Destination(spec *settings.Spec) Destination {
	described, _ := p.Open(spec) // a run reports what is wrong with the spec, and sends nothing
	var d Destination
	declared, own := spec.Text("identity"), defaultIdentity(spec, described)
	if declared != own && defaultForm.MatchString(declared) {
		d.Borrowed, d.Own = declared, own
	}
	if described.Local != nil {
		d.Local = true
		return d
	}
	d.Host = cmp.Or(spec.Text("base_url"), described.Address, "the provider "+p.Name)
	if address, err := url.Parse(d.Host); err == nil && address.Host != "" {
		ip, _ := netip.ParseAddr(address.Hostname())
		d.Host = strings.ToLower(address.Scheme + "://" + address.Host)
		d.Local = ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
	}
	if name := cmp.Or(spec.Text("api_key_env"), described.KeyVariable); name != "" {
		d.Variables = append(d.Variables, Variable{name, "api_key_env", name == described.KeyVariable})
	}
	for _, name := range addressVariables(spec.Text("base_url")) {
		d.Variables = append(d.Variables, Variable{name, "base_url", name == described.KeyVariable})
	}
	return d
}
