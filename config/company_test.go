package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jig/models"
)

func ready(t *testing.T, name, manifest string) Installed {
	t.Helper()
	m := ParseManifest("/plugins/"+name+"/"+ManifestFile, []byte(manifest))
	if m.Problems != nil {
		t.Fatalf("problems: %v", m.Problems)
	}
	return Installed{Name: name, File: m.File, State: models.PluginReady, Approved: true, Manifests: []*Manifest{m}}
}

func loadWith(t *testing.T, all files, plugins ...Installed) Config {
	src := lay(t, all)
	src.Plugins = plugins
	return Load(src)
}

const tool = "[tools.get]\ndescription = 'x'\nenvironment = 'live'\neffect = 'read'\n"

func TestAFaultInAManifestHasItsLineAndKey(t *testing.T) {
	const service = "[services.api]\nurl = 'https://a.example'\n"
	for manifest, want := range map[string]string{
		"name = 'Acme Inc'":                    ":1: name: is not a plugin's name",
		"\n[environmnts.live]\nkind = 'test'":  ":2: environmnts: is not a known key; did you mean environments?",
		tool:                                   ":1: tools.get: needs either command or request",
		tool + "command = './get'":             ":5: tools.get.command: is not a command",
		tool + "command = ['x']\nalways = 'y'": `:6: tools.get.always: is "y"; write one of "ask"`,
		"[tools.get]\ncommand = ['x']":         ":1: tools.get.description: is missing",
		"[tools.Get-It]":                       ":1: tools.Get-It: is not a name",
		strings.Replace(tool, "get", "ticket", 1) + "command = ['x']":                    "one of jig's own tools",
		tool + "request = {service = 'api', path = '/'}":                                 ":5: tools.get.request.service: names \"api\", and there is no [services.api]",
		service + tool + "request = {service = 'api', path = '/{{id}}'}":                 ":7: tools.get.request.path: has {{id}}, which is no parameter",
		service + "auth = {type = 'bearer', secret = 'hunter2'}":                         ":3: services.api.auth.secret: is not a reference",
		service + "auth = {type = 'basic', secret = 'pass:a'}":                           ":3: services.api.auth.user: is missing",
		service + "auth = {type = 'bearer', secret = '{{token}}'}":                       "there is no [questions.token]",
		"[gates.g]\ncommand = ['x']\nwhen = [{tool = 'bash', efect = 1}]":                ":3: gates.g.when[1].efect: is not a known key; did you mean effect?",
		service + "auth = {type = 'bearer', secret = '{{t}}'}\n[questions.t]\nask = '?'": "add secret = true to [questions.t]",
		"[defaults.ui]\ntheme = 'blue'":                                                  ":2: defaults.ui.theme: is \"blue\"",
		"[[defaults.startChecks]]\nname = 'x'":                                           ":1: defaults.startChecks: is not a known key",
		"[secrets]\ndisabled_backends = []":                                              ":2: secrets.disabled_backends: is not a known key",
		"[tunnels.db]\nkind = 'forward'\nvia = 'bastion'":                                ":1: tunnels.db.to: is missing",
		"rules = [": ":1: is not valid TOML",
	} {
		problems := ParseManifest(ManifestFile, []byte(manifest)).Problems
		if len(problems) == 0 || !strings.Contains(problems[0].String(), want) || strings.Contains(fmt.Sprint(problems), "hunter2") {
			t.Errorf("%q: got %v, want %q", manifest, problems, want)
		}
	}
}

const company = `
protectedPaths.secret = ["~/.acme"]
mask.fields = ["badge"]
instructions.general = "Be careful."
secrets = {backends = ["env"], commands.vault = ["./vault"]}
classify = [{tool = "mcp__db__*", param = "db", pattern = "^live", environment = "Main", effect = "write"}]
rules = [{tool = "bash", command = "make *", decision = "allow"}, {tool = "bash", command = "drop *", decision = "deny"}]
[defaults]
spawn = {agent = "codex", maxConcurrentWorkers = 9}
worktree.copy = ["a", "b"]
sandbox.network = {mode = "ask", allow = ["acme.example"]}
sandbox.hide = ["~/acme"]
` + tool + "command = ['x']\natLeast = 'ask'\n"

