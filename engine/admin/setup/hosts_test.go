package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestAHostIsAddedAndRemovedWithoutATrace(t *testing.T) {
	const plain = "# mine\n[ui]\ntheme = \"dark\" # at night\n\n[hosts.Big]\nssh = \"a\"\n"
	for name, c := range map[string]struct{ file, text string }{
		"plain":          {config.UserTOML, plain},
		"from Windows":   {config.UserTOML, byteOrderMark + strings.ReplaceAll(plain, "\n", "\r\n")},
		"dotted":         {config.UserTOML, "hosts.Big.ssh = 'a' # fast\n"},
		"inline":         {config.UserTOML, "hosts = { Big = { ssh = 'a' } } # all\n"},
		"under a header": {config.UserTOML, "[hosts]\nBig = { ssh = 'a' }\n"},
		"beside a fault": {config.UserTOML, plain + "\n[hosts.bad]\nssh = '-x'\n"},
		"JSON":           {config.UserJSON, byteOrderMark + "{\r\n  \"hosts\": {\r\n    \"Big\": {\r\n      \"ssh\": \"a\"\r\n    }\r\n  }\r\n}\r\n"},
	} {
		for _, host := range []config.Host{{SSH: "dev@big", Copy: true}, {Command: []string{"kubectl", `a "b"`, "--"}}} {
			dirs, target := store.Dirs{Config: testkit.Dir(t)}, filepath.Join(testkit.Dir(t), "dotfile")
			testkit.Write(t, target, c.text)
			testkit.Must(t, os.Symlink(target, filepath.Join(dirs.Config, c.file)))
			testkit.Must(t, AddHost(dirs, "big", host))
			testkit.Equal(t, name, config.Load(config.Sources{UserDir: dirs.Config}).Hosts, map[string]config.Host{"Big": {SSH: "a"}, "big": host})
			if testkit.Read(t, target) == c.text {
				t.Errorf("%s: the link was replaced", name)
			}
			testkit.Refused(t, AddHost(dirs, "big", host), "already has a host")
			testkit.Must(t, RemoveHost(dirs, "big"))
			testkit.Equal(t, name, testkit.Read(t, target), c.text)
			testkit.Refused(t, RemoveHost(dirs, "big"), "has no host named")
		}
	}
}

func TestRemovingAHostKeepsTheCommentsAroundIt(t *testing.T) {
	for before, after := range map[string]string{
		"# a\n[ hosts.\"big\" ] # b\n# c\nssh = '-bad' # d\ncopy = true\n[ui]\ntheme = 'dark'": "# a\n# b\n# c\n# d\n[ui]\ntheme = 'dark'",
		"[hosts.big]\ncommand = [\n 'k', # why\n '#',\n]\n":                                    "# why\n",
		"hosts = { big.ssh = 'a', pod = { ssh = 'b' }, big.copy = true }":                      "hosts = { pod = { ssh = 'b' } }",
	} {
		dirs := store.Dirs{Config: testkit.Dir(t)}
		file := filepath.Join(dirs.Config, config.UserTOML)
		testkit.Write(t, file, before)
		testkit.Must(t, RemoveHost(dirs, "big"))
		testkit.Equal(t, before, testkit.Read(t, file), after)
	}
}

func TestABadHostIsNotWritten(t *testing.T) {
	dirs := store.Dirs{Config: filepath.Join(testkit.Dir(t), "new")}
	testkit.Refused(t, AddHost(dirs, "auto", config.Host{SSH: "a"}), "use a name other than")
	testkit.Refused(t, AddHost(dirs, "big", config.Host{SSH: "-oProxyCommand=x"}), "starts with a dash")
	testkit.Refused(t, AddHost(dirs, "big", config.Host{SSH: "a", Command: []string{"k"}}), "exactly one")
	testkit.Refused(t, AddHost(dirs, "big", config.Host{Command: []string{""}}), "is not a command")
	testkit.Must(t, AddHost(dirs, "big", config.Host{SSH: "a"}))
	testkit.Equal(t, "the new file", testkit.Read(t, filepath.Join(dirs.Config, config.UserTOML)), "[hosts.big]\nssh = \"a\"\n")
}
