package kinds

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"jig/engine/extend/watch"
	"jig/models"
)

const (
	dialTimeout, fetchTimeout = 5 * time.Second, 20 * time.Second
	maxBody, maxRedirects     = 4 << 20, 5
)

func dial(ctx context.Context, p watch.Probe, address string) (net.Conn, error) {
	if p.Dial != nil {
		return p.Dial(ctx, address)
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
}

// cause leaves out the addresses, which change from poll to poll.
func cause(err error) error {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New(dns.Err)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Port waits for a TCP port to take a connection.
type Port struct{}

// Describe implements watch.Kind.
func (Port) Describe() models.WatchKind {
	return models.WatchKind{Name: "port", Until: "a port takes connections", Params: []models.WatchParam{
		{Name: "port", Word: "[HOST:]PORT", Label: "Port", Help: "a number, or HOST:PORT"},
	}}
}

// Settle implements watch.Kind.
func (Port) Settle(_ context.Context, spec watch.Spec, _ string) (string, error) {
	given := spec["port"]
	host, port, err := net.SplitHostPort(given)
	if err != nil {
		host, port = "", given
	}
	spec["port"] = net.JoinHostPort(cmp.Or(host, "localhost"), port)
	// What the gate reads as the host must be what is dialled.
	u, err := url.Parse("tcp://" + spec["port"])
	if n, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || n == 0 || u.Host != spec["port"] {
		return "", fmt.Errorf("%.80q is not a port; give a number from 1 to 65535, or HOST:PORT", given)
	}
	return "port " + given, nil
}

// Reach implements watch.Kind.
func (Port) Reach(spec watch.Spec) watch.Reach {
	return watch.Reach{Call: models.Call{Tool: models.ToolFetch, URL: "tcp://" + spec["port"]}, Address: spec["port"]}
}

// Poll implements watch.Kind.
func (Port) Poll(ctx context.Context, p watch.Probe) (watch.Report, error) {
	conn, err := dial(ctx, p, p.Spec["port"])
	if errors.Is(err, watch.ErrDenied) {
		return watch.Report{}, err
	} else if err != nil {
		return waiting(p, 15*time.Second, "%s takes no connection: %v.", p.Spec["port"], cause(err)), nil
	}
	_ = conn.Close()
	return done(models.WatchSucceeded, "%s takes connections.", p.Spec["port"]), nil
}

// URL waits for a page to have a status, or to hold a text.
type URL struct{}

// Describe implements watch.Kind.
func (URL) Describe() models.WatchKind {
	return models.WatchKind{Name: "url", Until: "a URL answers", Params: []models.WatchParam{
		{Name: "url", Word: "URL", Label: "URL", Help: "an http or https address"},
		{Name: "status", Word: "N", Label: "Status", Help: "the status to wait for, if not any 2xx", Optional: true, Flag: true},
		{Name: "text", Word: "TEXT", Label: "Text", Help: "text that the reply must hold", Optional: true, Flag: true},
	}}
}

// Settle implements watch.Kind.
func (URL) Settle(_ context.Context, spec watch.Spec, _ string) (string, error) {
	if u, err := url.Parse(spec["url"]); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", fmt.Errorf("%.80q is not a web address; start it with http:// or https://", spec["url"])
	}
	if n, _ := strconv.Atoi(cmp.Or(spec["status"], "200")); n < 200 || n > 599 {
		return "", fmt.Errorf("%.80q is not a status; give a number from 200 to 599", spec["status"])
	}
	return spec["url"], nil
}

// Reach implements watch.Kind.
func (URL) Reach(spec watch.Spec) watch.Reach {
	reach := watch.Reach{Call: models.Call{Tool: models.ToolFetch, URL: spec["url"]}}
	if u, err := url.Parse(spec["url"]); err == nil {
		reach.Address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	}
	return reach
}

// Poll implements watch.Kind.
func (URL) Poll(ctx context.Context, p watch.Probe) (report watch.Report, err error) {
	want, _ := strconv.Atoi(p.Spec["status"])
	text := p.Spec["text"]
	status, body, err := fetch(ctx, p, want)
	answer := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	switch {
	case errors.Is(err, watch.ErrDenied):
		return report, err
	case err != nil:
		report = waiting(p, time.Minute, "It does not answer: %v.", cause(err))
	case want != 0 && status != want, want == 0 && status/100 != 2:
		report = waiting(p, time.Minute, "It answers %s.", answer)
	case text == "":
		report = done(models.WatchSucceeded, "It answers %s.", answer)
	case !bytes.Contains(body, []byte(text)):
		report = waiting(p, time.Minute, "It answers %s, without %q.", answer, text)
	default:
		report = done(models.WatchSucceeded, "It answers %s, with %q.", answer, text)
	}
	report.Links = []string{p.Spec["url"]}
	return report, nil
}

// fetch follows redirects only on the host that was judged.
func fetch(ctx context.Context, p watch.Probe, want int) (status int, body []byte, err error) {
	transport := &http.Transport{
		DisableKeepAlives: true, MaxResponseHeaderBytes: 1 << 20,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, p, address) },
	}
	if p.Dial == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	client := http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.Response.StatusCode == want || len(via) > maxRedirects || !strings.EqualFold(next.URL.Hostname(), via[0].URL.Hostname()) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.Spec["url"], nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("User-Agent", "jig")
	reply, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer reply.Body.Close()
	if p.Spec["text"] != "" {
		body, _ = io.ReadAll(io.LimitReader(reply.Body, maxBody)) // a stream that never ends may have shown it by now
	}
	return reply.StatusCode, body, nil
}
