package web

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jig/config"
	"jig/engine/sys/testkit"
)

const key = "s3cret/key+0123456789"

// vault has one secret, at env:KEY.
type vault struct {
	remembered []string
	broken     error
	slow       time.Duration
}

func (v *vault) Resolve(_ context.Context, reference string) (string, error) {
	time.Sleep(v.slow)
	if reference != "env:KEY" {
		return "", errors.New("the store is locked; unlock it")
	}
	return key, nil
}

func (v *vault) Remember(values ...string) error {
	v.remembered = append(v.remembered, values...)
	return v.broken
}

var bearer = config.Auth{Type: AuthBearer, Secret: "env:KEY"}

// api counts its requests, and keeps the last.
type api struct {
	*httptest.Server
	hits atomic.Int32
	last atomic.Pointer[http.Request]
}

func serve(t *testing.T, handle http.HandlerFunc) *api {
	a := &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.hits.Add(1)
		a.last.Store(r)
		handle(w, r)
	}))
	t.Cleanup(a.Close)
	return a
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, password, _ := r.BasicAuth()
	w.Header().Set("X-Echo", r.Header.Get("Authorization"))
	w.Header().Set("Set-Cookie", "session=1")
	fmt.Fprintln(w, r.RequestURI, r.Header, password, string(body))
}

func client(t *testing.T, s Service) *Client {
	t.Helper()
	c, err := New(s, &vault{})
	testkit.Must(t, err)
	return c
}

func do(t *testing.T, c *Client, r Request) Response {
	t.Helper()
	res, err := c.Do(t.Context(), r)
	testkit.Must(t, err)
	return res
}

func wantError(t *testing.T, err error, code string, notSent bool) {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Code != code || e.NotSent != notSent {
		t.Errorf("got %#v, want %s with notSent %v", err, code, notSent)
	} else if strings.Contains(e.Message, "127.0.0.1") || strings.Contains(e.Message, "s3cret") || strings.Contains(e.Message, "private") {
		t.Errorf("the error says too much: %s", e)
	}
}

func TestTheCredentialReachesTheServiceAndNeverTheCaller(t *testing.T) {
	a := serve(t, echo)
	pair := base64.StdEncoding.EncodeToString([]byte("ann:" + key))
	signer := func(_ context.Context, o Outgoing) (Signature, error) {
		return Signature{Header: map[string]string{"Cookie": "sid=" + key}, Query: map[string]string{"by": o.Method}}, nil
	}
	for want, auth := range map[string]config.Auth{
		"Authorization:[Bearer " + key:   bearer,
		"Authorization:[Basic " + pair:   {Type: AuthBasic, User: "ann", Secret: "env:KEY"},
		"X-Key:[Token " + key:            {Type: AuthHeader, Name: "x-key", Prefix: "Token ", Secret: "env:KEY"},
		"?a=1&k=s3cret%2Fkey%2B01234567": {Type: AuthQuery, Name: "k", Secret: "env:KEY"},
		"&by=POST map[Accept-Encoding":   {Type: AuthSignIn},
	} {
		res := do(t, client(t, Service{BaseURL: a.URL, Auth: auth, SignIn: signer}), Request{Method: "post", Path: "/x?a=1", Body: "hello"})
		if got := fmt.Sprintln(a.last.Load().RequestURI, a.last.Load().Header); !strings.Contains(got, want) {
			t.Errorf("the service got %s, without %s", got, want)
		}
		if got := fmt.Sprint(res); !strings.Contains(got, "[redacted]") || !strings.Contains(got, "hello") ||
			strings.Contains(got, "s3cret") || strings.Contains(got, pair[8:20]) || strings.Contains(got, "session") {
			t.Errorf("with %s the caller got %s", auth.Type, got)
		}
	}
}

