package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"jig/config"
)

// The OAuth grants.
const (
	GrantClient   = "client_credentials"
	GrantPassword = "password"
)

const (
	// renewEarly keeps a token from expiring on its way.
	renewEarly = time.Minute
	// A token that states no life gets the default; a 401 ends it sooner.
	defaultLife = time.Hour
	maxLife     = 24 * time.Hour
)

// token lives only in memory.
type token struct {
	value string
	until time.Time
}

// tunnelsToken reports whether the request for a token goes through the service's tunnel.
func (c *Client) tunnelsToken(u *url.URL) bool {
	return c.service.Dial != nil && (c.service.Auth.Tunnelled || u.Host == c.base.Host)
}

func (c *Client) checkOAuth() error {
	o := c.service.Auth
	u, err := parseAddress(o.TokenURL)
	switch {
	case err != nil:
		return fmt.Errorf("the token URL %w", err)
	case !config.Private(u) && !c.tunnelsToken(u):
		return errors.New("the token URL would carry a credential in the clear; use https")
	case o.Grant == GrantPassword && o.User == "":
		return errors.New("the password grant has no user; add one")
	case o.ClientID == "" && (o.Grant != GrantPassword || o.ClientSecret != ""):
		return errors.New("oauth has no client id; add one")
	}
	if o.Grant == GrantPassword {
		if err := checkReference("the OAuth password", o.Password); err != nil || o.ClientSecret == "" {
			return err
		}
	}
	return checkReference("the OAuth client secret", o.ClientSecret)
}

// withToken sends a request with an OAuth token. If a cached token gets a 401, it
// may have been revoked, so the request is sent once more with a new one.
func (c *Client) withToken(ctx context.Context, out call) (Response, error) {
	for refused := ""; ; {
		value, cached, err := c.currentToken(ctx, refused)
		if err != nil {
			return Response{}, err
		}
		out.header.Set("Authorization", "Bearer "+value)
		out.credentials = append(out.credentials, value)
		res, err := c.send(ctx, out)
		if err != nil || res.Status != http.StatusUnauthorized || !cached || refused != "" {
			return res, err
		}
		refused = value
	}
}

// currentToken lets one caller at a time renew the token, and the others use it.
func (c *Client) currentToken(ctx context.Context, refused string) (value string, cached bool, err error) {
	var t token
	select {
	case t = <-c.token:
	case <-ctx.Done():
		return "", false, interrupted(ctx, true)
	}
	defer func() { c.token <- t }()
	if t.value != refused && c.now().Before(t.until) {
		return t.value, true, nil
	}
	t, err = c.fetchToken(ctx)
	return t.value, false, err
}

// grant asks for a token. Its one request goes through send, as any other does.
func (c *Client) grant(ctx context.Context) (*oauth2.Token, error) {
	o := c.service.Auth
	values, err := c.resolve(ctx, o.ClientID, o.ClientSecret, o.User, o.Password)
	if err != nil {
		return nil, err
	}
	asking := clientcredentials.Config{
		ClientID: values[0], ClientSecret: values[1], TokenURL: o.TokenURL, Scopes: strings.Fields(o.Scope),
		AuthStyle: oauth2.AuthStyleInHeader, EndpointParams: url.Values{},
	}
	if o.ClientInBody || asking.ClientSecret == "" {
		asking.AuthStyle = oauth2.AuthStyleInParams
	}
	if o.Audience != "" {
		asking.EndpointParams.Set("audience", o.Audience)
	}
	if o.Grant == GrantPassword {
		maps.Copy(asking.EndpointParams, url.Values{"grant_type": {o.Grant}, "username": {values[2]}, "password": {values[3]}})
	}
	return asking.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: tokenTransport{c}}))
}

type tokenTransport struct{ *Client }

func (t tokenTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	out := call{method: r.Method, url: *r.URL, header: r.Header.Clone(), timeout: defaultTimeout, limit: 1 << 20, direct: !t.tunnelsToken(r.URL)}
	out.header.Set("Accept", "application/json")
	out.body, _ = io.ReadAll(r.Body) // it is in memory
	if pair, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Basic "); ok {
		out.credentials = append(out.credentials, pair)
	}
	res, err := t.send(r.Context(), out)
	if err != nil {
		return nil, authFailed(r.Context(), "no OAuth token came: "+err.Error())
	}
	return &http.Response{StatusCode: res.Status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(res.Body))}, nil
}

func (c *Client) fetchToken(ctx context.Context) (token, error) {
	// By the wall clock, which goes on while a laptop sleeps.
	asked := c.now().Round(0)
	granted, err := c.grant(ctx)
	if own, ok := errors.AsType[*Error](err); ok {
		return token{}, own
	}
	if err != nil || !validHeader("Authorization", granted.AccessToken) {
		// Only a standard code is repeated, since anything else may quote the request.
		why := "its reply has none"
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			why = fmt.Sprintf("HTTP %d", refusal.Response.StatusCode)
			if slices.Contains([]string{"invalid_request", "invalid_client", "invalid_grant", "invalid_scope", "unauthorized_client", "unsupported_grant_type"}, refusal.ErrorCode) {
				why += ", " + refusal.ErrorCode
			}
		}
		return token{}, authFailed(ctx, "no OAuth token was granted ("+why+"); check the token URL and the credentials")
	}
	if err := c.secrets.Remember(granted.AccessToken); err != nil {
		return token{}, authFailed(ctx, err.Error())
	}
	life := defaultLife
	if !granted.Expiry.IsZero() {
		life = min(time.Until(granted.Expiry).Round(time.Second), maxLife)
	}
	return token{granted.AccessToken, asked.Add(life - renewEarly)}, nil
}