func TestTheUsersSectionsGoOverTheCompanysKeyByKey(t *testing.T) {
	cfg := loadWith(t, files{UserTOML: "spawn.agent = 'pi'\nworktree.copy = ['c']\nsandbox.network.allow = ['mine.example']\nsecrets.disabled_backends = ['env']"}, ready(t, "acme", company))
	got := fmt.Sprint(cfg.Spawn, cfg.Worktree.Copy, cfg.Sandbox.Network, cfg.Sandbox.Hide, cfg.Secrets.Enabled("env"), cfg.Problems)
	if want := "{pi  9 map[]} [c] {ask [mine.example] [] []} [~/acme] false []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADormantCompanyAddsOnlyPathsAndFields(t *testing.T) {
	got, want := loadWith(t, files{UserTOML: "profile = 'none'"}, ready(t, "acme", company)), defaults()
	want.Files, want.Profile, want.MaskFields = got.Files, got.Profile, []string{"badge"}
	want.Policy.Company.Secret = []Path{{"~/.acme", Origin{"/plugins/acme/plugin.toml", 2}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAPluginThatIsNotReadyOnlyTightens(t *testing.T) {
	p := ready(t, "acme", company)
	p.State, p.Approved, p.Problem = models.PluginUnapproved, false, Problem{File: p.File, Message: "is not approved"}
	cfg := loadWith(t, nil, p)
	got := fmt.Sprintf("%v %d %v %v %v %q %v", cfg.Policy.Company.Rules, len(cfg.Policy.Repo.Rules), cfg.Policy.Tools, cfg.Sandbox.Network, cfg.Secrets.Enabled("env"), cfg.Spawn.Agent+cfg.Instructions.General, cfg.Policy.Broken)
	if want := `[] 1 [] {ask [] [] []} false "" <nil>`; got != want || len(cfg.Problems) != 1 {
		t.Errorf("got %s, want %s; problems %v", got, want, cfg.Problems)
	}
	if p.State = models.PluginBroken; loadWith(t, nil, p).Policy.Broken == nil || loadWith(t, files{UserTOML: "profile = 'none'"}, p).Policy.Broken != nil {
		t.Error("a broken plugin must break the policy where it is active, and only there")
	}
}

func TestAChangedPluginKeepsTheSettingsThatWereApproved(t *testing.T) {
	p := ready(t, "acme", "[defaults]\nrecords.retention_days = 7\nspawn.agent = 'pi'")
	was := ready(t, "acme", "[defaults]\nrecords.retention_days = 900\nworktree = {base = 'dev', on_create = 'make'}\nsandbox.share = ['~/.x']")
	p.State, p.Manifests = models.PluginChanged, append(p.Manifests, was.Manifests...)
	cfg := loadWith(t, nil, p)
	if cfg.Records.RetentionDays != 900 || cfg.Spawn.Agent != "" || cfg.Worktree.Base != "dev" || cfg.Worktree.OnCreate != "" || cfg.Sandbox.Share != nil {
		t.Errorf("got %+v", cfg)
	}
}

func TestHowAProfileIsChosen(t *testing.T) {
	const listed = `profiles = [
  {plugin = "acme", when = {folders = ["/work/acme/*"], remotes = ["GitHub.com:Acme/*"]}},
  {plugin = "globex", when = {folders = ["/work/**"]}},
]
`
	both := []Installed{ready(t, "acme", ""), ready(t, "globex", "")}
	stray := []Installed{both[0], {Name: "stray", State: models.PluginUnapproved}}
	for _, c := range []struct {
		config, chosen, folder, remote string
		plugins                        []Installed
		want                           string
	}{
		{listed, "", "/work/acme/shop", "", both, "acme"},
		{listed, "", "/work/acme/shop/vendor", "", both, "globex"},
		{listed, "", "/work/x", "github.com:ACME/team/shop", both, "acme"},
		{listed, "", "/home/x", "github.com:acme-fan/shop", both, ""},
		{listed, "", "/work/acme/shop", "", both[1:], ""},
		{listed + "profile = 'globex'", "", "/work/acme/shop", "", both, "globex"},
		{listed + "profile = 'globex'", "acme", "/x", "", both, "acme"},
		{listed + "profile = 'auto'", "none", "/work/x", "", both, ""},
		{listed + "profile = 'initech'", "", "/work/x", "", both, ""},
		{"", "", "/x", "", both[:1], "acme"},
		{"", "", "/x", "", stray, "acme"},
		{"", "", "/x", "", both, ""},
		{"profiles = []", "", "/x", "", both[:1], ""},
	} {
		src := lay(t, files{UserTOML: c.config})
		src.Checkout, src.Plugins, src.Chosen, src.Remote = c.folder, c.plugins, models.Profile{Plugin: c.chosen, Why: "chosen"}, func() string { return c.remote }
		if got := Load(src).Profile; got.Plugin != c.want || got.Why == "" {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	wantProblem(t, loadWith(t, nil, both...), "profiles: is missing, so none of your plugins is active")
	wantProblem(t, loadWith(t, files{UserTOML: listed}, both[0]), `:3: profiles[2]: names the plugin "globex", which is not installed`)
	if cfg := loadWith(t, files{RepoFile: "profile = 'none'"}, both[0]); cfg.Profile.Plugin != "acme" || len(cfg.Problems) != 1 {
		t.Errorf("a repository chose: %+v", cfg.Profile)
	}
}

func TestAFaultInProfilesBreaksThePolicy(t *testing.T) {
	for config, want := range map[string]string{
		"[[profiles]]\nplugin = 'acme'":                                      "profiles[1].when: is missing",
		"[[profiles]]\nplugin = 'acme'\nwhen.folder = ['/a']":                ":3: profiles[1].when.folder: is not a known key; did you mean folders?",
		"[[profiles]]\nplugin = 'acme'\nwhen.remotes = ['https://a.b/acme']": "write host:owner/repo",
		"[[profles]]\nplugin = 'acme'\nwhen.folders = ['/a']":                "did you mean profiles?",
		"[ui]\nprofile = 'acme'":                                             "belongs at the top level",
	} {
		cfg := loadWith(t, files{UserTOML: config}, ready(t, "acme", ""))
		if wantProblem(t, cfg, want); cfg.Policy.Broken == nil {
			t.Errorf("%q leaves the policy whole", config)
		}
	}
}

func TestFolderGlobs(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.Mkdir(root+"/disk", 0o700))
	must(t, os.Symlink(root+"/disk", root+"/work"))
	t.Setenv("HOME", root)
	all := []string{"/a", "/a/b", "/a/b/c", "/ab", "/a/[b]", root + "/disk/shop"}
	for glob, want := range map[string][]string{
		"/a/": {"/a"}, "/a/*": {"/a/b", "/a/[b]"}, "/a*": {"/a", "/ab"}, "/a/[b]": {"/a/[b]"}, "/a/**": {"/a", "/a/b", "/a/b/c", "/a/[b]"},
		"/a/**/b": {"/a/b"}, "/**/c": {"/a/b/c"}, "/a**c": {"/a/b/c"}, "~/work/*": all[5:], "~/work/sh*": all[5:],
	} {
		if got := slices.DeleteFunc(slices.Clone(all), func(folder string) bool { return !matchFolder(glob, folder) }); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", glob, got, want)
		}
	}
}

func FuzzAnyManifestLoadsWithoutPanic(f *testing.F) {
	f.Add(company)
	f.Add("tools = 1\ngates.g.when = 2\ndefaults = 3\n[services.a]\nauth = 4")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		m, state := ParseManifest(ManifestFile, []byte(text)), models.PluginReady
		if m.Defaults(); m.Problems != nil {
			state = models.PluginBroken
		}
		cfg := Load(Sources{UserDir: dir, Plugins: []Installed{{Name: "a", File: m.File, State: state, Manifests: []*Manifest{m}}}})
		if (cfg.Policy.Broken != nil) != (m.Problems != nil) {
			t.Errorf("the manifest has %v, and the policy %v", m.Problems, cfg.Policy.Broken)
		}
	})
}
