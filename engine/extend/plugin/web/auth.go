package web

import (
	"context"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"jig/config"
)

// authorise attaches any credential but an OAuth token.
func (c *Client) authorise(ctx context.Context, out *call) error {
	a := c.service.Auth
	switch a.Type {
	case "":
		return nil
	case AuthSignIn:
		return c.sign(ctx, out)
	}
	values, err := c.resolve(ctx, a.Secret, a.User)
	if err != nil {
		return err
	}
	secret, user := values[0], values[1]
	out.credentials = append(out.credentials, secret)
	name, value := a.Name, a.Prefix+secret
	switch a.Type {
	case AuthQuery:
		out.addQuery(name, secret)
		return nil
	case AuthBearer:
		name, value = "Authorization", "Bearer "+secret
	case AuthBasic:
		if strings.Contains(user, ":") {
			return authFailed(ctx, "the user of basic auth has a colon, which HTTP cannot carry; remove it")
		}
		name, value = "Authorization", out.basic(user, secret)
	}
	if !validHeader(name, value) {
		return authFailed(ctx, "the secret has a line break or a control character; store it as one line")
	}
	out.header.Set(name, value)
	return nil
}

// resolve returns the value of each reference, and any other text as it is.
func (c *Client) resolve(ctx context.Context, texts ...string) ([]string, error) {
	for i, text := range texts {
		if !config.IsReference(text) {
			continue
		}
		var err error
		if texts[i], err = c.secrets.Resolve(ctx, text); err != nil {
			return nil, authFailed(ctx, err.Error())
		}
	}
	return texts, nil
}

func (c *Client) sign(ctx context.Context, out *call) error {
	signature, err := c.service.SignIn(ctx, out.outgoing())
	if err != nil {
		return authFailed(ctx, "signing in failed: "+out.quote(err.Error()))
	}
	if len(signature.Header)+len(signature.Query) == 0 {
		return authFailed(ctx, "signing in gave no credential; have it answer with header or query")
	}
	for name, value := range signature.Header {
		if !out.addHeader(name, value) {
			return authFailed(ctx, "signing in gave a header that cannot be sent; remove it")
		}
	}
	own := out.url.Query()
	for name, value := range signature.Query {
		if own.Has(name) {
			return invalid("the query has the parameter that carries the credential; remove it")
		}
		out.addQuery(name, value)
	}
	return nil
}

func (c *call) basic(user, password string) string {
	pair := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	c.credentials = append(c.credentials, pair)
	return "Basic " + pair
}

func (c *call) addQuery(name, credential string) {
	c.url.RawQuery = joinQuery(c.url.RawQuery, url.Values{name: {credential}}.Encode())
	c.credentials = append(c.credentials, credential)
}

// addHeader sets a header that a company's code supplied. Which part of it is
// secret is not known: all of it, what follows a scheme, or a cookie's value.
func (c *call) addHeader(name, value string) bool {
	if !validHeader(name, value) || framing(name) {
		return false
	}
	c.header.Set(name, value)
	if slices.Contains([]string{"content-type", "accept", "user-agent", "date"}, folded(name)) {
		return true
	}
	c.credentials = append(c.credentials, value)
	if _, rest, ok := strings.Cut(value, " "); ok {
		c.credentials = append(c.credentials, rest)
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == ',' }) {
		if _, rest, ok := strings.Cut(part, "="); ok {
			c.credentials = append(c.credentials, strings.Trim(rest, `" `))
		}
	}
	return true
}
