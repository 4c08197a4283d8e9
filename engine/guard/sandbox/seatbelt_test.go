package sandbox

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
)

// profileOf returns a profile, and the same with each parameter's value in its place.
func profileOf(s Spec) (text, filled string) {
	args := s.plan(nil).normalize().seatbelt()
	text, filled = args[len(args)-1], args[len(args)-1]
	for pair := range slices.Chunk(args[:len(args)-2], 2) {
		name, value, _ := strings.Cut(pair[1], "=")
		filled = strings.ReplaceAll(filled, "(param "+strconv.Quote(name)+")", strings.Replace(value, s.Home, "~", 1))
	}
	return text, filled
}

func TestTheSeatbeltProfilePutsNarrowRulesLast(t *testing.T) {
	home := filepath.Join(testkit.Dir(t), "a \"home\") (allow default\\\n")
	for _, name := range []string{".config/gh/hosts.yml", "trees/api/a", ".ssh/known_hosts", "run/sock"} {
		testkit.Write(t, filepath.Join(home, name), "")
	}
	s := Spec{
		Home: home, Root: filepath.Join(home, "trees/api"), GuardedNames: []string{".envrc"},
		Secret: below(home, ".config/gh", ".ssh", ".aws"), Guarded: below(home, "trees"), Sockets: below(home, "run"),
	}
	text, filled := profileOf(s)
	if strings.Contains(text, "home") || strings.Contains(filled, "(param") || strings.Count(text, "(") != strings.Count(text, ")") {
		t.Errorf("a path is in the text, or the text is not whole:\n%s", text)
	}
	rest := filled
	for _, line := range []string{
		"(deny file-write*)", "com.apple.SecurityServer",
		"(deny file-read-data file-read-xattr file-write* file-link (subpath ~/.aws))",
		"(deny file-write* file-link (subpath ~/Library/LaunchAgents))",
		"(deny network-outbound (remote unix-socket (subpath ~/run)))",
		"(deny file-write* file-link (subpath ~/trees))", "(allow file-write* file-link (subpath ~/trees/api))",
		"(deny file-write* file-link (subpath ~/trees/api/.envrc))", "(deny file-write-unlink (literal ~/.config))",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("%s is missing or out of order in:\n%s", line, filled)
		}
	}
	if strings.Contains(text, "remote ip") {
		t.Error("an open network is restricted")
	}

	s.Config.Network.Mode, s.Reveal = config.NetworkOff, below(home, ".ssh/known_hosts")
	_, filled = profileOf(s)
	_, rest, _ = strings.Cut(filled, "(subpath ~/.ssh))")
	testkit.Contains(t, filled, `(deny network-outbound (remote ip "*:*"))`)
	testkit.Contains(t, rest, "(allow file-read-data file-read-xattr (subpath ~/.ssh/known_hosts))")
}

func TestSeatbeltLeadsProgramsRoundWhatItCannotDo(t *testing.T) {
	root := testkit.Dir(t)
	s := Spec{Home: root + "/home", Temp: root + "/folders/T", Scratch: root + "/scratch", Root: root + "/tree", Secret: []string{root + "/home/.npmrc"}}
	s.Config.Network.Mode = config.NetworkFiltered
	testkit.Write(t, s.Home+"/.npmrc", "ignore-scripts=true\n//r.test/:_authToken="+planted+"\n")
	testkit.Write(t, s.Home+"/.yarnrc.yml", "enableScripts: false\n")
	testkit.Write(t, root+"/folders/C/clang/module", "")

	env := environment(s.plan(nil).seatbeltEnv([]string{"JAVA_TOOL_OPTIONS=-Xmx1g"}))
	same(t, testkit.Read(t, env.get("NPM_CONFIG_USERCONFIG")), "ignore-scripts=true\n")
	same(t, env.get("JAVA_TOOL_OPTIONS"), "-Xmx1g -Djava.net.preferIPv4Stack=true")
	if !slices.ContainsFunc(s.plan(nil).rules, func(r rule) bool { return r.path == root+"/folders/C" && r.kind.writable() }) {
		t.Error("the module cache is read-only")
	}
	_, filled := profileOf(s)
	testkit.Contains(t, filled, "(deny file-read-data file-read-xattr file-write* file-link (subpath ~/.npmrc))", "(deny file-write* file-link (subpath ~/.yarnrc.yml))")
}
