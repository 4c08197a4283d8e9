package codex

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine/agent"
)

// reachWait is all that a silent server may add to a launch. Codex would wait 5 s for it.
const reachWait = 2 * time.Second

// connectionVariables decide how Codex and jig both connect.
const connectionVariables = "HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR"

// usable returns those of the named servers that jig can stand before, as far as
// one request without their headers tells. Codex accepts certificates that jig
// does not, such as one that has only a common name.
func (c effectiveConfig) usable(ctx context.Context, l agent.Launch, names []string) []string {
	if slices.ContainsFunc(strings.Fields(connectionVariables), func(v string) bool { return l.Getenv(v) != os.Getenv(v) }) {
		return names // this process would not connect as the worker does
	}
	var asking sync.WaitGroup
	var found sync.Mutex
	good := map[string]bool{}
	for _, name := range names {
		asking.Go(func() {
			server, untrusted := c.Config.Servers[name], new(tls.CertificateVerificationError)
			// Without a token, only the server can say whether it wants a login.
			if err := reach(ctx, server.URL); err == nil || server.Bearer != "" && !errors.As(err, &untrusted) {
				found.Lock()
				defer found.Unlock()
				good[name] = true
			}
		})
	}
	asking.Wait()
	return slices.Sorted(maps.Keys(good))
}

func reach(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodOptions, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	client := http.Client{Timeout: reachWait, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	return reply.Body.Close()
}