func TestARequestStaysInsideItsService(t *testing.T) {
	a := serve(t, echo)
	c := client(t, Service{BaseURL: a.URL + "/v1/", Auth: config.Auth{Type: AuthHeader, Name: "X-Key", Secret: "env:KEY"}})
	bad := []Request{
		{Method: "TRACE"}, {Method: "GET /x"}, {TimeoutMs: 600_001}, {TimeoutMs: -1}, {MaxBytes: maxReply + 1}, {Body: "a", BodyBase64: []byte("b")},
		{Header: map[string]string{"A": "1\r\nB: 2"}}, {Header: map[string]string{"A": "1", "a": "2"}},
	}
	for _, path := range []string{
		a.URL + "/private", a.URL[5:], "..", "/../private", "a/./b", "/%2e%2E/x", "/%252e%252e/x", "/%25%32%65%25%32%65/x", "/..%2fx", `/..\x`, "/..;/x",
		"/a#b", "/a\r\nB: 2", "/%zz", "/a?%zz",
	} {
		bad = append(bad, Request{Path: path})
	}
	for _, name := range []string{"Host", "authorization", "x_key", "Transfer-Encoding", "Accept-Encoding", "X-Original-URL", "A B", "A:", ""} {
		bad = append(bad, Request{Header: map[string]string{name: "1"}})
	}
	for _, r := range bad {
		_, err := c.Do(t.Context(), r)
		if wantError(t, err, InvalidRequest, true); a.hits.Load() > 0 {
			t.Fatalf("%+v was sent", r)
		}
	}
	_, err := client(t, Service{BaseURL: a.URL, Auth: config.Auth{Type: AuthQuery, Name: "k", Secret: "env:KEY"}}).Do(t.Context(), Request{Path: "?K=1"})
	wantError(t, err, InvalidRequest, true)
	for path, want := range map[string]string{
		"": "/v1/", "x": "/v1/x", "@x/y:z": "/v1/@x/y:z", "/group%2Fname/a...b": "/v1/group%2Fname/a...b", "/a%2Fé b?q=a b": "/v1/a%2F%C3%A9%20b?q=a%20b",
	} {
		if do(t, c, Request{Path: path}); a.last.Load().RequestURI != want {
			t.Errorf("%q went to %s, not %s", path, a.last.Load().RequestURI, want)
		}
	}
}

