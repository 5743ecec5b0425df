package cli_test

import "testing"

func TestARunawayPromptIsRefused(t *testing.T) {
	for _, c := range []struct{ template, want string }{
		{`{{$x := .Post}}{{range 40}}{{$x = printf "%s%s" $x $x}}{{end}}{{$x}}`, "prompt p.tmpl computes over 2000000 bytes"},
		{`{{.Post}}{{range 100000000000}}{{end}}`, "prompt p.tmpl takes over 1000000 steps"},
		{`{{.Post}}{{printf "%50000d" 1}}`, "prompt p.tmpl writes over 32000 bytes"},
		// The samples that a prompt is tried on are too short to set this one off.
		{`{{.Post}}{{if gt (len .Post) 30}}{{range 100000000000}}more text{{end}}{{end}}`, "prompt p.tmpl writes over 32000 bytes"},
	} {
		p := bridgeProject(t, "normalize", "", bridgeAsker+"prompt = 'p.tmpl'", 2, anyAnswer)
		p.write("p.tmpl", c.template)
		_, stderr := p.claimgrid(2, p.runArgs("out")...)
		contains(t, stderr, c.want)
		if p.chats() > 0 {
			t.Errorf("%s: a call was made", c.template)
		}
	}
}
