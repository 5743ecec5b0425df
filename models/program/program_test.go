package program_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/program"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// TestMain makes the test binary the user's program, and that program's child.
func TestMain(m *testing.M) {
	switch {
	case slices.Contains(os.Args, "child"):
		hang()
	case os.Getenv("CLAIMGRID_PROTOCOL") != "":
		beProgram()
	default:
		m.Run()
	}
}

func hang() {
	never, keptOpen, _ := os.Pipe()
	defer keptOpen.Close()
	for {
		_, _ = never.Read(make([]byte, 1))
	}
}

type message struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
}

// beProgram answers with a request's text in capitals. Its params say how it batches, and what it does at the request "3".
func beProgram() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	var first struct {
		Params struct {
			Log, Fault string
			Batch      int
		}
	}
	_ = json.Unmarshal(lines.Bytes(), &first)
	log, _ := os.OpenFile(first.Params.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	fmt.Fprintln(log, lines.Text())
	var held []message
	answer := func() {
		out := bufio.NewWriter(os.Stdout)
		for _, m := range slices.Backward(held) {
			_ = json.NewEncoder(out).Encode(message{m.ID, strings.ToUpper(m.Text)})
		}
		_, held = out.Flush(), nil
	}
	for lines.Scan() {
		var m message
		_ = json.Unmarshal(lines.Bytes(), &m)
		if m.ID == "3" && first.Params.Fault != "" {
			misbehave(first.Params.Fault)
			continue
		}
		if held = append(held, m); len(held) >= first.Params.Batch {
			answer()
		}
	}
	answer()
}

func misbehave(how string) {
	fmt.Fprintln(os.Stderr, "my last words")
	switch how {
	case "crash":
		os.Exit(7)
	case "leave":
		os.Exit(0)
	case "hang":
		hang()
	case "flood":
		fmt.Print(strings.Repeat("x", 17<<20))
	case "fork": // the child inherits the pipe that the test watches
		child := exec.Command(os.Args[0], "child")
		pipe, _ := os.OpenFile(os.Getenv("WATCHED_PIPE"), os.O_WRONLY, 0)
		child.ExtraFiles, child.Stdout = []*os.File{pipe}, os.Stdout
		_ = child.Start()
		fmt.Fprint(pipe, "started")
		hang()
	default:
		fmt.Println(how)
	}
}

// A bench is a cache, and the log of a program's starts.
type bench struct {
	*testing.T
	options models.Options
	params  map[string]any
	timeout float64
}

func newBench(t *testing.T, params map[string]any) *bench {
	dir := t.TempDir()
	params["log"] = filepath.Join(dir, "starts")
	return &bench{T: t, options: models.Options{Cache: filepath.Join(dir, "cache")}, params: params, timeout: 120}
}

func (b *bench) firstLines() []string {
	log, _ := os.ReadFile(b.params["log"].(string))
	return slices.Collect(strings.Lines(string(log)))
}

func (b *bench) wantStarts(n int) {
	b.Helper()
	if got := len(b.firstLines()); got != n {
		b.Errorf("the program was started %d times, want %d", got, n)
	}
}

func (b *bench) open() (*program.Program, *models.Hub) {
	b.Helper()
	table := map[string]any{"command": []string{os.Args[0]}, "params": b.params, "timeout": b.timeout}
	spec, err := settings.Decode("command", program.Keys(), table, nil)
	if err != nil {
		b.Fatal(err)
	}
	hub := models.NewHub(nil, b.options)
	b.Cleanup(func() { _ = hub.Close() })
	p, err := program.NewHost(hub).Open(spec, "method", nil)
	if err != nil {
		b.Fatal(err)
	}
	return p, hub
}

func readText(reply []byte) (string, error) {
	var m struct{ Text *string }
	if err := program.Decode(reply, &m); err != nil {
		return "", err
	}
	if m.Text == nil {
		return "", errors.New("it has no text")
	}
	return *m.Text, nil
}

func ask(ctx context.Context, p *program.Program, id, text string) (string, error) {
	return program.Ask(ctx, p, program.Request{ID: id, Body: message{Text: text}}, readText)
}

// run asks for n items in a new hub, and returns the answer or else the status of each.
func (b *bench) run(ctx context.Context, n, width int) (answers []string, err error) {
	p, hub := b.open()
	err = program.Work(ctx, width, inorder.Batch[string]{
		Items: n,
		Work: func(ctx context.Context, i int) (string, error) {
			text, err := ask(ctx, p, strconv.Itoa(i), fmt.Sprint("t", i))
			if err != nil && !fault.EndsRun(err) {
				return string(models.StatusOf(err)), nil
			}
			return text, err
		},
		Keep: func(_ int, text string) error {
			answers = append(answers, text)
			return nil
		},
	})
	return answers, errors.Join(err, hub.Close())
}