func TestAFaultyDeclarationIsRefused(t *testing.T) {
	const base = "https://api.invalid"
	relay := func(context.Context, Outgoing) (Relayed, error) { return Relayed{}, nil }
	for want, s := range map[string]Service{
		"not a web address":  {BaseURL: "api.invalid"},
		"user name":          {BaseURL: "https://a:private@api.invalid"},
		"has a query":        {BaseURL: base + "/?private"},
		"base URL would":     {BaseURL: "http://api.invalid", Auth: bearer},
		"keep one":           {BaseURL: base, Auth: bearer, Transport: relay},
		"is not a reference": {BaseURL: base, Auth: config.Auth{Type: AuthBearer, Secret: "private"}},
		"no valid name":      {BaseURL: base, Auth: config.Auth{Type: AuthHeader, Name: "Host", Secret: "env:KEY"}},
		"is not known":       {BaseURL: base, Auth: config.Auth{Type: "digest"}},
		"token URL would":    {BaseURL: base, Auth: config.Auth{Type: AuthOAuth, TokenURL: "http://id.invalid"}},
		"client secret":      {BaseURL: base, Auth: config.Auth{Type: AuthOAuth, TokenURL: base, ClientID: "a", ClientSecret: "private"}},
	} {
		if _, err := New(s, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNothingIsFollowedOrRepeated(t *testing.T) {
	a := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/new", http.StatusFound)
		case "/private":
			panic(http.ErrAbortHandler)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	c := client(t, Service{BaseURL: a.URL, Auth: bearer})
	moved, refused := do(t, c, Request{Path: "/moved"}), do(t, c, Request{})
	_, err := c.Do(t.Context(), Request{Path: "/private"})
	if wantError(t, err, ConnectionReset, false); moved.Header["location"] != "/new" || refused.Status != 401 || a.hits.Load() != 3 {
		t.Errorf("got %v and %v in %d requests", moved, refused, a.hits.Load())
	}
}

func TestTheCapNeverLeavesPartOfACredential(t *testing.T) {
	body := "é" + strings.Repeat(key, 6) + "é"
	c := client(t, Service{BaseURL: serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }).URL, Auth: bearer})
	whole := strings.ReplaceAll(body, key, "[redacted]")
	for limit := 2; limit <= len(body); limit++ {
		res := do(t, c, Request{MaxBytes: limit})
		if !strings.HasPrefix(whole, res.Body) || len(res.Body) > limit || res.BodyBase64 != nil ||
			res.Truncated != (limit < len(body)) || !res.Truncated && res.Body != whole {
			t.Fatalf("at %d: %+v", limit, res)
		}
	}
	if res := do(t, client(t, Service{BaseURL: serve(t, echo).URL}), Request{BodyBase64: []byte{0xff}}); res.Body != "" || res.BodyBase64 == nil {
		t.Errorf("bytes came as %+v", res)
	}
}

func TestAnErrorSaysWhetherTheRequestWasSent(t *testing.T) {
	try := func(ctx context.Context, s Service, timeoutMs int) error {
		_, err := client(t, s).Do(ctx, Request{Path: "/private", TimeoutMs: timeoutMs})
		return err
	}
	secure := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	testkit.Must(t, try(t.Context(), Service{BaseURL: secure.URL, Auth: bearer, Roots: roots}, 0))
	wantError(t, try(t.Context(), Service{BaseURL: secure.URL, Auth: bearer, Roots: x509.NewCertPool()}, 0), TLSFailed, true)

	ctx, cancel := context.WithCancel(t.Context())
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	wantError(t, try(ctx, Service{BaseURL: silent.URL}, 0), Aborted, false)
	wantError(t, try(ctx, Service{BaseURL: silent.URL}, 0), Aborted, true)
	wantError(t, try(t.Context(), Service{BaseURL: silent.URL}, 1000), Timeout, false)
	wantError(t, try(t.Context(), Service{BaseURL: "https" + silent.URL[4:]}, 0), TLSFailed, true)
	wantError(t, try(t.Context(), Service{BaseURL: silent.URL, Auth: config.Auth{Type: AuthBearer, Secret: "env:OTHER"}}, 0), AuthFailed, true)
	stuck := func(ctx context.Context, _, _ string) (net.Conn, error) { <-ctx.Done(); return nil, ctx.Err() }
	wantError(t, try(t.Context(), Service{BaseURL: silent.URL, Dial: stuck}, 1), Timeout, true)
	signer := func(_ context.Context, o Outgoing) (Signature, error) { return Signature{}, errors.New("no " + o.URL) }
	wantError(t, try(t.Context(), Service{BaseURL: silent.URL, Auth: config.Auth{Type: AuthSignIn}, SignIn: signer}, 0), AuthFailed, true)
	silent.Close()
	wantError(t, try(t.Context(), Service{BaseURL: silent.URL}, 0), ConnectFailed, true)
}

func TestTheClockStartsOnceTheCredentialIsRead(t *testing.T) {
	t.Parallel()
	c, err := New(Service{BaseURL: serve(t, echo).URL, Auth: bearer}, &vault{slow: 1100 * time.Millisecond})
	testkit.Must(t, err)
	if res := do(t, c, Request{TimeoutMs: 1000}); res.Status != http.StatusOK {
		t.Errorf("got %+v", res)
	}
}

func TestATransportRepliesRelaysOrRefuses(t *testing.T) {
	relay := serve(t, echo)
	through := func(answer Relayed, failure error) (Response, error) {
		c := client(t, Service{BaseURL: "http://api.invalid", Transport: func(context.Context, Outgoing) (Relayed, error) { return answer, failure }})
		return c.Do(t.Context(), Request{Path: "/private", MaxBytes: 300})
	}
	if res, err := through(Relayed{Response: &Response{Status: 201, Body: strings.Repeat("a", 301)}}, nil); res.Status != 201 || len(res.Body) != 300 || !res.Truncated {
		t.Errorf("got %+v, %v", res, err)
	}
	res, err := through(Relayed{Relay: &Outgoing{Method: "POST", URL: relay.URL, Header: map[string]string{"Authorization": "Bearer " + key}}}, nil)
	if testkit.Must(t, err); relay.last.Load().Header.Get("Authorization") != "Bearer "+key || strings.Contains(fmt.Sprint(res), key) {
		t.Errorf("got %+v", res)
	}
	for _, c := range []struct {
		answer  Relayed
		failure error
		code    string
		notSent bool
	}{
		{Relayed{Refused: "no", NotSent: true}, nil, TransportRefused, true},
		{Relayed{Refused: "not http://api.invalid/private"}, nil, TransportRefused, false},
		{Relayed{Relay: &Outgoing{Method: "GET", URL: "http://relay.invalid/private"}}, nil, TransportFailed, false},
		{Relayed{}, nil, TransportFailed, false},
		{Relayed{}, io.EOF, TransportFailed, false},
		{Relayed{}, ErrNoTransport, NoTransport, true},
	} {
		_, err := through(c.answer, c.failure)
		wantError(t, err, c.code, c.notSent)
	}
}
