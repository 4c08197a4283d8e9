package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/sys/git"
	"jig/engine/sys/testkit"
	"jig/models"
)

type files = plugintest.Files

func newStore(t *testing.T) plugin.Store {
	testkit.Isolate(t)
	return plugin.Store{Dirs: plugintest.DirsIn(os.Getenv("HOME"))}
}

func load(s plugin.Store) config.Config {
	return config.Load(config.Sources{UserDir: s.Dirs.Config, Plugins: s.Installed(true)})
}

func digestOf(s plugin.Store) string { return filepath.Join(s.Dirs.State, "plugins", "digest") }

// settle waits until the plugins' files are old enough for a digest.
func settle(t *testing.T, s plugin.Store) {
	testkit.Eventually(t, func() error {
		s.Installed(true)
		_, err := os.Stat(digestOf(s))
		return err
	})
}

var guarded = files{
	config.ManifestFile: "rules = [{tool = 'bash', command = 'drop *', decision = 'deny'}]\ngates.g.command = ['./gate']\n",
	"gate":              "#!/bin/sh\n",
}

func TestWhatWasApprovedStillTightensWhateverHappensToThePlugin(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(t *testing.T, folder string)
		state models.PluginState
		says  string
	}{
		"emptied":  {func(t *testing.T, dir string) { testkit.Write(t, dir+"/plugin.toml", "") }, models.PluginChanged, "its manifest differs"},
		"program":  {func(t *testing.T, dir string) { testkit.Write(t, dir+"/gate", "#!/bin/ls\n") }, models.PluginChanged, "gates.g: the content of"},
		"misspelt": {func(t *testing.T, dir string) { testkit.Write(t, dir+"/plugin.toml", "\nrule = []") }, models.PluginBroken, "plugin.toml:2: rule:"},
		"deleted":  {func(t *testing.T, dir string) { testkit.Must(t, os.RemoveAll(dir)) }, models.PluginBroken, "`jig plugin remove acme`"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			folder := plugintest.Install(t, s.Dirs, "acme", guarded)
			if settle(t, s); len(load(s).Policy.Company.Rules) != 1 {
				t.Fatal(load(s).Problems)
			}
			c.spoil(t, folder)
			cfg := load(s)
			if len(cfg.Policy.Repo.Rules) == 0 || len(cfg.Policy.Gates) == 0 || (cfg.Policy.Broken != nil) != (c.state == models.PluginBroken) ||
				s.Installed(true)[0].State != c.state || !strings.Contains(fmt.Sprint(cfg.Problems), c.says) {
				t.Errorf("got %+v, with %v", cfg.Policy, cfg.Problems)
			}
			_, err := s.Ready(t.Context(), "acme")
			testkit.Refused(t, err, c.says)
			if testkit.Must(t, s.Remove("acme")); s.Installed(true) != nil {
				t.Error("it is still there")
			}
		})
	}
}

func TestAFolderPutThereByHandIsApprovedWhereItIs(t *testing.T) {
	s, own := newStore(t), plugintest.Write(t, "dotfiles", guarded)
	testkit.Must(t, os.MkdirAll(s.Dirs.Config+"/plugins", 0o700))
	testkit.Must(t, os.Symlink(own, s.Dirs.Config+"/plugins/acme"))
	_, err := s.Ready(t.Context(), "acme")
	testkit.Refused(t, err, "is not approved")
	offer, err := s.Fetch(t.Context(), "acme", "/")
	testkit.Must(t, err)
	testkit.Write(t, own+"/gate", "#!/bin/ls\n")
	testkit.Refused(t, offer.Accept(t.Context()), "changed while you were reading it")
	testkit.Write(t, own+"/gate", guarded["gate"])
	testkit.Must(t, offer.Accept(t.Context()))
	_, err = s.Ready(t.Context(), "acme")
	testkit.Must(t, err)
	testkit.Must(t, s.Remove("acme"))
	testkit.Read(t, own+"/gate")
}

