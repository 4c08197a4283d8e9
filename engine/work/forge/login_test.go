package forge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestEachHostHasItsOwnAddressAndTokens(t *testing.T) {
	for _, c := range []struct {
		host, address string
		order         []string
	}{
		{"github.com", "https://api.github.com/graphql", []string{"GH_TOKEN", "GITHUB_TOKEN"}},
		{"acme.ghe.com", "https://api.acme.ghe.com/graphql", []string{"GH_TOKEN", "GITHUB_TOKEN"}},
		{"git.acme.test", "https://git.acme.test/api/graphql", []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}},
	} {
		m := newMachine(t)
		for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"} {
			m.env[name] = name + "\n"
		}
		m.logins[c.host] = "stored"
		client := m.client("")
		address, _ := client.apiURL(c.host)
		testkit.Equal(t, "address", address, c.address)
		for _, want := range append(c.order, "stored") {
			got, err := client.credential(t.Context(), c.host)
			testkit.Must(t, err)
			testkit.Equal(t, c.host, got.token, want)
			delete(m.env, want)
		}
	}
}

func TestAHostThatOnlyARemoteNamesGetsNoToken(t *testing.T) {
	w := newWorld(t)
	w.env["GH_ENTERPRISE_TOKEN"] = w.server.Token
	t.Setenv("GH_ENTERPRISE_TOKEN", w.server.Token)
	w.repo.Host = "git.other.test"
	testkit.Equal(t, "no login", errors.Is(w.failure(), errNoLogin), true)
	testkit.Equal(t, "requests", w.server.Requests(), 0)
	testkit.Equal(t, "gh ran", w.ran[0].Argv, []string{"gh", "auth", "token", "--hostname", "git.other.test"})
	testkit.Equal(t, "gh saw the token", slices.Contains(w.ran[0].Env, "GH_ENTERPRISE_TOKEN="+w.server.Token), false)
}

func TestAMissingLoginIsLookedForNowAndThen(t *testing.T) {
	w := newWorld(t)
	delete(w.logins, "github.com")
	testkit.Equal(t, "names the fix", strings.Contains(w.failure().Error(), "gh auth login"), true)
	w.logins["github.com"] = w.server.Token
	_ = w.failure()
	testkit.Equal(t, "programs", len(w.ran), 1)
	w.pass(askAgain)
	testkit.Equal(t, "after logging in", w.number(Branch{Name: "work"}), 0)
}

func TestARefusedTokenIsReadAgain(t *testing.T) {
	w := newWorld(t)
	w.logins["github.com"] = "expired"
	for range 5 {
		testkit.Equal(t, "no login", errors.Is(w.failure(), errNoLogin), true)
	}
	testkit.Equal(t, "programs", len(w.ran), 2)
	w.logins["github.com"] = w.server.Token
	w.pass(askAgain)
	testkit.Equal(t, "in the same lookup", w.number(Branch{Name: "work"}), 0)

	w.env["GITHUB_TOKEN"] = "expired"
	testkit.Equal(t, "names the variable", strings.Contains(w.failure().Error(), "GITHUB_TOKEN"), true)
}

func TestASlowKeyringDoesNotMakeAHostUnknown(t *testing.T) {
	m := newMachine(t)
	client := m.client("")
	client.run = func(context.Context, proc.Cmd) (proc.Result, error) {
		return proc.Result{Code: proc.CodeTimeout}, &proc.ExitError{Program: "gh", Code: proc.CodeTimeout}
	}
	_, err := client.Locate(t.Context(), map[string]string{"origin": "https://git.acme.test/a/b"}, nil)
	if err == nil || errors.Is(err, ErrNotGitHub) {
		t.Errorf("got %v", err)
	}
}

func TestAnEndpointIsEncryptedOrOnLoopback(t *testing.T) {
	for endpoint, usable := range map[string]bool{
		"https://proxy.test/graphql": true, "http://127.0.0.1:1/x": true, "http://[::1]:1": true, "http://localhost:1": true,
		"http://proxy.test": false, "http://127.0.0.1.proxy.test": false, "https://me:pw@proxy.test": false,
		"ftp://127.0.0.1": false, "proxy.test": false, "https://": false,
	} {
		_, err := New(nil, nil, nil, endpoint).apiURL("github.com")
		testkit.Equal(t, endpoint, err == nil, usable)
	}
}
