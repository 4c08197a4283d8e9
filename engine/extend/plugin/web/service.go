// Package web makes HTTP requests for plugins. jig attaches the credential, so
// a caller never holds it: a request cannot leave its service's origin or path,
// no redirect is followed, and an echo of the credential is taken out of the reply.
package web

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"jig/config"
)

// The types of config.Auth.
const (
	AuthBearer = "bearer"
	AuthBasic  = "basic"
	AuthHeader = "header"
	AuthQuery  = "query"
	AuthSignIn = "signin"
	AuthOAuth  = "oauth"
)

// Secrets resolves references, and has tokens redacted from later results.
type Secrets interface {
	Resolve(ctx context.Context, reference string) (string, error)
	Remember(values ...string) error
}

// Service declares an API. It has Auth or a Transport, or neither.
type Service struct {
	BaseURL string
	Auth    config.Auth
	// SignIn is set if the type of Auth is AuthSignIn.
	SignIn    Signer
	Transport Transport
	// Dial, if set, makes the connections, as a tunnel does. Its errors are shown.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
	// Roots, if set, replaces the system's certificate authorities.
	Roots *x509.CertPool
}

// Outgoing is a request as a signer or a transport sees it.
type Outgoing struct {
	Method     string            `json:"method"`
	URL        string            `json:"url"`
	Header     map[string]string `json:"header,omitempty"`
	Body       string            `json:"body,omitempty"`
	BodyBase64 []byte            `json:"bodyBase64,omitempty"`
}

// Signer is a company's sign-in. It is asked for every request.
type Signer func(context.Context, Outgoing) (Signature, error)

// Signature is what a Signer adds to a request.
type Signature struct {
	Header map[string]string `json:"header,omitempty"`
	Query  map[string]string `json:"query,omitempty"`
}

// Transport takes a request to its service in a company's own way.
type Transport func(context.Context, Outgoing) (Relayed, error)

// ErrNoTransport is for a Transport to return when it is not there to be run.
var ErrNoTransport = errors.New("the service's transport is not available; activate the plugin that has it")

// Relayed is a Transport's answer: the reply, or a request for jig to send
// instead, or a refusal with the transport's word on whether anything was sent.
type Relayed struct {
	Response *Response `json:"response,omitempty"`
	Relay    *Outgoing `json:"relay,omitempty"`
	Refused  string    `json:"refused,omitempty"`
	NotSent  bool      `json:"notSent,omitempty"`
}

// Client calls one service. It holds the OAuth token, and is safe for concurrent use.
type Client struct {
	service Service
	base    *url.URL
	secrets Secrets
	now     func() time.Time
	// token holds the one token, and is empty while someone renews it.
	token chan token
}

// New checks a declaration. It reads no secret and opens no connection.
func New(s Service, secrets Secrets) (*Client, error) {
	base, err := parseAddress(s.BaseURL)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the base URL %w", err)
	case base.RawQuery != "" || climbs(base.EscapedPath()):
		return nil, errors.New("the base URL has a query or a dot segment; end it with a plain path")
	case s.Transport != nil && s.Auth.Type != "":
		return nil, errors.New("the service has both auth and a transport; keep one")
	case s.Auth.Type != "" && s.Dial == nil && !config.Private(base):
		return nil, errors.New("the base URL would carry a credential in the clear; use https, or a tunnel")
	}
	c := &Client{service: s, base: base, secrets: secrets, now: time.Now, token: make(chan token, 1)}
	c.token <- token{}
	if err := c.checkAuth(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Client) checkAuth() error {
	a := c.service.Auth
	switch {
	case a.Type == AuthSignIn && c.service.SignIn == nil:
		return errors.New("auth names no sign-in service; name one")
	case a.Type == "" || a.Type == AuthSignIn:
		return nil
	case a.Type == AuthOAuth:
		return c.checkOAuth()
	case a.Type == AuthBasic && a.User == "":
		return errors.New("basic auth has no user; add one")
	case a.Type == AuthHeader && (!validHeader(a.Name, a.Prefix) || framing(a.Name)), a.Type == AuthQuery && a.Name == "":
		return fmt.Errorf("auth has no valid name; name the %s that carries the secret", a.Type)
	case a.Type != AuthBearer && a.Type != AuthBasic && a.Type != AuthHeader && a.Type != AuthQuery:
		return errors.New("the type of auth is not known; use bearer, basic, header, query, sign_in or oauth")
	}
	return checkReference("the secret of auth", a.Secret)
}

func checkReference(what, text string) error {
	if _, err := config.ParseReference(text); err != nil {
		return fmt.Errorf("%s %w", what, err)
	}
	return nil
}

// parseAddress parses an http or https URL. Its error is the end of a sentence,
// and never quotes the URL.
func parseAddress(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("is not a web address; start it with https://")
	case u.User != nil || u.Fragment != "":
		return nil, errors.New("has a user name or a fragment; remove it")
	}
	return u, nil
}
