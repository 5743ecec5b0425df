package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A complaint is what a server says of a failure, in whichever vendor's form.
type complaint struct {
	message    string
	codes      []string
	retryDelay time.Duration
}

func (c complaint) has(codes ...string) bool {
	return slices.ContainsFunc(c.codes, func(code string) bool { return slices.Contains(codes, code) })
}

// oversized reports a prompt that exceeds the window. OpenAI and llama.cpp
// have a code for it. vLLM, Ollama and Google say so only in words.
func (c complaint) oversized() bool {
	message := strings.ToLower(c.message)
	return c.has("context_length_exceeded", "exceed_context_size_error", "string_above_max_length") ||
		slices.ContainsFunc([]string{
			"maximum context length", "maximum model length", "maximum input length", "exceeds the context length",
			"longer than the context length", "exceeds the available context size", "too large to process", "input token count",
		}, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// gatewayFailures are the statuses of a request that may have reached the model. The last two are Cloudflare's.
var gatewayFailures = []int{http.StatusRequestTimeout, http.StatusBadGateway, http.StatusGatewayTimeout, 520, 524}

// classify returns nil for a response that is a success. Status 200 with an
// error object for its body is not.
func classify(status int, header http.Header, body []byte) *endpoint.Error {
	succeeded := status/100 == 2
	if succeeded && !bytes.Contains(body, []byte(`"error"`)) {
		return nil
	}
	c, isError := readComplaint(body)
	if succeeded && !isError {
		return nil
	}
	said := fmt.Sprintf("HTTP %d: %s", status, cmp.Or(c.message, http.StatusText(status)))
	fail := func(cause endpoint.Cause, message string) *endpoint.Error {
		// A filter's verdict may be billed, and so may a request that a gateway has lost the reply to.
		maybePaid := cause == endpoint.Blocked || cause == endpoint.Transient && (succeeded || slices.Contains(gatewayFailures, status))
		return &endpoint.Error{Cause: cause, Message: message, RetryAfter: max(retryAfter(header), c.retryDelay), MaybePaid: maybePaid}
	}
	switch {
	case status/100 == 3:
		return fail(endpoint.Unusable, fmt.Sprintf("the server redirects to %s, and redirects are not followed: "+
			"put the final address in base_url", redirectTarget(header)))
	case status == http.StatusPaymentRequired, c.has("insufficient_quota", "credit_balance_exhausted", "organization_spend_limit_exceeded",
		"project_spend_limit_exceeded", "organization_usage_limit_exceeded", "billing_hard_limit_reached"):
		return fail(endpoint.Unusable, "the account's credit is spent, so add some or raise its limit ("+said+")")
	case c.has("content_filter", "ResponsibleAIPolicyViolation", "content_policy_violation"):
		return fail(endpoint.Blocked, said)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		c.has("model_not_found", "DeploymentNotFound"):
		return fail(endpoint.Unusable, "the server has no such model or route, so check model and base_url ("+said+")")
	case status == http.StatusUnauthorized, status == http.StatusForbidden, c.has("invalid_api_key", "API_KEY_INVALID"):
		return fail(endpoint.Unusable, "the server refuses access, so check the API key and api_key_env ("+said+")")
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, succeeded && c.has("429", "rate_limit_exceeded"):
		return fail(endpoint.Throttled, said)
	case status == http.StatusRequestEntityTooLarge, c.oversized():
		return fail(endpoint.Oversized, said)
	case status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusConflict:
		return endpoint.Rejection(said)
	}
	return fail(endpoint.Transient, said)
}

// readComplaint also reports whether the body has an error at its top level.
// A body in no known form is itself the message.
func readComplaint(body []byte) (c complaint, isError bool) {
	var document any
	_ = json.Unmarshal(body, &document)
	if list, ok := document.([]any); ok && len(list) > 0 { // Gemini's compatible route
		document = list[0]
	}
	fields, _ := document.(map[string]any)
	switch inner := fields["error"].(type) {
	case map[string]any:
		fields, isError = inner, len(inner) > 0 && fields["training_file"] == nil // a fine-tuning job holds its own error
	case string: // Ollama
		c.message, isError = inner, inner != ""
	default: // vLLM has put the fields at the top level
		isError = fields["object"] == "error"
	}
	message, _ := fields["message"].(string)
	c.message = cmp.Or(c.message, message, string(bytes.TrimSpace(body[:min(len(body), 4096)])))

	details, _ := fields["details"].([]any) // Google
	for _, part := range append(details, fields, fields["innererror"]) {
		part, _ := part.(map[string]any)
		for _, name := range []string{"code", "type", "reason"} {
			if part[name] != nil {
				c.codes = append(c.codes, fmt.Sprint(part[name]))
			}
		}
		if delay, ok := part["retryDelay"].(string); ok {
			c.retryDelay, _ = time.ParseDuration(delay)
		}
	}
	return c, isError
}

// retryAfter reads retry-after-ms, or else Retry-After as seconds or as a date.
func retryAfter(header http.Header) time.Duration {
	const longest = 1e9 // units, which keeps the product from overflowing
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, longest) * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, longest) * float64(time.Second))
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

// redirectTarget leaves out the parts of an address that can hold credentials.
func redirectTarget(header http.Header) string {
	target, err := url.Parse(header.Get("Location"))
	if err != nil || header.Get("Location") == "" {
		return "another address"
	}
	return (&url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path}).String()
}
