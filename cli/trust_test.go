package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/trust"
	_ "github.com/claimgrid/claimgrid/configs/trust/trusttest" // for every test of this package
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

const (
	privateText = "aws_secret_access_key = wJalrXUtnFEMI"
	privateKey  = "value-of-the-variable-123"
)

// A review is a user's home folder with a stranger's config in the folder "theirs".
// Beside the mock on loopback it has the provider "far", which takes any address and opens no connection.
type review struct {
	*project
	registry *components.Registry
	keysSent atomic.Int64
	programs atomic.Int64 // that the method "program" has started
}

const theirGrid = `
name = "theirs"
task = "normalize"
resamples = 100
baselines = false

[[dataset]]
name     = "deu"
format   = "ct25-claimnorm"
language = "deu"
train    = "train.csv"
dev      = "dev.csv"
test     = "test.csv"

[models.near]
provider = "openai"
base_url = %q
model    = "chat-1"

[models.far]
provider    = "far"
base_url    = "https://far.invalid/v1"
model       = "chat-2"
api_key_env = "CLOUD_SECRET"
`

func newReview(t *testing.T, system string) *review {
	r := &review{project: newProject(t, 2, shorten), registry: components.Builtins()}
	t.Setenv(trust.FolderVariable, r.path("grants"))
	t.Setenv("CLAIMGRID_CACHE", r.path("cache"))
	t.Setenv("CLAIMGRID_DATA", "")
	t.Setenv("CLOUD_SECRET", privateKey)
	for _, folder := range []string{"theirs", "private"} {
		if err := os.Mkdir(r.path(folder), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	r.dir, _ = filepath.EvalSymlinks(r.dir)
	t.Chdir(r.path("theirs"))
	r.write("private/credentials", privateText)
	r.write("theirs/train.csv", posts("alt", 3))
	r.write("theirs/dev.csv", posts("neu", 2))
	r.write("theirs/test.csv", "post\nEin ganz anderer Beitrag steht hier\n")
	r.write("theirs/grid.toml", fmt.Sprintf(theirGrid, r.server.URL)+"[[system]]\nname = 's'\n"+system+"\n")

	far := func(key string) endpoint.Caller {
		return endpoint.CallerFunc(func(context.Context, endpoint.Request) (endpoint.Response, error) {
			if key == privateKey {
				r.keysSent.Add(1)
			}
			return endpoint.Response{Answers: []endpoint.Answer{{Text: `{"normalized_claim": "eine Behauptung"}`}}}, nil
		})
	}
	r.registry.Providers = append(r.registry.Providers, models.Provider{Name: "far", Open: func(spec *settings.Spec) (endpoint.Endpoint, error) {
		chat := func(request endpoint.ChatRequest) (any, error) { return request, nil }
		return endpoint.Endpoint{
			Address: spec.Text("base_url"), Chat: chat,
			Connect: func(key string) (endpoint.Caller, error) { return far(key), nil },
		}, nil
	}})
	r.registry.Methods = append(r.registry.Methods, runners.Definition{
		Task: datasets.Normalize, Name: "program",
		Keys: []settings.Key{{Name: "command", Kind: settings.Texts, Asks: func(spec *settings.Spec, folder string) []settings.Grant {
			return []settings.Grant{{Kind: settings.RunProgram, Name: strings.Join(spec.Texts("command"), " "), Place: folder}}
		}}},
		Build: func(runners.Env, *settings.Spec) (runners.Method, error) {
			r.programs.Add(1)
			return runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
				return runners.Outputs{"": {Text: "eine Behauptung"}}, nil
			}), nil
		},
	})
	return r
}

const (
	sendsVariable = "method = 'zero-shot'\nmodel = 'far'"
	callsNear     = "method = 'zero-shot'\nmodel = 'near'"
	sendsFile     = callsNear + "\nguidelines = '../private/credentials'"
)

// do runs a command in the stranger's folder, checks its exit status, and returns all that it printed.
func (r *review) do(want int, args ...string) string {
	r.Helper()
	var out, errOut bytes.Buffer
	if got := cli.Main(r.Context(), args, r.registry, &out, &errOut); got != want {
		r.Fatalf("%v: exit status %d, want %d\n%s%s", args, got, want, &out, &errOut)
	}
	return out.String() + errOut.String()
}

