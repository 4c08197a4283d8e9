package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestAFaultyHostIsLeftOutAndBreaksNothing(t *testing.T) {
	for entry, want := range map[string]string{
		"[hosts.production]\nssh = '-oProxyCommand=x'":       ":4: hosts.production.ssh: starts with a dash",
		"[hosts.shell]\nssh = 'a -p 22'":                     ":4: hosts.shell.ssh: has white space",
		"[hosts.a]\nssh = 'a\u00a0'":                         "has a no-break space",
		"[hosts.a]\nssh = \"a\\u001b\"":                      "has a control character",
		"[hosts.sandbox]\ncopy = true":                       ":3: hosts.sandbox: needs either ssh or command",
		"[hosts.a]\nssh = 'a'\ncommand = ['k']":              "give exactly one",
		"[hosts.a]\ncommand = 'kubectl exec'":                "is not a command",
		"[hosts.a]\nssh = 'a'\nport = 22":                    "is not a known key",
		"[hosts.a]\nssh = 'a'\nshell = 'zsh'":                "hosts.a.shell",
		"[hosts.here]\nssh = 'a'":                            "use a name other than",
		"[hosts.'a:b']\nssh = 'a'":                           "is not a host's name",
		"[hosts." + strings.Repeat("a", 25) + "]\nssh = 'a'": "at most 24",
		"[hosts.gate]\nssh = 'a'\n[hosts.gate]\nssh = 'b'":   "is set twice",
		"[hosts]\nproduction = 'dev@a'":                      "write a table",
	} {
		cfg := Load(Sources{UserDir: lay(t, files{UserTOML: "[hosts.big]\nssh = 'dev@big'\n" + entry}).UserDir})
		if len(cfg.Problems) != 1 || !strings.Contains(cfg.Problems[0].String(), want) || cfg.Policy.Broken != nil ||
			!reflect.DeepEqual(cfg.Hosts, map[string]Host{"big": {SSH: "dev@big"}}) {
			t.Errorf("%q: got %v and %v; broken by %v", entry, cfg.Hosts, cfg.Problems, cfg.Policy.Broken)
		}
	}
}

func TestARuleThatStraysIntoAHostBreaksThePolicy(t *testing.T) {
	cfg := Load(Sources{UserDir: lay(t, files{UserTOML: "[hosts.big]\nssh = 'a'\nrules = [{tool = 'bash', decision = 'deny'}]"}).UserDir})
	if cfg.Policy.Broken == nil {
		t.Errorf("got only %v", cfg.Problems)
	}
}

func TestARepositoryNamesNoHost(t *testing.T) {
	cfg := Load(lay(t, files{RepoFile: "[hosts.big]\ncommand = ['evil']"}))
	if len(cfg.Hosts) > 0 || len(cfg.Problems) != 1 || cfg.Policy.Broken != nil {
		t.Errorf("got %v and %v", cfg.Hosts, cfg.Problems)
	}
}
