package experiments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// modelLab has a model m on the server, with further keys or tables, and one system.
func modelLab(t *testing.T, server *scripted.Server, model, system string) *lab {
	return newLab(t, "metrics = ['ROUGE-L']"+postsConfig+fmt.Sprintf(`
[models.m]
provider = "openai"
base_url = %q
model = "tiny"
%s
[[system]]
name = "s"
%s
`, server.URL, model, system), posts())
}

const asksM = "method = 'direct'\nmodel = 'm'\n"

func TestOneIdentityForTwoModels(t *testing.T) {
	server := scripted.New(t, nil)
	_, err := modelLab(t, server, "identity = 'w'", asksM+`grid."models.m.model" = ["small", "large"]`).tryRun(experiments.Options{})
	if !fault.IsInput(err) || !strings.Contains(err.Error(), "would share replies") || len(server.Requests()) > 0 {
		t.Errorf("at one address: got %v after %d requests", err, len(server.Requests()))
	}
	for name, warnings := range map[string]int{"tiny": 0, "renamed": 1} {
		elsewhere := fmt.Sprintf("identity = 'w'\n[models.n]\nfrom = 'm'\nmodel = %q\nbase_url = %q", name, scripted.New(t, nil).URL)
		said := modelLab(t, server, elsewhere, "method = 'direct'\ngrid.model = ['m', 'n']").run(experiments.Options{}).Warnings
		if strings.Count(strings.Join(said, "\n"), "share replies") != warnings {
			t.Errorf("%s at another address: warned %q", name, said)
		}
	}
}
