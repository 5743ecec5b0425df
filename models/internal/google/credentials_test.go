package google

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// The credentials file is named outright, and its token service is on loopback.
func TestDefaultCredentials(t *testing.T) {
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"access_token":"fresh","token_type":"Bearer","expires_in":3600}`)
	}))
	defer tokens.Close()
	path := filepath.Join(t.TempDir(), "credentials.json")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
	t.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "")
	file := fmt.Sprintf(`{"type":"external_account_authorized_user","client_id":"i","client_secret":"s","refresh_token":"r","token_url":%q,"quota_project_id":"p"}`, tokens.URL)
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}

	request := httptest.NewRequest(http.MethodPost, tokens.URL, nil)
	_, err := withDefaultCredentials()(request)
	if err != nil || request.Header.Get("Authorization") != "Bearer fresh" || request.Header.Get("X-Goog-User-Project") != "p" {
		t.Errorf("got %v, %v", request.Header, err)
	}
}
