package service

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

const (
	jig     = "/opt/bin/jig"
	hostile = `a b %h 100% $HOME ${X} "q" 's' <&> ]]> {{jig}} é ; # \n \`
)

func TestOnesOwnUnitSharesTheShellsStateAndSparesAgents(t *testing.T) {
	m := newMachine(t, "linux")
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "JIG_STATE_DIR", "SSH_AUTH_SOCK", "GH_TOKEN"} {
		m.env[name] = "/x"
	}
	unit := m.plan(t, Options{Jig: jig, Env: []string{"XDG_DATA_HOME=/y"}})
	testkit.Contains(t, unit.Path, m.Root+"/etc/systemd/system/jig-ann.service")
	testkit.Contains(t, unit.Text, "\nUser=ann\n", `ExecStart="/opt/bin/jig" daemon start`, "KillMode=process", "Restart=on-failure",
		`"PATH=/opt/bin:/usr/bin"`, `"XDG_CONFIG_HOME=/x"`, `"XDG_DATA_HOME=/y"`, `"JIG_STATE_DIR=/x"`, `"SSH_AUTH_SOCK=/x"`)
	lacks(t, unit.Text, "GH_TOKEN", "XDG_DATA_HOME=/x", "{{")
}

func TestAUserUnitWarnsAboutGroups(t *testing.T) {
	m := newMachine(t, "linux")
	unit := m.plan(t, Options{Jig: jig, User: true})
	testkit.Contains(t, unit.Path, m.home+"/.config/systemd/user/jig.service")
	testkit.Contains(t, fmt.Sprint(unit.Notes), "groups", "enable-linger")
	lacks(t, unit.Text, "User=")
}

func TestUnderSudoNothingOfRootsIsKept(t *testing.T) {
	m := newMachine(t, "linux")
	m.sudo()
	m.env["XDG_CONFIG_HOME"], m.env["JIG_STATE_DIR"] = "/root/.config", "/srv/state"
	unit := m.plan(t, Options{Jig: jig})
	testkit.Contains(t, unit.Text, "\nUser=ann\n", `"PATH=/home/ann/.local/bin:`, "JIG_STATE_DIR=/srv/state")
	lacks(t, unit.Text, "/root", "/usr/sbin")
	testkit.Contains(t, fmt.Sprint(unit.Notes), `--env PATH="$PATH"`)
}

