package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/interrupt"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"claimgrid": func() {
		os.Exit(cli.Main(interrupt.Context(), os.Args[1:], nil, os.Stdout, os.Stderr))
	}, "memorizer": memorizer})
}

// TestScripts runs the command as a user would, in the scenes of testdata/script.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CLAIMGRID_CACHE", env.WorkDir+"/cache")
			env.Setenv("CLAIMGRID_GRANTS", env.WorkDir+"/.grants")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// status, as in "status 2 claimgrid run x.toml", runs a command and checks its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// skipIfShort marks a test that gives the same commands many times over. Other tests give them once.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it repeats its commands many times")
	}
}
