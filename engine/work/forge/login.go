package forge

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/proc"
)

const (
	// askAgain is how long a failure of gh or ssh is remembered, so that not every tick starts them.
	askAgain = 2 * time.Minute
	// A locked keyring can keep gh waiting for ever.
	programTimeout = 10 * time.Second
)

// errNoLogin is wrapped by the error for a host with no token, or a refused one.
var errNoLogin = errors.New("not logged in")

// credential is a token, and the variable that held it unless gh did.
type credential struct{ token, variable string }

func (c credential) refused(host string) error {
	if c.variable != "" {
		return fmt.Errorf("%w: %s refused the token in %s; replace it or unset it", errNoLogin, host, c.variable)
	}
	return fmt.Errorf("%w: %s refused gh's token; run `gh auth login --hostname %s`", errNoLogin, host, host)
}

// login is what gh last said of one host.
type login struct {
	mu    sync.Mutex
	token string
	err   error
	// asked is when gh last ran; renewed, when it last ran because of a refusal.
	asked, renewed time.Time
}

// hosted reports whether GitHub itself runs the host.
func hosted(host string) bool {
	tenant, ok := strings.CutSuffix(host, ".ghe.com")
	return host == "github.com" || ok && madeOf(tenant, "-")
}

func tokenVariables(host string) []string {
	if hosted(host) {
		return []string{"GH_TOKEN", "GITHUB_TOKEN"}
	}
	return []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
}

// named reports whether the host is GitHub without a need to ask gh.
func (c *Client) named(host string) bool {
	return hosted(host) || host != "" && strings.EqualFold(host, c.getenv("GH_HOST"))
}

// checkHost returns nil for a host that may be sent a token, and wraps errNoLogin
// for one that is not known to be GitHub.
func (c *Client) checkHost(ctx context.Context, host string) error {
	if c.named(host) {
		return nil
	}
	// gh answers for a subdomain of these with the token of its parent.
	if !validHost(host) || strings.HasSuffix(host, ".github.com") || strings.HasSuffix(host, ".ghe.com") {
		return fmt.Errorf("%w: %q is not a GitHub host; check the repository's remotes", errNoLogin, host)
	}
	_, err := c.stored(ctx, host)
	return err
}

// credential checks the host again, since a Repo need not come from Locate.
func (c *Client) credential(ctx context.Context, host string) (credential, error) {
	if err := c.checkHost(ctx, host); err != nil {
		return credential{}, err
	}
	for _, variable := range tokenVariables(host) {
		if token := strings.TrimSpace(c.getenv(variable)); token != "" {
			return credential{token, variable}, nil
		}
	}
	token, err := c.stored(ctx, host)
	return credential{token: token}, err
}

// stored returns the token that gh keeps for the host.
func (c *Client) stored(ctx context.Context, host string) (string, error) {
	l := c.logins.of(host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.token == "" && c.due(l.asked) {
		token, err := c.askGH(ctx, host)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		l.token, l.err, l.asked = token, err, c.now()
	}
	return l.token, l.err
}

// renew looks for another token after a refusal. Finding none leaves the old
// one in place, so that the host stays known and a temporary refusal does no lasting harm.
func (c *Client) renew(ctx context.Context, host string, refused credential) (credential, bool) {
	if refused.variable != "" {
		return refused, false
	}
	l := c.logins.of(host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.token == refused.token && c.due(l.renewed) {
		l.renewed = c.now()
		if token, err := c.askGH(ctx, host); err == nil {
			l.token = token
		}
	}
	return credential{token: l.token}, l.token != refused.token
}

func (c *Client) due(last time.Time) bool {
	return last.IsZero() || c.now().Sub(last).Abs() >= askAgain
}

// askGH hides the token variables from gh, which would otherwise repeat them
// for any host at all. Nothing that gh prints goes into the error.
func (c *Client) askGH(ctx context.Context, host string) (string, error) {
	res, err := c.run(ctx, proc.Cmd{
		Argv:    []string{"gh", "auth", "token", "--hostname", host},
		Env:     proc.BaseEnv("GH_CONFIG_DIR", "DBUS_SESSION_BUS_ADDRESS"),
		Timeout: programTimeout,
	})
	token, variable := strings.TrimSpace(res.Text()), tokenVariables(host)[0]
	switch {
	case err == nil && token != "":
		return token, nil
	case res.Code == proc.CodeTimeout:
		return "", fmt.Errorf("gh did not give the token for %s in time; unlock the keyring, or set %s", host, variable)
	case errors.Is(err, proc.ErrNotFound):
		return "", fmt.Errorf("%w to %s; set %s, or install gh and run `gh auth login --hostname %s`", errNoLogin, host, variable, host)
	default:
		return "", fmt.Errorf("%w to %s; run `gh auth login --hostname %s`, or set %s", errNoLogin, host, host, variable)
	}
}
