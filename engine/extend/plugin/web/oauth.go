package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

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

// OAuth says how a token is got. ClientSecret and Password are references;
// ClientID and User are text or references.
type OAuth struct {
	// Grant is GrantClient if empty.
	TokenURL, Grant        string
	ClientID, ClientSecret string
	User, Password         string
	Scope, Audience        string
	// ClientInBody sends the client's credentials in the form, not as basic auth.
	ClientInBody bool
	// Tunnelled sends the request through the service's Dial although it is for another host.
	Tunnelled bool
}

// token lives only in memory.
type token struct {
	value string
	until time.Time
}

func (c *Client) tunnelsToken(u *url.URL) bool {
	return c.service.Dial != nil && (c.service.Auth.OAuth.Tunnelled || u.Host == c.base.Host)
}

func (c *Client) checkOAuth() error {
	o := c.service.Auth.OAuth
	u, err := parseAddress(o.TokenURL)
	switch {
	case err != nil:
		return fmt.Errorf("the token URL %w", err)
	case !config.Private(u) && !c.tunnelsToken(u):
		return errors.New("the token URL would carry a credential in the clear; use https")
	case o.Grant != "" && o.Grant != GrantClient && o.Grant != GrantPassword:
		return errors.New("the OAuth grant is not known; use client_credentials or password")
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

// withToken makes the one retry that there is: a token from memory may have been revoked.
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

func (c *Client) tokenRequest(ctx context.Context) (call, error) {
	o := c.service.Auth.OAuth
	values, err := c.resolve(ctx, o.ClientID, o.ClientSecret, o.User, o.Password)
	if err != nil {
		return call{}, err
	}
	id, secret := values[0], values[1]
	u, _ := url.Parse(o.TokenURL) // New has checked it
	out := call{
		method: http.MethodPost, url: *u, timeout: defaultTimeout, limit: 1 << 20, direct: !c.tunnelsToken(u),
		header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}},
	}
	form := url.Values{}
	set := func(name, value string) {
		if value != "" {
			form.Set(name, value)
		}
	}
	set("grant_type", cmp.Or(o.Grant, GrantClient))
	set("scope", o.Scope)
	set("audience", o.Audience)
	if o.Grant == GrantPassword {
		set("username", values[2])
		set("password", values[3])
	}
	if o.ClientInBody || secret == "" {
		set("client_id", id)
		set("client_secret", secret)
	} else {
		out.header.Set("Authorization", out.basic(url.QueryEscape(id), url.QueryEscape(secret)))
	}
	out.body = []byte(form.Encode())
	return out, nil
}

func (c *Client) fetchToken(ctx context.Context) (token, error) {
	out, err := c.tokenRequest(ctx)
	if err != nil {
		return token{}, err
	}
	// By the wall clock, which goes on while a laptop sleeps.
	asked := c.now().Round(0)
	res, err := c.send(ctx, out)
	if err != nil {
		return token{}, authFailed(ctx, "no OAuth token came: "+err.Error())
	}
	var reply struct {
		Token string      `json:"access_token"`
		Life  json.Number `json:"expires_in"`
		Error string      `json:"error"`
	}
	_ = json.Unmarshal([]byte(res.Body), &reply) // what cannot be read has no token
	if res.Status/100 != 2 || reply.Token == "" || !validHeader("Authorization", reply.Token) {
		// Only a standard code is repeated, since anything else may quote the request.
		why := fmt.Sprintf("HTTP %d", res.Status)
		if slices.Contains([]string{"invalid_request", "invalid_client", "invalid_grant", "invalid_scope", "unauthorized_client", "unsupported_grant_type"}, reply.Error) {
			why += ", " + reply.Error
		}
		return token{}, authFailed(ctx, "no OAuth token was granted ("+why+"); check the token URL and the credentials")
	}
	if err := c.secrets.Remember(reply.Token); err != nil {
		return token{}, authFailed(ctx, err.Error())
	}
	life := defaultLife
	if seconds, err := reply.Life.Float64(); err == nil {
		life = time.Duration(max(0, min(seconds, maxLife.Seconds()))) * time.Second
	}
	return token{reply.Token, asked.Add(life - renewEarly)}, nil
}
