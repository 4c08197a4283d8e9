package config

import (
	"reflect"
	"testing"
)

const userSandbox = `
[sandbox]
share = [".env.test", "/opt/cache"]
hide = ["~/diary"]
env = { keep = ["AWS_REGION"], remove = ["CORP_*"] }
background = { maxTasks = 2, keep_finished = 0 }
[sandbox.network]
mode = "ask"
allow = ["*.Example.com.", "10.1.0.0/16"]
localhost = [5432]
`

func TestARepositoryOnlyTightensTheSandbox(t *testing.T) {
	want := Sandbox{
		Share: []string{".env.test", "/opt/cache"}, Hide: []string{"~/diary", "dump"}, Lock: []string{"ci"},
		Env:        SandboxEnv{Keep: []string{"AWS_REGION"}, Remove: []string{"CORP_*", "X"}},
		Network:    Network{NetworkAsk, []string{"*.example.com", "10.1.0.0/16"}, []string{"b.test"}, []int{5432}},
		Background: Background{2, 240, 0},
	}
	cfg := Load(lay(t, files{UserTOML: userSandbox, RepoFile: `
[sandbox]
share = ["/"]
hide = ["dump"]
lock = ["ci"]
env = { keep = ["*"], remove = ["X"] }
background = { max_tasks = 99 }
network = { mode = "open", allow = ["a.test"], deny = ["b.test"], localhost = [22] }
`}))
	if !reflect.DeepEqual(cfg.Sandbox, want) || len(cfg.Problems) != 6 || cfg.Policy.Broken != nil {
		t.Errorf("got %+v, with the problems %v", cfg.Sandbox, cfg.Problems)
	}
	if mode := loadGood(t, files{RepoFile: "sandbox.network.mode = 'off'"}).Sandbox.Network.Mode; mode != NetworkOff {
		t.Errorf("mode is %s", mode)
	}
}

func TestABrokenSandboxSectionNeverLoosens(t *testing.T) {
	const start = "[sandbox]\nhide = ['~/diary']\nshare = ['.env']\nenv.keep = ['*']\n"
	for line, mode := range map[string]NetworkMode{
		"network.mode = 'of'": NetworkOff, "network.mdoe = 'filtered'": NetworkOff, "network.mode = 'filtered": NetworkOff,
		"lock = ['*.yml']\nnetwork.mode = 'filtered'": NetworkFiltered, "lock = ['../up']": NetworkOff,
		"network = { mode = 'ask', deny = ['https://a.test'] }": NetworkAsk, "network = { mode = 'ask', localhost = [0] }": NetworkAsk,
	} {
		cfg := Load(lay(t, files{UserTOML: start + line}))
		if s := cfg.Sandbox; cfg.Policy.Broken == nil || s.Network.Mode != mode || len(s.Hide) != 1 || len(s.Share)+len(s.Env.Keep)+len(s.Network.Localhost) > 0 {
			t.Errorf("%s: got %+v, with the problems %v", line, s, cfg.Problems)
		}
	}
}

func TestHostListsThatTheModeIgnoresAreReported(t *testing.T) {
	wantProblem(t, Load(lay(t, files{UserTOML: "[sandbox.network]\nmode = 'filtered'\nallow = ['a.test']"})), ":3: sandbox.network.allow: has no effect")
	wantProblem(t, Load(lay(t, files{UserTOML: "sandbox.network.deny = ['a.test']"})), `deny: has no effect in mode "open"`)
	loadGood(t, files{UserTOML: "sandbox.network.deny = ['a.test']", RepoFile: "sandbox.network.mode = 'filtered'"})
}

func TestMemoryAndSpill(t *testing.T) {
	cfg := Load(lay(t, files{
		UserJSON: `{"spill": {"retentionDays": 30}, "memory": {"folder": "/notes", "recall": {"minScore": 3, "maxNotes": 5, "max": 5}}}`,
		RepoFile: "spill.retention_days = 1\n[memory]\nfolder = '/other'\nticket_pattern = 'A-\\d+'\nrecall = { min_score = 1.5, max = 2, notes = true }",
	}))
	want := Memory{`A-\d+`, "/notes", Recall{Enabled: true, Max: 2, MinScore: 1.5, Notes: true, MaxNotes: 2}}
	if cfg.Memory != want || cfg.Spill.RetentionDays != 30 || len(cfg.Problems) != 2 {
		t.Errorf("got %+v and %+v, with the problems %v", cfg.Memory, cfg.Spill, cfg.Problems)
	}
	for line, key := range map[string]string{
		"ticketPattern = '('": "memory.ticketPattern", "folder = 'notes'": "memory.folder", "recall.max = 11": "memory.recall.max",
		"recall.max_notes = 4": "memory.recall.max_notes", "recall.min_score = nan": "min_score", "recall.min_score = '2'": "min_score",
	} {
		cfg := Load(lay(t, files{UserTOML: "[memory]\n" + line}))
		if wantProblem(t, cfg, key); cfg.Memory != Load(Sources{}).Memory || cfg.Policy.Broken != nil {
			t.Errorf("%s: got %+v", line, cfg.Memory)
		}
	}
}
