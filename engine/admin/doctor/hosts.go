package doctor

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"jig/config"
	"jig/models"
)

const connectLimit = 3 * time.Second

// Reach makes one empty connection for each start check, all at once.
func Reach(ctx context.Context, checks []config.StartCheck) []models.Checkup {
	var all []check
	for _, c := range checks {
		all = append(all, reach(c.Name, c.TCP, c.TCP, cmp.Or(c.Hint, "connect to its network, or correct start_checks")))
	}
	return runAll(ctx, all)
}

// reach checks an address, and reports it as shown, since a webhook's address is a secret.
func reach(subject, address, shown, fix string) check {
	return check{"host", subject, func(ctx context.Context) findings {
		conn, err := (&net.Dialer{Timeout: connectLimit}).DialContext(ctx, "tcp", address)
		if err == nil {
			_ = conn.Close()
			return ok(shown + " answers")
		}
		why := "did not answer within " + connectLimit.String()
		if errno, is := errors.AsType[syscall.Errno](err); is {
			why = "cannot be reached (" + errno.Error() + ")"
		} else if _, is := errors.AsType[*net.DNSError](err); is {
			why = "could not be looked up"
		}
		return fail(shown+" "+why, fix)
	}}
}

// reachURL connects where a request would: to the proxy, if the environment names one.
func reachURL(subject, address string, private bool) check {
	u, err := url.Parse(address)
	if err != nil {
		return check{"host", subject, func(context.Context) findings { return skip("its address cannot be read") }}
	}
	prefix, fix := "", "connect to its network, or correct its address"
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: u}); proxy != nil {
		u, prefix, fix, private = proxy, "its proxy at ", "start the proxy, or correct HTTPS_PROXY and HTTP_PROXY", false
	}
	hostPort := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "socks5": "1080"}[u.Scheme], "443"))
	if private {
		return reach(subject, hostPort, "its host", fix)
	}
	return reach(subject, hostPort, prefix+hostPort, fix)
}

func (d Doctor) hosts(ctx context.Context) findings {
	if !d.Network {
		return skip("not checked; add --network")
	}
	started := make(chan findings, 1)
	go func() { started <- Reach(ctx, d.Config.StartChecks) }()
	others := runAll(ctx, append(d.serviceHosts(), d.pluginHosts()...))
	if found := append(<-started, others...); found != nil {
		return found
	}
	return skip("nothing here names one")
}

func (d Doctor) serviceHosts() (checks []check) {
	github, _ := d.forges()
	for _, host := range github {
		if hostedGitHub(host) {
			host = "api." + host
		}
		checks = append(checks, reachURL("GitHub", cmp.Or(d.Config.GitHub.APIURL, "https://"+host), false))
	}
	if issues := d.Config.Issues; issues.Provider == "linear" {
		checks = append(checks, reachURL("Linear", cmp.Or(issues.LinearURL, "https://api.linear.app"), false))
	}
	// One that is kept as a secret would have to be read.
	if webhook := d.Config.Notify.Webhook; webhook != "" && !config.IsReference(webhook) {
		checks = append(checks, reachURL("notify.webhook", webhook, true))
	}
	return checks
}

// pluginHosts goes only where a plugin that the user has approved would.
func (d Doctor) pluginHosts() (checks []check) {
	for _, p := range d.Plugins {
		for _, h := range p.Hosts {
			switch subject := p.Name + "." + h.For; {
			case !p.Active || p.State != models.PluginReady:
			case h.Direct:
				checks = append(checks, reach(subject, h.Address, h.Address, "connect to the network of "+p.Name+", or correct its address"))
			default:
				checks = append(checks, check{"host", subject, func(context.Context) findings { return skip("not checked: it is not reached directly") }})
			}
		}
	}
	return checks
}
