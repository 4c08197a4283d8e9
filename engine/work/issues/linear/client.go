package linear

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/work/issues"
)

const (
	defaultEndpoint = "https://api.linear.app/graphql"
	timeout         = 20 * time.Second
	maxReply        = 8 << 20
	maxMessage      = 300
)

var errPartial = errors.New("the reply from Linear was incomplete")

type client struct {
	key, endpoint string
	stored        Secret
	timeout       time.Duration
	limit         limit
}

func newClient(o Options) *client {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &client{
		key: strings.TrimSpace(o.Key), endpoint: cmp.Or(o.Endpoint, defaultEndpoint),
		stored: o.Stored, timeout: timeout, limit: limit{now: o.Now},
	}
}

type reply struct {
	Data   json.RawMessage
	Errors []problem
}

type problem struct {
	Message    string
	Extensions struct{ Code string }
}

func (r reply) has(code string) bool {
	return slices.ContainsFunc(r.Errors, func(p problem) bool { return p.Extensions.Code == code })
}

// query decodes a reply into data only if it came with no error at all.
func (c *client) query(ctx context.Context, query string, variables object, data any) error {
	key, err := c.apiKey(ctx)
	if err = cmp.Or(err, c.check(), c.limit.err()); err != nil {
		return err
	}
	status, header, body, err := c.post(ctx, key, object{"query": query, "variables": variables})
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	var r reply
	unreadable := json.Unmarshal(body, &r)
	refused := status == http.StatusTooManyRequests || r.has("RATELIMITED")
	c.limit.note(header, refused)
	switch {
	case refused:
		return cmp.Or(c.limit.err(), errors.New("the rate limit of Linear is used up"))
	case status == http.StatusUnauthorized || r.has("AUTHENTICATION_ERROR"):
		if c.stored != nil {
			c.stored.Drop()
		}
		return errors.New("the API key was refused by Linear; check " + c.keySource())
	case query == getQuery && len(r.Errors) == 1 && strings.HasPrefix(r.Errors[0].Message, "Entity not found") && r.empty():
		return issues.ErrNotFound
	case len(r.Errors) > 0:
		return fmt.Errorf("the request to Linear failed: %s", clean(r.Errors[0].Message, key))
	case status != http.StatusOK:
		return fmt.Errorf("the request to Linear failed with HTTP %d", status)
	case unreadable != nil || json.Unmarshal(r.Data, data) != nil:
		return errPartial
	}
	return nil
}

func (r reply) empty() bool { return len(r.Data) == 0 || string(r.Data) == "null" }

func (c *client) keySource() string {
	if c.stored != nil {
		return "the secret that issues.linear_key names"
	}
	return "LINEAR_API_KEY"
}

func (c *client) apiKey(ctx context.Context) (key string, err error) {
	key = c.key
	if c.stored != nil {
		key, err = c.stored.Value(ctx)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("issues.linear_key: %w", err)
	case key == "":
		return "", errors.New("set LINEAR_API_KEY to a personal API key from Linear's settings, or issues.linear_key to a reference to one")
	case strings.ContainsFunc(key, unicode.IsControl):
		return "", errors.New(c.keySource() + " holds a line break or control character; set it again")
	}
	return key, nil
}

// check keeps the key from travelling in the clear.
func (c *client) check() error {
	if u, err := url.Parse(c.endpoint); err == nil && config.Private(u) {
		return nil
	}
	return errors.New("issues.linear_url must be an https address, or http on loopback, with no user name in it")
}

func (c *client) post(ctx context.Context, key string, request object) (status int, header http.Header, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	payload, err := json.Marshal(request)
	if err != nil {
		return 0, nil, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(payload))
	if err != nil {
		return 0, nil, nil, c.unreachable(ctx, key, err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", key) // "Bearer" is for OAuth tokens only
	web := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := web.Do(req)
	if err != nil {
		return 0, nil, nil, c.unreachable(ctx, key, err)
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(res.Body, maxReply+1)); err != nil {
		return 0, nil, nil, c.unreachable(ctx, key, err)
	}
	if len(body) > maxReply {
		return 0, nil, nil, fmt.Errorf("the reply from Linear was larger than %d MiB", maxReply>>20)
	}
	return res.StatusCode, res.Header, body, nil
}

func (c *client) unreachable(ctx context.Context, key string, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("no answer from Linear within %s", c.timeout)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot reach Linear: %s", clean(err.Error(), key))
}

// clean makes outside text fit for an error: one short line, without the key.
func clean(text, key string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.ReplaceAll(text, key, "[key]"))
	return chars.Clip(text, maxMessage)
}
