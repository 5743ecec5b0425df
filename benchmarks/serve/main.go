// Command serve puts `claimgrid serve` under load, and watches its memory.
//
//	go build -o claimgrid ./cmd/claimgrid && go run ./benchmarks/serve ./claimgrid
//
// Every request is distinct, so each makes new model calls and cache entries.
// The model is a script in this process that answers at once: the figures are
// those of claimgrid, not of a model. It fails if a request does, or if the
// server's resident memory at the end is not within 20% of that after a tenth.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const tolerance = 0.2

func main() {
	requests := flag.Int("requests", 20000, "how many to send")
	clients := flag.Int("clients", 64, "how many send at once")
	flag.Parse()
	if flag.NArg() != 1 || *requests < 10 || *clients < 1 {
		log.Fatal("usage: serve [-requests N] [-clients N] CLAIMGRID")
	}
	if err := measure(flag.Arg(0), *requests, *clients); err != nil {
		log.Fatal(err)
	}
}

func measure(program string, requests, clients int) (err error) {
	dir, err := os.MkdirTemp("", "claimgrid-load-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	model := httptest.NewServer(http.HandlerFunc(chat))
	defer model.Close()
	config, err := writeProject(dir, model.URL)
	if err != nil {
		return err
	}

	server := exec.Command(program, "serve", config, "--addr", "127.0.0.1:0", "--data", dir, "--cache", dir+"/cache")
	server.Env, server.Stderr = append(os.Environ(), "CLAIMGRID_TOKEN=", "CLAIMGRID_GRANTS="+dir+"/grants"), os.Stderr
	printed, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		_ = server.Process.Signal(os.Interrupt) // Wait tells if it had ended already
		err = errors.Join(err, server.Wait())
	}()
	url, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		return errors.New("the server did not start")
	}

	url, token, _ := strings.Cut(strings.TrimSpace(url), "/?token=")
	l := load{url: url, token: token, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	defer l.client.CloseIdleConnections()
	var memory []float64
	fmt.Println("requests  a second  median ms  99th ms  resident MB")
	for tenth := range 10 {
		from, to, started := tenth*requests/10, (tenth+1)*requests/10, time.Now()
		times, err := l.send(from, to, clients)
		if err != nil {
			return err
		}
		rate := float64(to-from) / time.Since(started).Seconds()
		megabytes, err := resident(server.Process.Pid)
		if err != nil {
			return err
		}
		memory = append(memory, megabytes)
		fmt.Printf("%8d  %8.0f  %9.1f  %7.1f  %11.1f\n", to, rate, times[len(times)/2], times[len(times)*99/100], megabytes)
	}
	change := memory[9]/memory[0] - 1
	fmt.Printf("%d requests from %d clients, no errors; memory changed by %+.1f%% after the first tenth\n", requests, clients, 100*change)
	if math.Abs(change) > tolerance {
		return fmt.Errorf("that is more than %.0f%%", 100*tolerance)
	}
	return nil
}

type load struct {
	url    string
	token  string
	client *http.Client
}

// send sends the requests from one number up to another, and returns their milliseconds, sorted.
func (l load) send(from, to, clients int) ([]float64, error) {
	times := make([]float64, to-from)
	var taken atomic.Int64
	var group errgroup.Group
	for range clients {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < len(times); i = int(taken.Add(1)) - 1 {
				started := time.Now()
				if err := l.ask(from + i); err != nil {
					return fmt.Errorf("request %d: %w", from+i, err)
				}
				times[i] = time.Since(started).Seconds() * 1000
			}
			return nil
		})
	}
	err := group.Wait()
	slices.Sort(times)
	return times, err
}

// ask also checks that the answer is to this request, and not to another in flight.
func (l load) ask(n int) error {
	route, body := request(n)
	data, _ := json.Marshal(body)
	post, err := http.NewRequest(http.MethodPost, l.url+"/v1/"+route, bytes.NewReader(data))
	if err != nil {
		return err
	}
	post.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + l.token}}
	response, err := l.client.Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var answer struct {
		Verdict  string
		Evidence []struct{ Text string }
	}
	err = json.Unmarshal(data, &answer)
	if err != nil || response.StatusCode != http.StatusOK || len(answer.Evidence) == 0 || answer.Verdict != verdict(n) {
		return fmt.Errorf("%s: %s: %.500s", route, response.Status, data)
	}
	return nil
}

func resident(pid int) (megabytes float64, err error) {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kibibytes * 1024 / 1e6, err
}