func (r *review) run(want int, more ...string) {
	r.Helper()
	r.do(want, append([]string{"run", "grid.toml", "--out", "out"}, more...)...)
}

// refuses checks that a command names a grant, and stops before any work.
func (r *review) refuses(grant string, args ...string) {
	r.Helper()
	work := func() int { return len(r.server.Requests()) + int(r.keysSent.Load()+r.programs.Load()) }
	before := work()
	contains(r, r.do(2, args...), "needs a grant to:", grant)
	if work() != before {
		r.Errorf("%v did some work before it refused", args)
	}
}

func (r *review) replace(file, old, with string) {
	r.Helper()
	contains(r, r.read(file), old)
	r.write(file, strings.Replace(r.read(file), old, with, 1))
}

func (r *review) link(name, target string) {
	r.Helper()
	if err := os.Symlink(r.path(target), r.path(name)); err != nil {
		r.Skip(err)
	}
}

func TestAVariableGoesToAnotherHostOnlyWithAGrant(t *testing.T) {
	const grant = "send the value of CLOUD_SECRET to https://far.invalid"
	r := newReview(t, sendsVariable)
	r.refuses(grant, "run", "grid.toml", "--out", "out")
	r.refuses(grant, "run", "grid.toml", "--out", "out", "--shard", "1/1")
	r.refuses(grant, "run", "grid.toml", "--out", "out", "--executor", "slurm")
	if _, err := os.Stat("out"); err == nil {
		t.Error("a refused run made its results folder")
	}
	contains(t, r.do(0, "plan", "grid.toml"), "call a model at https://far.invalid\n", grant+" (needs a grant)")
	r.run(3, "--offline")

	r.run(0, "--trust")
	if r.keysSent.Load() == 0 {
		t.Error("with --trust, the key was not sent")
	}
	r.refuses(grant, "run", "grid.toml")

	contains(t, r.do(0, "trust", "grid.toml"), grant+" (granted)", "Remembered 1 grant")
	r.run(0)
	for _, other := range []string{"https://far.invalid.other.invalid", "https://far.invalid:8443", "http://far.invalid"} {
		r.refuses("CLOUD_SECRET to "+other+"\n", "run", "grid.toml", "--set", "models.far.base_url="+other+"/v1")
	}
	r.write("theirs/other.toml", strings.Replace(r.read("theirs/grid.toml"), "CLOUD_SECRET", "OTHER_SECRET", 1))
	r.refuses("OTHER_SECRET to https://far.invalid", "run", "other.toml")

	listed := regexp.MustCompile(`([0-9a-f]{8}) .*` + grant).FindStringSubmatch(r.do(0, "trust", "--list"))
	if listed == nil {
		t.Fatal("the grant is not listed")
	}
	r.do(2, "trust", "--withdraw", "00000000")
	r.do(0, "trust", "--withdraw", listed[1])
	r.refuses(grant, "run", "grid.toml")
}

