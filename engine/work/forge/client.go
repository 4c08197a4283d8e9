// Package forge reads pull requests from GitHub's GraphQL API. It never changes
// anything there, never reports a doubt as "no pull request", and sends a token
// only to a host that the user, not a repository, has named as GitHub.
package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"jig/config"
	"jig/engine/sys/proc"
)

const (
	// GitHub gives up on a query after ten seconds.
	requestTimeout = 20 * time.Second
	replyLimit     = 16 << 20
)

// Client talks to any number of GitHub hosts. It is safe for concurrent use,
// and should be kept: it remembers logins, rate limits and what has not changed.
type Client struct {
	run      proc.Runner
	getenv   func(string) string
	now      func() time.Time
	endpoint string
	http     *http.Client

	logins  perHost[login]
	aliases perHost[alias]
	limits  perHost[limit]
	paces   perHost[pace] // by repository
	cache   findingsCache
}

// New returns a client that has not yet started a program or made a request.
// An endpoint, if given, replaces the API URL of every host.
func New(run proc.Runner, getenv func(string) string, now func() time.Time, endpoint string) *Client {
	return &Client{
		run: run, getenv: getenv, now: now, endpoint: endpoint,
		cache: findingsCache{entries: map[cacheKey]*cacheEntry{}},
		http: &http.Client{
			Timeout:       requestTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// perHost holds a value per host, each with a lock of its own, so that a slow
// host holds up no other.
type perHost[T any] struct{ entries sync.Map }

func (t *perHost[T]) of(host string) *T {
	entry, _ := t.entries.LoadOrStore(host, new(T))
	return entry.(*T)
}

func (c *Client) apiURL(host string) (string, error) {
	switch {
	case c.endpoint != "":
		return c.endpoint, checkEndpoint(c.endpoint)
	case hosted(host):
		return "https://api." + host + "/graphql", nil
	default:
		return "https://" + host + "/api/graphql", nil
	}
}

// checkEndpoint refuses an API URL over which a token would travel in the clear.
func checkEndpoint(endpoint string) error {
	if u, err := url.Parse(endpoint); err == nil && config.Private(u) {
		return nil
	}
	return errors.New("github.api_url is not usable; give an https URL, or an http one on loopback, with no login in it")
}

// response is one reply from the API, with whatever of its body was JSON.
type response struct {
	status int
	header http.Header
	parsed bool

	Data struct {
		Repository map[string]json.RawMessage
	}
	Errors  []*Fault
	Message string
}

// exchange sends a request under the host's login and rate limit. A response
// that it returns has status 200 and was JSON.
func (c *Client) exchange(ctx context.Context, host string, body []byte) (*response, error) {
	address, err := c.apiURL(host)
	if err != nil {
		return nil, err
	}
	if err := c.limits.of(host).check(host, c.now()); err != nil {
		return nil, err
	}
	cred, err := c.credential(ctx, host)
	if err != nil {
		return nil, err
	}
	res, err := c.post(ctx, address, cred.token, body)
	if err == nil && res.status == http.StatusUnauthorized {
		if fresh, ok := c.renew(ctx, host, cred); ok {
			cred = fresh
			res, err = c.post(ctx, address, cred.token, body)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := c.limits.of(host).note(host, res, c.now()); err != nil {
		return nil, err
	}
	return res, res.failure(host, cred)
}

func (r *response) failure(host string, cred credential) error {
	switch {
	case r.status == http.StatusOK && r.parsed:
		return nil
	case r.status == http.StatusUnauthorized:
		return cred.refused(host)
	case r.status == http.StatusForbidden:
		return fmt.Errorf("%s refused the request (%s); check what the token may read", host, r.reason())
	case r.status == http.StatusBadGateway, r.status == http.StatusGatewayTimeout:
		return fmt.Errorf("%s %w (%s); try again later", host, errGaveUp, r.reason())
	case r.status >= http.StatusInternalServerError:
		return fmt.Errorf("%s is in trouble (%s); try again later", host, r.reason())
	default:
		return fmt.Errorf("%s did not answer as GitHub's API does (%s); check github.api_url and any proxy", host, r.reason())
	}
}

func (r *response) reason() string {
	if r.Message == "" {
		return fmt.Sprintf("HTTP %d", r.status)
	}
	return fmt.Sprintf("HTTP %d: %s", r.status, r.Message)
}

func (c *Client) post(ctx context.Context, address, token string, body []byte) (*response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "jig")
	raw, err := c.http.Do(req)
	if err != nil {
		return nil, unreachable(ctx, req.URL.Host, token, err)
	}
	defer raw.Body.Close()
	data, err := io.ReadAll(io.LimitReader(raw.Body, replyLimit+1))
	if err != nil {
		return nil, unreachable(ctx, req.URL.Host, token, err)
	}
	if len(data) > replyLimit {
		return nil, fmt.Errorf("%s sent more than %d MB in one reply; check github.api_url and any proxy", req.URL.Host, replyLimit>>20)
	}
	res := &response{status: raw.StatusCode, header: raw.Header}
	res.parsed = json.Unmarshal(data, res) == nil
	res.Message = quotable(res.Message, token)
	for i, fault := range res.Errors {
		if fault == nil {
			res.Errors[i] = &Fault{}
		}
		res.Errors[i].Message = quotable(res.Errors[i].Message, token)
	}
	return res, nil
}

func unreachable(ctx context.Context, host, token string, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("stopped waiting for %s: %w", host, ctx.Err())
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("cannot reach %s (%s); check the network", host, quotable(err.Error(), token))
}
