package forge

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestRemotesAreReadInEveryForm(t *testing.T) {
	m := newMachine(t)
	m.env["GH_HOST"], m.env["GH_ENTERPRISE_TOKEN"] = "Named.test", "made-up"
	for _, host := range []string{"git.acme.test", "pages.github.com", "a.b.ghe.com"} {
		m.logins[host] = "made-up"
	}
	m.aliases = map[string]string{"Work": "ssh.github.com", "git.acme.test": "gateway.test"}
	client := m.client("")
	for remote, host := range map[string]string{
		"https://github.com/acme/shop.git":            "github.com",
		"https://me:pw@www.GitHub.com:443/acme/shop/": "github.com",
		"git@github.com:acme/shop.git":                "github.com",
		"github.com:/acme/shop":                       "github.com",
		"ssh://git@ssh.github.com:443/acme/shop.git":  "github.com",
		"git://github.com/acme/shop":                  "github.com",
		"git@Work:acme/shop":                          "github.com",
		"acme@acme.ghe.com:acme/shop.git":             "acme.ghe.com",
		"https://named.test/acme/shop":                "named.test",
		"ssh://git@git.acme.test:2222/acme/shop":      "git.acme.test",
		"https://git.acme.test:8443/acme/shop":        "",
		"https://Work/acme/shop":                      "",
		"git@other.test:acme/shop":                    "",
		"https://github.com.other.test/acme/shop":     "",
		"https://github.com@other.test/acme/shop":     "",
		"https://pages.github.com/acme/shop":          "",
		"https://a.b.ghe.com/acme/shop":               "",
		"https://github.com/acme":                     "",
		"https://github.com/acme/shop/tree":           "",
		"ssh://-v/acme/shop":                          "",
		"file://github.com/acme/shop":                 "",
		"/srv/github.com:acme/shop":                   "",
		"../shop.git":                                 "",
		"":                                            "",
	} {
		got, err := client.Locate(t.Context(), map[string]string{"origin": remote}, nil)
		if host == "" {
			testkit.Equal(t, remote, errors.Is(err, ErrNotGitHub), true)
			continue
		}
		testkit.Equal(t, remote, got, Repo{Host: host, Owner: "acme", Name: "shop", HeadOwner: "acme", Remote: "origin"})
	}
	for _, c := range m.ran {
		testkit.Equal(t, "a host like an option", strings.HasPrefix(c.Argv[len(c.Argv)-1], "-"), false)
	}
}

func TestUpstreamRanksAboveOrigin(t *testing.T) {
	const acme, mine = "https://github.com/acme/shop", "git@github.com:me/shop"
	client := newMachine(t).client("")
	for _, c := range []struct {
		remotes map[string]string
		want    Repo
	}{
		{map[string]string{"origin": mine, "upstream": acme}, Repo{"github.com", "acme", "shop", "me", "upstream"}},
		{map[string]string{"origin": mine, "acme": acme}, Repo{"github.com", "me", "shop", "me", "origin"}},
		{map[string]string{"origin": mine, "upstream": "/srv/shop"}, Repo{"github.com", "me", "shop", "me", "origin"}},
		{map[string]string{"origin": mine, "upstream": "https://x.ghe.com/a/b"}, Repo{"github.com", "me", "shop", "me", "origin"}},
		{map[string]string{"b": mine, "a": acme}, Repo{"github.com", "acme", "shop", "acme", "a"}},
		{nil, Repo{}},
	} {
		got, err := client.Locate(t.Context(), c.remotes, nil)
		testkit.Equal(t, "repo", got, c.want)
		testkit.Equal(t, "not GitHub", errors.Is(err, ErrNotGitHub), c.remotes == nil)
	}
}

func TestTheDefaultThatGhHasStoredRanksFirst(t *testing.T) {
	const acme, mine = "https://github.com/acme/shop", "git@github.com:me/shop.git"
	type table = map[string]string
	client, both := newMachine(t).client(""), table{"origin": mine, "upstream": acme}
	for _, c := range []struct {
		remotes, defaults table
		want              Repo
	}{
		{both, table{"origin": "base"}, Repo{"github.com", "me", "shop", "me", "origin"}},
		{both, table{"origin": "base", "upstream": "base"}, Repo{"github.com", "acme", "shop", "me", "upstream"}},
		{both, table{"origin": "acme/shop"}, Repo{"github.com", "acme", "shop", "me", "upstream"}},
		{table{"origin": mine, "team": acme}, table{"team": "base"}, Repo{"github.com", "acme", "shop", "me", "team"}},
		{table{"origin": mine}, table{"origin": "acme/store"}, Repo{"github.com", "acme", "store", "me", "git@github.com:acme/store"}},
		{table{"fork": "https://me:pw@github.com/me/shop"}, table{"fork": "github.com/acme/shop"}, Repo{"github.com", "acme", "shop", "me", acme}},
		{table{"origin": mine, "disk": "/srv/shop"}, table{"disk": "base"}, Repo{"github.com", "me", "shop", "me", "origin"}},
	} {
		got, err := client.Locate(t.Context(), c.remotes, c.defaults)
		testkit.Must(t, err)
		testkit.Equal(t, "repo", got, c.want)
	}
	if _, err := client.Locate(t.Context(), both, table{"origin": "shop"}); err == nil || !strings.Contains(err.Error(), "gh repo set-default") {
		t.Errorf("got %v", err)
	}
}

func TestLocatingAgainStartsNoProgram(t *testing.T) {
	m := newMachine(t)
	m.aliases["work"] = "github.com"
	client := m.client("")
	for range 3 {
		_, err := client.Locate(t.Context(), map[string]string{"upstream": "other.test:a/b", "origin": "work:a/b"}, nil)
		testkit.Must(t, err)
	}
	testkit.Equal(t, "programs", joined(m.ran, func(c proc.Cmd) string { return c.Argv[0] }), "ssh, gh, ssh")
}

func TestRealSSHResolvesAnAlias(t *testing.T) {
	testkit.Need(t, "ssh", "install an OpenSSH client")
	client, config := newMachine(t).client(""), filepath.Join(testkit.Dir(t), "config")
	testkit.Write(t, config, "Host work\n  HostName github.com\n")
	client.run = func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		// ssh finds its config by the account, not by HOME.
		c.Argv = slices.Insert(c.Argv, 1, "-F", config)
		return proc.Run(ctx, c)
	}
	repo, err := client.Locate(t.Context(), map[string]string{"origin": "git@work:acme/shop"}, nil)
	testkit.Must(t, err)
	testkit.Equal(t, "host", repo.Host, "github.com")
}
