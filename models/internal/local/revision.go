package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// locateOnHub names a Hugging Face model as "ID@COMMIT". A branch stays at the
// commit that it had when it was first seen, so that a push changes no result.
func locateOnHub(ctx context.Context, id, revision string, search endpoint.Search) (endpoint.Weights, error) {
	commit := revision
	if known, ok := strings.CutPrefix(search.Known, id+"@"); ok && isCommit(known) {
		commit = known
	}
	if !isCommit(commit) && !search.Offline {
		var err error
		commit, err = askHub(ctx, id, revision)
		if err != nil {
			commit = downloaded(id, revision)
		}
		if !isCommit(commit) {
			return endpoint.Weights{}, err
		}
	}
	return endpoint.Weights{Name: id + "@" + commit, Location: id + "@" + commit}, nil
}

func isCommit(text string) bool {
	return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == ""
}

// askHub returns a revision's commit. It reads the variables that Hugging
// Face's own client does.
func askHub(ctx context.Context, id, revision string) (string, error) {
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return "", fmt.Errorf("%s has not been downloaded, and HF_HUB_OFFLINE is set: unset it, or name a folder", id)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	hub := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, hub+"/api/models/"+id+"/revision/"+url.PathEscape(revision), nil)
	if err != nil {
		return "", errors.New("HF_ENDPOINT is not an address")
	}
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(hubHome(), "token"))) // most users have none
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved))); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("cannot ask Hugging Face about %s (%w): connect to the network, or name a folder", id, err)
	}
	defer response.Body.Close()
	if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, response.StatusCode) {
		return "", fmt.Errorf("there is no model %q with revision %q on Hugging Face (HTTP %d): "+
			"check the name, set HF_TOKEN if it is private, or write %q if it is a folder",
			id, revision, response.StatusCode, "./"+id)
	}
	var info struct{ SHA string }
	if err := json.NewDecoder(io.LimitReader(response.Body, 64<<20)).Decode(&info); err != nil || !isCommit(info.SHA) {
		return "", fmt.Errorf("no commit of %s came from Hugging Face (HTTP %d): try again, or set revision to one", id, response.StatusCode)
	}
	return info.SHA, nil
}

// downloaded returns the commit of a revision in Hugging Face's own cache, or "".
func downloaded(id, revision string) string {
	cache := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(hubHome(), "hub"))
	commit, _ := os.ReadFile(filepath.Join(cache, "models--"+strings.ReplaceAll(id, "/", "--"), "refs", filepath.FromSlash(revision)))
	return strings.TrimSpace(string(commit))
}

func hubHome() string {
	home, _ := os.UserHomeDir() // without one, nothing is found there
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "huggingface"))
}