func TestAProgramMayHoldItsRepliesBack(t *testing.T) {
	const items = 700
	for name, batch := range map[string]int{"one by one": 1, "in batches wider than the run": 48, "at the end of its input": items + 1} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, map[string]any{"batch": batch})
			for range 2 {
				answers, err := b.run(t.Context(), items, 16)
				if err != nil || len(answers) != items {
					t.Fatalf("%d answers, and the error %v", len(answers), err)
				}
				for i, answer := range answers {
					if answer != fmt.Sprint("T", i) {
						t.Fatalf("item %d got %q", i, answer)
					}
				}
				b.wantStarts(1)
			}
		})
	}
}

func TestAProgramThatHoldsBackTheOnlyMissingAnswer(t *testing.T) {
	b := newBench(t, map[string]any{"batch": 1 << 20})
	p, hub := b.open()
	work := func(first int) error {
		return program.Work(t.Context(), 4, inorder.Batch[string]{
			Items: 600 - first, Keep: func(int, string) error { return nil },
			Work: func(ctx context.Context, i int) (string, error) { return ask(ctx, p, "", strconv.Itoa(first+i)) },
		})
	}
	if err := errors.Join(work(1), work(0), hub.Close()); err != nil {
		t.Fatal(err)
	}
	b.wantStarts(2)
}

func TestAnItemMayAskAgainAfterTheInputWasClosed(t *testing.T) {
	p, _ := newBench(t, map[string]any{"batch": 1 << 20}).open()
	var answers []string
	err := program.Work(t.Context(), 4, inorder.Batch[string]{
		Items: 2,
		Work: func(ctx context.Context, i int) (string, error) {
			first, err := ask(ctx, p, "same", fmt.Sprint("a", i))
			if err != nil {
				return "", err
			}
			return ask(ctx, p, "same", first+"b")
		},
		Keep: func(_ int, text string) error {
			answers = append(answers, text)
			return nil
		},
	})
	if err != nil || !slices.Equal(answers, []string{"A0B", "A1B"}) {
		t.Errorf("got %q, %v", answers, err)
	}
}

func TestABrokenProgramEndsTheRunAndKeepsItsAnswers(t *testing.T) {
	for how, want := range map[string]string{
		"crash":                             `ended (exit status 7) with 1 request unanswered, the first being "3"`,
		"leave":                             "ended (exit status 0)",
		"hang":                              "timed out",
		"flood":                             "more than 16 MiB",
		"loading the model":                 "print all else to standard error.\nThe line: loading the model",
		`{'id': '3'}`:                       "not one JSON object",
		`{"text": "x"}`:                     `lacks the "id"`,
		`{"id": "2", "text": "x"}`:          `request "2" has been answered already`,
		`{"id": "99", "text": "x"}`:         `no request with the id "99"`,
		`{"id": "3", "txet": "x"}`:          "it has no text",
		`{"id": "3", "text": 5}`:            `"text" can't be a JSON number`,
		`{"id": "3", "error": ""}`:          `"error" is empty`,
		"{\"id\": 3, \"text\": \"x\"}\nbye": "The line: bye",
	} {
		t.Run(how, func(t *testing.T) {
			b := newBench(t, map[string]any{"fault": how})
			if how == "hang" {
				b.timeout = 3
			}
			_, err := b.run(t.Context(), 4, 1)
			if !fault.EndsRun(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "my last words") {
				t.Fatalf("got %v\nwant %q with the standard error", err, want)
			}
			b.options.Offline = true
			answers, err := b.run(t.Context(), 3, 1)
			if err != nil || !slices.Equal(answers, []string{"T0", "T1", "T2"}) {
				t.Errorf("the cache gave %q, %v", answers, err)
			}
			b.wantStarts(1)
		})
	}
}

func TestAnErrorReplyFailsItsItemAndIsStored(t *testing.T) {
	b := newBench(t, map[string]any{"fault": `{"id": 3, "error": "no luck"}`})
	for range 2 {
		answers, err := b.run(t.Context(), 5, 2)
		if err != nil || !slices.Equal(answers, []string{"T0", "T1", "T2", "program-error", "T4"}) {
			t.Fatalf("got %q, %v", answers, err)
		}
	}
	b.wantStarts(1)
}