func TestTheDigestIsOnlyACache(t *testing.T) {
	s := newStore(t)
	plugintest.Install(t, s.Dirs, "acme", plugintest.Example(t))
	want := s.Installed(false)
	settle(t, s)
	good := testkit.Read(t, digestOf(s))
	for _, damaged := range []string{good, "", good[:len(good)/2], strings.Replace(good, `"acme"`, `"acne"`, 1), strings.Replace(good, `"v":2`, `"v":1`, 1)} {
		testkit.Write(t, digestOf(s), damaged)
		if got := s.Installed(true); !reflect.DeepEqual(got, want) || testkit.Read(t, digestOf(s)) != good {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAPluginIsClonedAndUpdated(t *testing.T) {
	s := newStore(t)
	repo := testkit.Repo(t, filepath.Join(testkit.Dir(t), "acme.git"))
	for _, description := range []string{"first", "second"} {
		testkit.Commit(t, repo, config.ManifestFile, "description = '"+description+"'", "Write")
		offer, err := s.Fetch(t.Context(), "file://"+repo, "/")
		testkit.Must(t, err)
		if got := s.Open(t.Context(), "acme").Manifest.Description; got == description || (offer.Was != nil) != (got == "first") {
			t.Errorf("before the answer it is %q, and was %+v", got, offer.Was)
		}
		testkit.Must(t, offer.Accept(t.Context()))
		offer.Close()
		p, err := s.Ready(t.Context(), "acme")
		testkit.Must(t, err)
		if left, _ := filepath.Glob(s.Dirs.Config + "/plugins/*/.*"); p.Manifest.Description != description || len(left) > 0 {
			t.Errorf("it is %q, in %v", p.Manifest.Description, left)
		}
	}
}

func TestWhatIsNoSoundPluginLeavesNothing(t *testing.T) {
	s := newStore(t)
	with := func(manifest string, add func(folder string) error) string {
		folder := plugintest.Write(t, "acme", plugintest.Manifest(manifest))
		if add != nil {
			testkit.Must(t, add(folder))
		}
		return folder
	}
	const getting = "services.a.url = 'https://a.example'\n[tools.get]\ndescription = 'x'\nenvironment = 'x'\neffect = 'read'\n"
	outside := plugintest.Write(t, "other", guarded) + "/gate"
	for source, want := range map[string]string{
		testkit.Dir(t):             "there is no plugin.toml in",
		"file://" + testkit.Dir(t): "Check the address",
		with("\n", nil):            "plugin.toml: is empty",
		with("questions.team.ask = '?'\ngates.g.command = ['sh', '{{team}}']", nil):            "gates.g: has an answer in its command",
		with(getting+"request = {service = 'a', path = '/', header.Authorization = 'x'}", nil): "tools.get.request: a header is one that only jig sets",
		with(getting+"request = {service = 'a', path = '/../x'}", nil):                         "tools.get.request: the path leaves the service",
		with(getting+"request = {service = 'a', path = '/'}\ntimeout_seconds = 601", nil):      "at most 600",
		"ext::true":                              "not allowed",
		with("name = '../x'", nil):               "is not a plugin's name",
		with("\ngates.g.command = ['./g']", nil): "acme/plugin.toml:2: gates.g: ",
		with("services.a = {url = 'http://a.example', auth = {type = 'bearer', secret = 'pass:a'}}", nil):                       "in the clear",
		with("tools.a = {description = 'x', command = ['sh'], environment = 'x', effect = 'read', input.required = 'id'}", nil): "tools.a.input: is not a JSON Schema",
		with("", func(dir string) error { return os.Symlink(outside, dir+"/link") }):                                            "a link out of the plugin's folder",
		with("", func(dir string) error { return syscall.Mkfifo(dir+"/pipe", 0o600) }):                                          "neither a file nor a link",
	} {
		_, err := s.Fetch(t.Context(), source, "/")
		testkit.Refused(t, err, want)
	}
	if left, _ := os.ReadDir(s.Dirs.Config + "/plugins"); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	testkit.Refused(t, s.Remove(".."), "there is no plugin")
}

func TestOriginIsReadAsHostAndPath(t *testing.T) {
	testkit.Isolate(t)
	repo := testkit.Repo(t, filepath.Join(testkit.Dir(t), "shop"))
	for address, want := range map[string]string{
		"git@a.example:acme/shop.git": "a.example:acme/shop", "https://me:pw@a.example:8443/acme/team/shop/": "a.example:acme/team/shop",
		"ssh://git@a.example:22/acme/shop.git": "a.example:acme/shop", "/srv/shop.git": "", "file:///srv/shop": "", "../a:b": "",
	} {
		if testkit.Git(t, repo, "config", "remote.origin.url", address); git.Origin(repo) != want {
			t.Errorf("%s: got %q, want %q", address, git.Origin(repo), want)
		}
	}
}

func TestEveryUpdateShowsAndALooserOneSaysHow(t *testing.T) {
	const manifest = `description = "x"
shell.unknown = "ask"
environments.qa = {kind = "test", mask = true}
services.a.url = "https://a.example"
gates.g = {command = ["true"], when = [{command = "helm *"}]}
tools.get = {description = "Get", environment = "qa", effect = "write", actions.drop = "write", at_least = "deny", always = "ask", request = {service = "a", path = "/x"}}`
	listing := func(text string) models.Plugin {
		l, err := plugin.Check(t.Context(), plugintest.Write(t, "acme", plugintest.Manifest(text)))
		testkit.Must(t, err)
		return l
	}
	said := func(l models.Plugin) string { return fmt.Sprint(l.Tools, l.Tightens, l.Loosens) }
	was := listing(manifest)
	for old, now := range map[string]string{
		`shell.unknown = "ask"`: "", ", mask = true": "", "helm *": "helm up *", `drop = "write"`: `drop = "read"`,
		`at_least = "deny", `: "", `always = "ask", `: "", `path = "/x"`: `path = "/x", method = "DELETE"`,
	} {
		if l := listing(strings.Replace(manifest, old, now, 1)); said(l) == said(was) {
			t.Errorf("the change of %s does not show in %s", old, said(l))
		}
	}
	if listing(strings.Replace(manifest, "Get", "Take", 1)).Sum == was.Sum {
		t.Error("a new description does not show")
	}
}