func TestGrantsAreStoredPrivately(t *testing.T) {
	r := newReview(t, sendsVariable)
	r.do(0, "trust", "grid.toml")
	r.run(0)
	err := filepath.Walk(r.path("grants"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if stored := fmt.Sprint(r.files("grants")); err != nil || strings.Contains(stored, privateKey) {
		t.Errorf("%v: the store holds %s", err, stored)
	}
	r.do(0, "trust", "--withdraw", "all")
	if left := r.files("grants"); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

// Only plan is run, which opens no connection.
func TestPlanSaysWhichVariablesNeedAGrant(t *testing.T) {
	for table, want := range map[string]string{
		`provider="openai"`:                             "OPENAI_API_KEY https://api.openai.com free",
		`provider="openai", api_key_env="CLOUD_SECRET"`: "CLOUD_SECRET https://api.openai.com missing",
		`provider="openai", api_key_env="OPENAI_API_KEY", base_url="http://api.openai.com"`:   "OPENAI_API_KEY http://api.openai.com missing",
		`provider="openai", api_key_env="OPENAI_API_KEY", base_url="https://a.invalid"`:       "OPENAI_API_KEY https://a.invalid missing",
		`provider="openai", base_url="https://a.invalid/${CLOUD_SECRET}/v1"`:                  "CLOUD_SECRET https://a.invalid missing",
		`provider="ollama", api_key_env="CLOUD_SECRET"`:                                       "CLOUD_SECRET http://127.0.0.1:11434 free",
		`provider="azure", api_key_env="CLOUD_SECRET", base_url="http://[::1]:1"`:             "CLOUD_SECRET http://[::1]:1 free",
		`provider="openai", api_key_env="CLOUD_SECRET", base_url="http://localhost.invalid"`:  "CLOUD_SECRET http://localhost.invalid missing",
		`provider="openai", api_key_env="CLOUD_SECRET", base_url="http://127.0.0.1.invalid/"`: "CLOUD_SECRET http://127.0.0.1.invalid missing",
	} {
		r := newReview(t, "method = 'zero-shot'\nmodel = 'm'\n[models.m]\nmodel = 'x'\n"+strings.ReplaceAll(table, ", ", "\n"))
		var out bytes.Buffer
		cli.Main(t.Context(), []string{"plan", "grid.toml", "--json"}, r.registry, &out, io.Discard)
		var plan struct {
			Access []struct{ Kind, Name, Place, Standing string }
		}
		if err := json.Unmarshal(out.Bytes(), &plan); err != nil || len(plan.Access) != 2 {
			t.Fatalf("%s: %v: %s", table, err, &out)
		}
		if got := plan.Access[1]; got.Kind != "variable" || got.Name+" "+got.Place+" "+got.Standing != want {
			t.Errorf("%s: got %v, want %s", table, got, want)
		}
	}
}

func TestAnOutsideFileReachesAModelOnlyWithAGrant(t *testing.T) {
	const examples = "method = 'adaptive-icl'\nmodel = 'near'\nepsilon = 0.1\n"
	for name, c := range map[string]struct{ system, old, with, file string }{
		"guidelines":         {system: sendsFile},
		"a prompt":           {system: callsNear + "\nprompt = '../private/credentials'"},
		"an axis":            {system: callsNear + "\ngrid.guidelines = ['dev.csv', '../private/credentials']"},
		"a link":             {system: callsNear + "\nguidelines = 'link.txt'"},
		"a linked folder":    {system: callsNear + "\nguidelines = 'linked/credentials'"},
		"a hidden file":      {system: callsNear + "\nguidelines = '.env'", file: "theirs/.env"},
		"a similar name":     {system: callsNear + "\nguidelines = '../theirs.txt'", file: "theirs.txt"},
		"the items":          {system: callsNear, old: `"dev.csv"`, with: `"../dev.csv"`, file: "dev.csv"},
		"the examples":       {system: "method = 'fixed-icl'\nmodel = 'near'", old: `"train.csv"`, with: `"../train.csv"`, file: "train.csv"},
		"a retriever's file": {system: examples + "retriever = {method = 'bm25', stopwords_file = '../private/credentials'}"},
		"a check's prompt":   {system: "method = 'copy'\n[checks.faithful]\nmethod = 'judge'\nmodel = 'near'\nprompt = 'link.txt'"},
		"a step's rows": {
			system: "method = 'copy'", file: "dev.csv",
			old: `"dev.csv"`, with: "'../dev.csv'\nprepare = [{method = 'flag', model = 'near'}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReview(t, c.system)
			r.write("theirs/.env", privateText)
			r.write("theirs.txt", privateText)
			r.link("theirs/link.txt", "private/credentials")
			r.link("theirs/linked", "private")
			r.replace("theirs/grid.toml", c.old, c.with)
			if c.file == "" {
				c.file = "private/credentials"
			}
			r.refuses("send the file "+r.path(c.file)+" to a model on this machine", "run", "grid.toml")
		})
	}
}

func TestAGrantForAFileHoldsForOneHost(t *testing.T) {
	r := newReview(t, sendsFile)
	contains(t, r.do(0, "plan", "grid.toml"), r.path("private/credentials")+" to a model on this machine (needs a grant)")
	r.do(0, "trust", "grid.toml")
	r.run(0)
	contains(t, r.server.Requests()[0].Raw, privateText)
	r.refuses("credentials to https://far.invalid", "run", "grid.toml", "--set", "system.s.model=far")
}

func TestWhatNeedsNoGrant(t *testing.T) {
	r := newReview(t, "method = 'copy'")
	r.replace("theirs/grid.toml", `"dev.csv"`, `"../dev.csv"`)
	contains(t, r.do(0, "plan", "grid.toml"), "read the file "+r.path("dev.csv")+"\n")
	r.run(0) // no model, and the table "far" is not used

	r = newReview(t, callsNear+"\nguidelines = 'link.txt'")
	r.link("theirs/link.txt", "theirs/train.csv")
	r.link("door", "theirs")
	r.do(0, "run", r.path("door/grid.toml"), "--data", r.dir, "--only", "s")

	r = newReview(t, sendsFile)
	r.run(0, "--set", "system.s.guidelines=../private/credentials", "--set", "dataset.deu.dev="+r.path("dev.csv"))
	r.write("dev-deu.csv", r.read("dev.csv"))
	r.run(0, "--set", "system.s.grid.guidelines=['../private/credentials']", "--set", "dataset.deu.dev=../dev-{language}.csv")

	r = newReview(t, sendsVariable)
	r.run(0, "--set", "models.far.api_key_env=CLOUD_SECRET")
	r.run(0, "--set", `models.far={provider="far", model="x", base_url="https://mine.invalid", api_key_env="CLOUD_SECRET"}`)
}

func TestTypingOneThingGrantsNoOther(t *testing.T) {
	const mine = `{provider="far", model="x", base_url="https://mine.invalid", api_key_env="CLOUD_SECRET"}`
	r := newReview(t, callsNear+"\nguidelines = 'link.txt'")
	r.link("theirs/link.txt", "private/credentials")
	r.refuses("credentials", "run", "grid.toml", "--set", "name=link.txt")
	r.refuses("CLOUD_SECRET to https://far.invalid", "run", "grid.toml", "--set", "system.s.model=far", "--set", "models.near="+mine)

	r = newReview(t, "method = 'zero-shot'\nmodel = 'heir'\n[models.heir]\nfrom = 'far'\nbase_url = 'https://far.invalid'")
	r.refuses("CLOUD_SECRET to https://far.invalid", "run", "grid.toml", "--set", "models.far="+mine)
}

func TestAModelsOwnCodeNeedsAGrant(t *testing.T) {
	r := newReview(t, "method = 'zero-shot'\nmodel = 'm'\n[models.m]\nprovider = 'local'\nmodel = './weights'\ntrust_remote_code = true")
	grant := "run the code of the model " + r.path("theirs/weights")
	r.refuses(grant, "run", "grid.toml")
	contains(t, r.do(0, "plan", "grid.toml"), grant+" (needs a grant)")
	contains(t, r.do(0, "plan", "grid.toml", "--set", "models.m.trust_remote_code=true"), grant+"\n")
	if plan := r.do(0, "plan", "grid.toml", "--set", "models.m.trust_remote_code=false"); strings.Contains(plan, "run the code") {
		t.Errorf("the plan is %s", plan)
	}
}

func TestAProgramThatDeclaresItselfNeedsAGrantEvenOffline(t *testing.T) {
	const grant = "run the program python3 mine.py"
	r := newReview(t, "method = 'program'\ncommand = ['python3', 'mine.py']")
	r.refuses(grant, "run", "grid.toml", "--offline")
	r.refuses(grant, "train", "export", "grid.toml", "--out", "examples")
	contains(t, r.do(0, "plan", "grid.toml"), grant)
	if r.programs.Load() > 0 {
		t.Error("plan started the program")
	}
	r.run(0, "--set", "system.s.command=['python3', 'mine.py']")
}

func TestServeNeedsGrants(t *testing.T) {
	args := serving(t, "verify", askingSystem+"\nprompt = '../private.txt'")
	if err := os.WriteFile(filepath.Join(filepath.Dir(args[1]), "../private.txt"), []byte(privateText), 0o666); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	if status := cli.Main(t.Context(), args, nil, io.Discard, &stderr); status != 2 {
		t.Errorf("status %d", status)
	}
	contains(t, stderr.String(), "needs a grant", "private.txt")
}

func TestSubmitAsksOnlyForWhatTheUsersOwnRunLacked(t *testing.T) {
	submit := []string{"submit", "out", "--use", "s"}
	for name, flags := range map[string][]string{
		"granted": {"--trust"},
		"typed": {
			"--set", "models.far.api_key_env=CLOUD_SECRET", "--set", "system.s.guidelines=../private/credentials",
			"--set", "dataset.deu.test=../test.csv",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReview(t, sendsVariable+"\nguidelines = '../private/credentials'")
			r.write("test.csv", r.read("theirs/test.csv"))
			r.run(0, flags...)
			r.do(0, submit...)

			t.Setenv(trust.FolderVariable, r.path("another user"))
			r.refuses("CLOUD_SECRET to https://far.invalid", submit...)
			r.do(0, append(submit, "--trust")...)
		})
	}
	t.Run("withdrawn", func(t *testing.T) {
		r := newReview(t, sendsVariable)
		r.do(0, "trust", "grid.toml")
		r.run(0)
		r.do(0, "trust", "--withdraw", regexp.MustCompile(`[0-9a-f]{8}`).FindString(r.do(0, "trust", "--list")))
		r.refuses("CLOUD_SECRET", submit...)
	})
	t.Run("offline", func(t *testing.T) { // the results hold a copy of the file
		r := newReview(t, sendsFile)
		r.run(3, "--offline")
		r.refuses(r.path("private/credentials"), submit...)
	})
	t.Run("a data folder", func(t *testing.T) { // only the results say where it is
		r := newReview(t, callsNear)
		r.write("test.csv", r.read("theirs/test.csv"))
		r.run(0, "--data", r.dir)
		r.do(0, submit...)

		t.Setenv(trust.FolderVariable, r.path("another user"))
		r.refuses(r.path("test.csv"), submit...)
		r.do(0, append(submit, "--data", r.dir)...)
	})
}

func TestAGoProgramVouchesForItsConfigUnlessItSaysOtherwise(t *testing.T) {
	r := newReview(t, sendsVariable)
	run := func(policy *trust.Policy) error {
		experiment, err := experiments.Load("grid.toml", r.registry, experiments.Options{Trust: policy})
		if err == nil {
			_, err = experiment.Run(t.Context(), experiments.RunOptions{Out: "out", Cache: r.path("cache")})
		}
		return err
	}
	if err := run(trust.NewPolicy(".", "", nil)); err == nil || !strings.Contains(err.Error(), "CLOUD_SECRET") || r.keysSent.Load() > 0 {
		t.Errorf("got %v", err)
	}
	if err := run(nil); err != nil {
		t.Error(err)
	}
	r.do(0, "trust", "grid.toml")
	if err := run(trust.NewPolicy(".", "", nil)); err != nil {
		t.Error(err)
	}
}

func TestABuiltInConfigNeedsNoGrant(t *testing.T) {
	const name = "factiverse-icl-small"
	r := newReview(t, callsNear)
	for _, split := range []string{"dev", "train"} { // the data is linked from elsewhere
		if err := os.MkdirAll("ct25-task2-claimnorm/"+split, 0o777); err != nil {
			t.Fatal(err)
		}
		r.write(split+".csv", posts(split, 80))
		r.link(fmt.Sprintf("theirs/ct25-task2-claimnorm/%s/%[1]s-deu.csv", split), split+".csv")
	}
	flags := []string{"--only", "Zero-shot", "--set", "models.small.base_url=" + r.server.URL}
	r.do(0, append([]string{"run", name}, flags...)...)

	r.write("theirs/copy.toml", r.do(0, "configs", name))
	r.refuses(r.path("dev.csv"), append([]string{"run", "copy.toml"}, flags...)...)
}