func TestNoProcessStartsWithoutLeaveToMakeCalls(t *testing.T) {
	b := newBench(t, map[string]any{})
	if answers, _ := b.run(models.CacheOnly(t.Context()), 1, 1); answers[0] != "not-cached" {
		t.Errorf("from the cache alone: %q", answers)
	}
	b.options.Offline = true
	p, _ := b.open()
	ctx, record := trace.Start(t.Context())
	for range 2 {
		if _, err := ask(ctx, p, "0", "t"); models.StatusOf(err) != models.NotCached {
			t.Errorf("offline: %v", err)
		}
	}
	if record.Calls[0].Origin != trace.Missing || record.Calls[1].Origin != trace.Pending {
		t.Errorf("a plan would count %+v twice", record.Calls)
	}
	b.wantStarts(0)
}

func TestTheFirstLineIsPartOfTheKeyByItsContent(t *testing.T) {
	b := newBench(t, map[string]any{"rate": 1.0, "words": int64(12)})
	askWith := func(label, document, language string) {
		t.Helper()
		p, hub := b.open()
		item := datasets.Item{Input: datasets.Input{ID: "7", Text: "a <post>"}}
		item.Gold.Label = label
		_, err := program.Ask(t.Context(), p, program.Request{
			Body: message{Text: "t"}, Language: language, Train: program.NewRows([]datasets.Item{item}),
			Corpus: datasets.NewCorpus("", []datasets.Document{{ID: "d", Text: document}}),
		}, readText)
		if err != nil {
			t.Fatal(err)
		}
		var first struct{ Train, Corpus string }
		_ = json.Unmarshal([]byte(b.firstLines()[0]), &first)
		if train, err := os.ReadFile(first.Train); err == nil && string(train) != `{"id":"7","text":"a <post>","gold":{"label":"yes"}}`+"\n" {
			t.Errorf("the train file holds %s", train)
		}
		_ = hub.Close()
		if _, err := os.Stat(first.Corpus); first.Corpus == "" || err == nil {
			t.Errorf("the corpus file %q is left", first.Corpus)
		}
	}
	askWith("yes", "one", "deu")
	askWith("yes", "one", "deu")
	b.wantStarts(1)
	if first := b.firstLines()[0]; !strings.Contains(first, `"rate":1.0,"words":12}`) || !strings.Contains(first, `"protocol":1,`) {
		t.Errorf("the first line is %s", first)
	}
	askWith("no", "one", "deu")
	askWith("yes", "two", "deu")
	askWith("yes", "one", "fra")
	b.params["words"] = int64(13)
	askWith("yes", "one", "deu")
	b.wantStarts(5)
}

func TestAServerStartsAProgramAgainAfterACrash(t *testing.T) {
	b := newBench(t, map[string]any{"fault": "crash"})
	b.options.LongLived = true
	p, _ := b.open()
	if _, err := ask(t.Context(), p, "3", "a"); !fault.EndsRun(err) {
		t.Fatalf("got %v", err)
	}
	for _, text := range []string{"b", "c"} {
		if got, err := ask(t.Context(), p, "1", text); got != strings.ToUpper(text) {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	b.wantStarts(2)
}

func TestAProgramThatIsEditedDuringARunIsNotStarted(t *testing.T) {
	weights := filepath.Join(t.TempDir(), "weights.json")
	_ = os.WriteFile(weights, []byte("1"), 0o600)
	spec, err := settings.Decode("command", program.Keys(), map[string]any{"command": os.Args[0], "files": weights}, nil)
	if err != nil {
		t.Fatal(err)
	}
	hub := models.NewHub(nil, models.Options{Cache: t.TempDir()})
	defer hub.Close()
	p, _ := program.NewHost(hub).Open(spec, "method", nil)
	_ = os.WriteFile(weights, []byte("2"), 0o600)
	if _, err := ask(t.Context(), p, "0", "t"); !fault.IsInput(err) || !strings.Contains(err.Error(), "have changed") {
		t.Errorf("got %v", err)
	}
}

func FuzzRanking(f *testing.F) {
	f.Add(`[{"id": 4, "score": 1}, {"id": "d", "score": 2.5}]`)
	f.Add(`[{"id": "d", "score": 1}, {"id": "d", "score": 1}]`)
	f.Add(`["d", {"id": null}]`)
	f.Fuzz(func(t *testing.T, text string) {
		hits, _ := program.Ranking(json.RawMessage(text))
		seen := map[string]bool{"": true}
		for i, hit := range hits {
			if seen[hit.ID] || i > 0 && hit.Score > hits[i-1].Score {
				t.Fatalf("%s gave %v", text, hits)
			}
			seen[hit.ID] = true
		}
	})
}