func TestAnotherUserGetsNothingOfOnesOwn(t *testing.T) {
	m := newMachine(t, "linux")
	m.env["SSH_AUTH_SOCK"] = "/x"
	unit := m.plan(t, Options{Jig: jig, As: "bob", Env: []string{"TZ=UTC"}})
	testkit.Contains(t, unit.Text, "\nUser=bob\n", `"PATH=/home/bob/.local/bin:`, `"TZ=UTC"`)
	lacks(t, unit.Text, "SSH_AUTH_SOCK", m.home, "ann")
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	for want, c := range map[string]struct {
		goos string
		sudo bool
		o    Options
	}{
		"must be absolute":   {"linux", false, Options{Jig: "jig"}},
		"control characters": {"darwin", false, Options{Jig: "/a\nb"}},
		"quote or backslash": {"linux", false, Options{Jig: "/it's/jig"}},
		"has no user":        {"linux", false, Options{Jig: jig, As: "no-such-user"}},
		"not a user name":    {"linux", false, Options{Jig: jig, As: "a/../b"}},
		"only for a system":  {"linux", false, Options{Jig: jig, As: "bob", User: true}},
		"unit on Linux":      {"darwin", false, Options{Jig: jig, As: "bob"}},
		"without sudo":       {"linux", true, Options{Jig: jig, User: true}},
		"your own login":     {"darwin", true, Options{Jig: jig}},
		"no service manager": {"plan9", false, Options{Jig: jig}},
	} {
		m := newMachine(t, c.goos)
		if c.sudo {
			m.sudo()
		}
		_, err := m.Plan(c.o)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

func TestSecretsAndControlCharactersAreRefusedWithoutBeingShown(t *testing.T) {
	m := newMachine(t, "linux")
	for _, entry := range []string{
		"GH_TOKEN=madeup", "LINEAR_API_KEY=madeup", "PGPASSWORD=madeup", "aws_secret_access_key=/madeup", "A=ghp_madeupmadeup",
		"HTTPS_PROXY=http://u:madeup@proxy.example", "A=" + strings.Repeat("madeup12", 5),
		"A=madeup\nExecStartPre=/bin/true", "A=madeup\x1b", "A=madeup\xff", "madeup", "madeup x=1", "=madeup",
	} {
		if _, err := m.Plan(Options{Jig: jig, Env: []string{entry}}); err == nil || strings.Contains(err.Error(), "madeup") {
			t.Errorf("%q: %v", entry, err)
		}
	}
	m.plan(t, Options{Jig: jig, Env: []string{
		"SSH_AUTH_SOCK=/run/agent", "TOKEN_FILE=/etc/t", "MAX_THINKING_TOKENS=9", "GIT_AUTHOR_EMAIL=a@example.com", "A=",
		"PATH=/nix/store/" + strings.Repeat("ab12", 8) + "-git/bin", "HTTPS_PROXY=http://proxy.example:3128",
	}})
}

func TestSystemdAcceptsHostilePathsAndValues(t *testing.T) {
	analyze := testkit.Need(t, "systemd-analyze", "install the Debian package systemd")
	m := newMachine(t, "linux")
	program := filepath.Join(m.Root, "a b %h 100% $HOME ${X} é;#", "jig")
	testkit.Must(t, store.WriteProgram(program, []byte("#!/bin/sh\n")))
	t.Setenv("XDG_RUNTIME_DIR", os.Getenv("TMPDIR"))
	for _, o := range []Options{{}, {User: true}, {As: "ann.lee@corp"}} {
		o.Jig, o.Env = program, []string{"ODD=" + hostile}
		unit := m.plan(t, o)
		testkit.Write(t, unit.Path, unit.Text)
		argv := []string{analyze, "verify", "--recursive-errors=no", "--man=no", unit.Path}
		if o.User {
			argv = append(argv, "--user")
		}
		// At this level it prints the unit as it has understood it.
		res, err := proc.Run(t.Context(), proc.Cmd{Argv: argv, Env: append(proc.BaseEnv(), "SYSTEMD_LOG_LEVEL=debug")})
		testkit.Must(t, err)
		testkit.Contains(t, string(res.Stdout), "Environment: ODD="+hostile+"\n", "KillMode: process", "Restart: on-failure")
	}
}

// element is any element of a property list.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) get(key string) element {
	i := slices.IndexFunc(e.Children, func(c element) bool { return c.XMLName.Local == "key" && c.Text == key })
	if i < 0 {
		return element{}
	}
	return e.Children[i+1]
}

func TestThePropertyListKeepsHostilePathsAndValues(t *testing.T) {
	m := newMachine(t, "darwin")
	m.env["SSH_AUTH_SOCK"] = "/private/tmp/com.apple.launchd.abc/Listeners"
	unit := m.plan(t, Options{Jig: "/" + hostile, Env: []string{"ODD=" + hostile}})
	var plist element
	testkit.Must(t, xml.Unmarshal([]byte(unit.Text), &plist))
	agent := plist.Children[0]
	args, env := agent.get("ProgramArguments").Children, agent.get("EnvironmentVariables")
	got := []string{
		args[0].Text, args[1].Text, args[2].Text, env.get("ODD").Text, env.get("SSH_AUTH_SOCK").Text,
		agent.get("KeepAlive").get("SuccessfulExit").XMLName.Local, agent.get("AbandonProcessGroup").XMLName.Local,
	}
	if want := []string{"/" + hostile, "daemon", "start", hostile, "", "false", "true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	testkit.Contains(t, unit.Path, m.home+"/Library/LaunchAgents/"+agent.get("Label").Text+".plist")
}
