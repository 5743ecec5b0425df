package google

import (
	"fmt"
	"net/http"
	"sync"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A signer adds a credential to a request, and returns it.
type signer func(*http.Request) (credential string, err error)

// withHeader sends a fixed key, or nothing if it is empty.
func withHeader(name, prefix, key string) signer {
	return func(request *http.Request) (string, error) {
		if key != "" {
			request.Header.Set(name, prefix+key)
		}
		return key, nil
	}
}

// withDefaultCredentials sends a token from Application Default Credentials,
// which it looks for when first called and renews as it expires.
func withDefaultCredentials() signer {
	detect := sync.OnceValues(func() (*auth.Credentials, error) {
		return credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"}})
	})
	const advice = "run `gcloud auth application-default login`, or name an access token's variable in api_key_env"
	return func(request *http.Request) (string, error) {
		found, err := detect()
		if err != nil {
			message := fmt.Sprintf("there are no usable Google credentials: %s (%v)", advice, err)
			return "", &endpoint.Error{Cause: endpoint.Unusable, Message: message}
		}
		token, err := found.Token(request.Context())
		if err != nil {
			// The library's error can quote the token service's whole reply.
			return "", &endpoint.Error{Cause: endpoint.Unreachable, Message: "the Google credentials gave no access token: " + advice}
		}
		request.Header.Set("Authorization", "Bearer "+token.Value)
		if project, err := found.QuotaProjectID(request.Context()); err == nil && project != "" {
			request.Header.Set("X-Goog-User-Project", project)
		}
		return token.Value, nil
	}
}
