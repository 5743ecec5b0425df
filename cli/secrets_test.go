package cli_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

const echoedKey = "sk-Zq81/mWx7+Lk29Rt5Vb3Np60"

// inEscapes spells every character of a text as JSON's \u escape.
func inEscapes(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		fmt.Fprintf(&escaped, `\u%04X`, r)
	}
	return escaped.String()
}

// holdsNo checks the results, the cache and some output for a secret's spellings.
func (p *project) holdsNo(output string, spellings ...string) {
	p.Helper()
	texts := p.files("out")
	texts["the output"] = output
	texts["the cache"] = fmt.Sprint(p.files("cache"))
	for name, text := range texts {
		for _, spelling := range spellings {
			if strings.Contains(strings.ReplaceAll(text, `\`, ""), strings.ReplaceAll(spelling, `\`, "")) {
				p.Errorf("%s holds %s", name, spelling)
			}
		}
	}
}

func TestAnEscapedKeyReachesNoStoredFile(t *testing.T) {
	t.Setenv("CHAT_KEY", echoedKey)
	for name, spelling := range map[string]string{
		"in escapes":    inEscapes(echoedKey),
		"in part":       inEscapes(echoedKey[:1]) + echoedKey[1:],
		"its slash":     strings.ReplaceAll(echoedKey, "/", `\/`),
		"twice":         strings.ReplaceAll(inEscapes(echoedKey), `\`, `\\`),
		"twice in full": inEscapes(inEscapes(echoedKey)),
	} {
		for status, reply := range map[int]scripted.Reply{
			0: {Text: `{"normalized_claim": "the key ` + spelling + `"}`},
			3: {Status: 413, Body: `{"detail": "` + spelling + `"}`},
		} {
			t.Run(fmt.Sprint(name, status), func(t *testing.T) {
				p := newProject(t, 1, scripted.Always(reply))
				stdout, stderr := p.claimgrid(status, p.runArgs("out", "--only", "zero-shot", "--set", "models.chat.api_key_env=CHAT_KEY")...)
				contains(t, fmt.Sprint(p.files("out/cells")), "[redacted]")
				p.holdsNo(stdout+stderr, echoedKey[12:20], spelling[len(spelling)/2:][:len(spelling)/3])
			})
		}
	}
}

func TestATokenInAnAddressStaysInItsVariable(t *testing.T) {
	const token, renewed = "Xk29Rt5Vb3Np60Zq81mWx7Lk", "Hs83Jd02Lq74Pz19Ty56Bn3c"
	p := newProject(t, 2, func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Last(), "neu0") {
			return scripted.Reply{Status: 413, Text: "too much for " + request.Path}
		}
		return scripted.Reply{Text: `{"normalized_claim": "you called ` + request.Path + `"}`}
	})
	at := func(segment string, more ...string) []string {
		return p.runArgs("out", append(more, "--only", "zero-shot", "--set", "models.chat.base_url="+p.server.Root+"/"+segment+"/v1")...)
	}
	_, refusal := p.claimgrid(2, at(token)...)
	contains(t, refusal, "part 1 of the path looks like a key", "${MY_TOKEN}")
	_, unset := p.claimgrid(2, at("${GATE_TOKEN}")...)
	contains(t, unset, "GATE_TOKEN is not set")

	t.Setenv("GATE_TOKEN", token)
	stdout, stderr := p.claimgrid(3, at("${GATE_TOKEN}")...)
	if path := p.server.Requests()[0].Path; path != "/"+token+"/v1/chat/completions" {
		t.Errorf("the request went to %s", path)
	}
	p.holdsNo(refusal+stdout+stderr, token[4:16])

	t.Setenv("GATE_TOKEN", renewed)
	p.claimgrid(3, at("${GATE_TOKEN}")...)
	if p.chats() != 3 { // a prompt that was too long is tried again
		t.Errorf("with a new token, the calls came to %d", p.chats())
	}
	t.Setenv("GATE_TOKEN", "")
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("again"))
}

func TestSubmitDoesNotCopyATokenFromEarlierResults(t *testing.T) {
	r := newReview(t, callsNear)
	r.run(0)
	r.replace("theirs/out/config.toml", r.server.URL, r.server.Root+"/Xk29Rt5Vb3Np60Zq81mWx7Lk/v1")
	contains(t, r.do(2, "submit", "out", "--use", "s"), "looks like a key")
	r.do(0, "submit", "out", "--use", "s", "--set", "models.near.base_url="+r.server.URL)
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		provider, system, want string
		status                 int
		zipped                 bool
	}{
		"a chat":       {"openai", "zero-shot", "larger than the limit of 16 MiB", 200, false},
		"compressed":   {"azure", "zero-shot", "larger than the limit of 16 MiB", 200, true},
		"from Ollama":  {"ollama", "zero-shot", "larger than the limit of 16 MiB", 200, false},
		"embeddings":   {"gemini", "adaptive", "larger than the limit of 16 MiB", 200, false},
		"as its error": {"openai", "zero-shot", "HTTP 400", 400, false},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				var body io.Writer = w
				if c.zipped {
					w.Header().Set("Content-Encoding", "gzip")
					body, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
				}
				w.WriteHeader(c.status)
				for err := error(nil); err == nil; {
					_, err = io.WriteString(body, strings.Repeat(" ", 1<<16))
				}
			}))
			defer server.Close()
			p := newProject(t, 1, nil)
			p.write("train.csv", posts("alt", 1))
			model := map[string]string{"zero-shot": "chat", "adaptive": "embedder"}[c.system]
			table := fmt.Sprintf(`models.%s={provider=%q, base_url=%q, model="m"}`, model, c.provider, server.URL)
			p.claimgrid(3, p.runArgs("out", "--only", c.system, "--set", table)...)
			contains(t, fmt.Sprint(p.files("out/cells")), c.want)
			if requests.Load() != 1 {
				t.Errorf("the request was made %d times", requests.Load())
			}
		})
	}
}

func TestJSONOutputCannotSteerATerminal(t *testing.T) {
	const name = "a\u202eb\u009b31m\u007f\u2066\u200f é"
	p := newProject(t, 1, nil)
	p.write("grid.toml", p.read("grid.toml")+"[[system]]\nmethod = 'copy'\nname = \""+inEscapes(name)+"\"\n")
	p.write("pred.csv", "normalized claim\n"+name+"\n")
	for _, args := range [][]string{
		{"plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"), "--json"},
		{"score", "--format", "ct25-claimnorm", "--gold", p.path("dev.csv"), "--pred", p.path("pred.csv"), "--items", "-"},
	} {
		stdout, _ := p.claimgrid(0, args...)
		var value any
		if err := json.Unmarshal([]byte(stdout), &value); err != nil || !strings.Contains(fmt.Sprint(value), name) {
			t.Errorf("%s lost the text: %v: %s", args[0], err, stdout)
		}
		if strings.ContainsAny(stdout, "\u202e\u009b\u007f\u2066\u200f") || !strings.Contains(stdout, "é") {
			t.Errorf("%s printed %q", args[0], stdout)
		}
	}
}
