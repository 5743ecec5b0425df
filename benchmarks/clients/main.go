// Command clients puts `claimgrid serve` under load, and prints the seconds that it took.
//
//	clients [-clients N] ADDRESS REQUESTS
//
// ADDRESS is what the server printed, with its token. Each line of the file
// REQUESTS has a "route" and a "body". It fails if any answer is not 200.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

type request struct {
	Route string
	Body  json.RawMessage
}

func main() {
	clients := flag.Int("clients", 64, "how many send at once")
	flag.Parse()
	if flag.NArg() != 2 || *clients < 1 {
		log.Fatal("usage: clients [-clients N] ADDRESS REQUESTS")
	}
	requests, err := read(flag.Arg(1))
	if err != nil {
		log.Fatal(err)
	}
	url, token, _ := strings.Cut(flag.Arg(0), "/?token=")
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *clients}}

	start := time.Now()
	var group errgroup.Group
	group.SetLimit(*clients)
	for _, r := range requests {
		group.Go(func() error { return r.send(client, url, token) })
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}

func read(path string) ([]request, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var requests []request
	for line := range bytes.Lines(data) {
		var r request
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, err
		}
		requests = append(requests, r)
	}
	return requests, nil
}

func (r request) send(client *http.Client, url, token string) error {
	post, err := http.NewRequest(http.MethodPost, url+"/v1/"+r.Route, bytes.NewReader(r.Body))
	if err != nil {
		return err
	}
	post.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	response, err := client.Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %.500s", r.Route, response.Status, answer)
	}
	return err
}
