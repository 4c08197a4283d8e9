package config

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
)

func TestBackendsAreTheUsersAndTheCompanysLessTheDisabled(t *testing.T) {
	enabled := func(s Secrets) (names []string) {
		for _, name := range Backends() {
			if s.Enabled(name) {
				names = append(names, name)
			}
		}
		return names
	}
	company := Secrets{Backends: []string{"op", "cmd"}}
	for text, want := range map[string]string{
		"":                                    "pass op cmd",
		"backends = []":                       "op cmd",
		"backends = ['env']":                  "env op cmd",
		"disabledBackends = ['pass', 'op']":   "cmd",
		"disabled_backends = ['po']":          "",
		"disabled_backends = ['op']\nodd = 1": "pass cmd",
	} {
		s := Load(lay(t, files{UserTOML: "[secrets]\n" + text})).Secrets
		if got := strings.Join(enabled(s.With(company)), " "); got != want {
			t.Errorf("%q enables %q, want %q", text, got, want)
		}
	}
}

func TestThePassFoldersAreSecretEvenInAFaultySection(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	cfg := Load(lay(t, files{UserTOML: "[secrets]\nbackends = 1\npass = { storeDir = '~/vault', gnupg_home = '/keys' }\n"}))
	if paths := cfg.Policy.User.Secret; len(paths) != 2 || paths[0].Path != "/home/ann/vault" || paths[1].Path != "/keys" {
		t.Errorf("secret paths: %v", paths)
	}
}

func TestSecretsStartChecksAndToolsAreReadFromTheUserAlone(t *testing.T) {
	const text = `
		start_checks = [{ name = "VPN", tcp = "[::1]:443", hint = "Connect" }]
		secrets = { commands.db = ["vault", "", " x "], pass.unlockAtStart = true }
		issues.linear_key = "pass:work/linear"
		notify.webhook = "op://Work/Chat/url"`
	cfg := loadGood(t, files{UserTOML: text + "\ntools.deferred = ['watch']"})
	got := []any{cfg.StartChecks, cfg.Secrets, cfg.Tools.Deferred, cfg.Issues.LinearKey, cfg.Notify.Webhook}
	want := []any{
		[]StartCheck{{"VPN", "[::1]:443", "Connect"}},
		Secrets{Commands: []SecretCommand{{Name: "db", Argv: []string{"vault", "", " x "}}}, Pass: Pass{UnlockAtStart: true}},
		[]string{"watch"}, "pass:work/linear", "op://Work/Chat/url",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	cfg = Load(lay(t, files{RepoFile: text}))
	if len(cfg.Problems) != 4 || cfg.StartChecks != nil || cfg.Secrets.Commands != nil || cfg.Issues.LinearKey != "" {
		t.Errorf("from a repository: %+v", cfg)
	}
}

func TestAFaultySecretOrCheckIsNamedWithItsFix(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	for text, want := range map[string]string{
		"secrets.commands.db = 'vault read'":                                        "secrets.commands.db: is not a command",
		"secrets.commands.'a b' = ['x']":                                            "is not a name",
		"secrets.pass.store_dir = '/home'":                                          "holds your home folder",
		"secrets.pass.store_dir = 'vault'":                                          "is a relative path",
		"start_checks = [{name = 'a', tcp = 'host'}]":                               "start_checks[1].tcp: is not a host and a port",
		"start_checks = [{name = 'a', tcp = 'h:70000'}]":                            "is not a host and a port",
		"start_checks = [{tcp = 'h:1'}]":                                            "name: is missing",
		"start_checks = [{tcp = 'h:1', name = '" + strings.Repeat("n", 41) + "'}]":  "at most 40",
		"start_checks = [" + strings.Repeat("{tcp = 'h:1', name = 'a'},", 17) + "]": "keep at most 16",
	} {
		wantProblem(t, Load(lay(t, files{UserTOML: text})), want)
	}
}

func TestAReferenceIsCheckedAndNeverRepeated(t *testing.T) {
	for _, text := range []string{
		"pass:a/b c", "env:_A1", "keychain:https://example.com/ann", "op://v/i/f", "op://v/i/s/f", "cmd:db.eu-1", "file:/a", "file:~/a",
	} {
		if _, err := ParseReference(text); err != nil {
			t.Errorf("%s %v", text, err)
		}
	}
	for _, text := range []string{
		"hunter2", "vault:hunter2", "pass:", "pass:../hunter2", "pass:/hunter2", "pass:-hunter2", "pass:hunter2/", "pass:hunter2\n", "env:", "env:$hunter2",
		"env:2hunter2", "keychain:hunter2", "keychain:hunter2/", "keychain:-hunter2/a", "op:hunter2", "op://v/hunter2", "op://v//hunter2",
		"cmd:echo hunter2", "file:hunter2", "pass:" + strings.Repeat("hunter2", 200),
	} {
		if _, err := ParseReference(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestACredentialGoesOnlyWhereNobodyCanReadIt(t *testing.T) {
	for address, want := range map[string]bool{
		"https://a.example": true, "http://127.0.0.2:80": true, "http://[::1]": true, "http://localhost:1": true,
		"http://a.example": false, "http://localhost.a.example": false, "http://LOCALHOST": false,
		"https://me@a.example": false, "https://:443": false, "ftp://localhost": false,
	} {
		if u, _ := url.Parse(address); Private(u) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}
