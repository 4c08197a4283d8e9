package policy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/config"
	"jig/engine"
	"jig/engine/agent/claude"
	"jig/engine/enginetest"
	"jig/engine/guard/gate"
	"jig/engine/sys/testkit"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

// files holds config by name. Those that start with jig. are the checkout's.
type files map[string]string

// machine is one home, with a worker in its repository.
type machine struct {
	*engine.Engine
	worker models.Worker
}

func newPerson(t *testing.T) machine {
	e := enginetest.Open(t)
	return machine{e, enginetest.AddWorker(t, e, "api")}
}

func newHost(t *testing.T) machine {
	e := enginetest.Open(t)
	e = enginetest.In(e, testkit.Repo(t, filepath.Join(e.Dirs.Mirrors(), "k1", "shop")))
	w := enginetest.AddWorker(t, e, "api")
	// As for a real worker, the worktree is not beside the mirror.
	moved := filepath.Join(e.Dirs.Worktrees(), w.ID)
	testkit.Must(t, os.MkdirAll(e.Dirs.Worktrees(), 0o700))
	testkit.Git(t, w.Repo.Checkout, "worktree", "move", w.Worktree, moved)
	log := filepath.Join(e.Dirs.Events(), w.ID)
	testkit.Must(t, os.RemoveAll(log))
	testkit.Must(t, os.MkdirAll(log, 0o700))
	w.Worktree = moved
	testkit.Must(t, worker.FolderOf(e.Dirs, w.ID).Append(models.Event{Type: models.EventSpawned, Origin: &w.Origin}))
	return machine{e, w}
}

func (m machine) expand(text string) string {
	return strings.NewReplacer("$HOME", m.Dirs.Home, "$REPO", m.worker.Repo.Checkout).Replace(text)
}

func (m machine) set(t *testing.T, all files) {
	for _, name := range []string{config.UserTOML, config.AlwaysFile, "commands/t.toml", config.RepoFile, config.LocalFile} {
		path := filepath.Join(m.Dirs.Config, name)
		if strings.HasPrefix(name, "jig.") {
			path = filepath.Join(m.worker.Repo.Checkout, name)
		}
		if testkit.Must(t, os.RemoveAll(path)); all[name] != "" {
			testkit.Write(t, path, m.expand(all[name]))
		}
	}
}

func send(t *testing.T, person, host machine) {
	t.Helper()
	carried, err := person.Settings.Carry(person.worker.Repo.Checkout)
	testkit.Must(t, err)
	testkit.Must(t, host.Settings.Accept(host.worker.Repo.Checkout, carried))
}

// hook returns what the worker's hook does with a call, and its reply.
func (m machine) hook(t *testing.T, tool string, input map[string]string) (models.Decision, string) {
	h, decision := enginetest.In(m.Engine, m.worker.Worktree).Calls.HookFor(claude.Agent{}), models.Allow
	h.Getenv = func(name string) string { return map[string]string{worker.EnvID: m.worker.ID}[name] }
	h.Ask = func(context.Context, models.Request, models.Call) (models.Answer, error) {
		decision = models.Ask
		return models.Answer{Choice: models.AllowOnce}, nil
	}
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": m.worker.Worktree, "tool_name": tool, "tool_input": input})
	var reply strings.Builder
	testkit.Must(t, h.Run(t.Context(), strings.NewReader(string(payload)), &reply))
	if strings.Contains(reply.String(), `"permissionDecision":"deny"`) {
		decision = models.Deny
	}
	return decision, reply.String()
}

func (m machine) bash(t *testing.T, line string) (models.Decision, string) {
	return m.hook(t, "Bash", map[string]string{"command": m.expand(line)})
}

func rule(command, decision string) string {
	return fmt.Sprintf("[[rules]]\ntool = 'bash'\ncommand = '%s'\ndecision = '%s'\n", command, decision)
}

func user(text string) files { return files{config.UserTOML: text} }

func TestTheStricterOfThePersonsPolicyAndTheHostsHolds(t *testing.T) {
	const (
		post      = "curl -X POST https://api.stage.test/x"
		stage     = "[environments.stage]\nkind = 'test'\ntargets = ['*.stage.test']\n"
		openStage = stage + "[[rules]]\ntool = 'bash'\nenvironment = 'stage'\ndecision = 'allow'\n"
		noWrites  = "[[rules]]\ntool = 'bash'\nenvironment = 'external'\neffect = 'write'\ndecision = 'deny'\n"
		allow     = models.Allow
		ask       = models.Ask
		deny      = models.Deny
	)
	table := func(name, does string) files {
		return files{"commands/t.toml": fmt.Sprintf("[[program]]\nname = '%s'\ndoes = '%s'\n", name, does)}
	}
	always := func(more string) files { return files{config.AlwaysFile: rule("git push*", "allow") + more} }
	person, host := newPerson(t), newHost(t)
	for name, c := range map[string]struct {
		person, host files
		line         string
		want         models.Decision
	}{
		"no config":                      {nil, nil, "git push", ask},
		"the person allows":              {user(rule("git push*", "allow")), nil, "git push", allow},
		"the host allows":                {nil, user(rule("git push*", "allow")), "git push", ask},
		"the host allows what is denied": {user(rule("make*", "deny")), user(rule("make*", "allow")), "make", deny},
		"the host denies":                {user(rule("git push*", "allow")), user(rule("git push*", "deny")), "git push", deny},
		"the host asks":                  {always(""), user(rule("git push*", "ask")), "git push", ask},
		"always, at home":                {always(""), nil, "git push", allow},
		"always, on the host":            {nil, always(""), "git push", allow},
		"always, against a deny":         {user(rule("git push*", "deny")), always(""), "git push", deny},
		"always, for this repository":    {always("repository = '$REPO'"), nil, "git push", allow},
		"always, for another":            {always("repository = '$HOME/blog'"), nil, "git push", ask},
		"the local file":                 {files{config.LocalFile: rule("make*", "deny")}, nil, "make", deny},
		"the checkout's file":            {files{config.RepoFile: rule("make*", "ask")}, always(rule("make*", "allow")), "make", ask},
		"a secret in home":               {user("protected_paths.secret = ['$HOME/vault']"), nil, "cat $HOME/vault/a", deny},
		"a secret in the checkout":       {user("protected_paths.secret = ['$REPO/keys']"), nil, "cat $REPO/keys/a", deny},
		"the host's secret":              {nil, user("protected_paths.secret = ['~/vault']"), "cat ~/vault/a", deny},
		"a rule with a path":             {user(rule("cat $HOME/notes/*", "deny")), nil, "cat ~/notes/a", deny},
		"the person's environment":       {user(openStage), nil, post, allow},
		"the host calls it production":   {user(openStage), user(strings.Replace(stage, "'test'", "'production'", 1)), post, deny},
		"the host calls it a test":       {user(strings.Replace(stage, "'test'", "'production'", 1)), user(openStage), post, deny},
		"the host denies by class":       {user(openStage), user(noWrites), post, deny},
		"the host excepts that class":    {user(openStage), user(noWrites + stage), post, allow},
		"unknown programs ask":           {nil, user("shell.unknown = 'ask'"), "frob", ask},
		"the person's table":             {table("frob", "remote-write"), table("frob", "read"), "frob", ask},
		"the host's table":               {nil, table("frob", "remote-write"), "frob", ask},
		"a table that loosens":           {table("scp", "read"), user(noWrites), "scp a b:c", deny},
		"the host's policy is broken":    {user(rule("git push*", "allow")), user("[[rulez]]\ntool = 'bash'"), "git push", ask},
	} {
		person.set(t, c.person)
		host.set(t, c.host)
		send(t, person, host)
		if problems := host.Policy.Problems(); len(problems) > 0 && !strings.Contains(name, "broken") {
			t.Errorf("%s: %v", name, problems)
		}
		if got, reply := host.bash(t, c.line); got != c.want {
			t.Errorf("%s: got %s, want %s: %s", name, got, c.want, reply)
		}
	}
}

func TestAMirrorWithoutItsPolicyAsks(t *testing.T) {
	person, host := newPerson(t), newHost(t)
	person.set(t, user(rule("rm*", "deny")))
	checkout := host.worker.Repo.Checkout
	file := host.Dirs.Carried(checkout)
	for name, c := range map[string]struct {
		spoil  func()
		remove models.Decision
		says   string
	}{
		"gone":     {func() { testkit.Must(t, os.Remove(file)) }, models.Ask, "is gone"},
		"empty":    {func() { testkit.Write(t, file, "") }, models.Ask, "is damaged"},
		"no parts": {func() { testkit.Write(t, file, `{"v":1}`) }, models.Ask, "is damaged"},
		"newer":    {func() { testkit.Write(t, file, `{"v":2,"more":1}`) }, models.Ask, "upgrade jig"},
		"withheld": {func() { testkit.Must(t, host.Settings.Withhold(checkout, "line 3 is wrong")) }, models.Deny, "line 3 is wrong"},
		"refused":  {func() { testkit.Refused(t, host.Settings.Accept(checkout, []byte("{")), "is damaged") }, models.Deny, "is out of date"},
	} {
		send(t, person, host)
		if got, _ := host.bash(t, "touch a"); got != models.Allow {
			t.Errorf("before it is %s: got %s", name, got)
		}
		c.spoil()
		touch, _ := host.bash(t, "touch a")
		remove, _ := host.bash(t, "rm a")
		if why := host.Policy.Explain("").Broken; touch != models.Ask || remove != c.remove || !strings.Contains(why, c.says) {
			t.Errorf("%s: got %s and %s, since %q", name, touch, remove, why)
		}
	}
}

func TestAMirrorSaysWhereEachRuleComesFrom(t *testing.T) {
	person, host := newPerson(t), newHost(t)
	person.set(t, files{config.UserTOML: "\n" + rule("a", "deny"), config.LocalFile: rule("b", "ask")})
	host.set(t, user(rule("c", "ask")+rule("d", "allow")))
	send(t, person, host)
	var got []string
	for _, r := range host.Policy.Explain("").Rules {
		got = append(got, r.Layer+": "+r.Origin)
	}
	testkit.Equal(t, "the rules", got, []string{
		"user: your machine's ~/.config/jig/config.toml:2", "repository: your machine's jig.local.toml:1",
		"host: " + host.Dirs.Config + "/config.toml:1",
	})
}

func TestNoWorkerChangesAMirrorOrItsPolicyWithATool(t *testing.T) {
	person, host := newPerson(t), newHost(t)
	person.set(t, user("[[rules]]\ntool = '*'\ndecision = 'allow'\n"))
	send(t, person, host)
	checkout := host.worker.Repo.Checkout
	other := testkit.Repo(t, filepath.Join(host.Dirs.Mirrors(), "k2", "blog"))
	for _, path := range []string{host.Dirs.Carried(checkout), checkout + "/a.go", other + "/a.go", host.Dirs.Mirrors() + "/k3/new/a.go"} {
		written, _ := host.hook(t, "Write", map[string]string{"file_path": path, "content": "x"})
		if echoed, _ := host.bash(t, "echo x > "+path); written != models.Deny || echoed != models.Deny {
			t.Errorf("%s: got %s and %s", path, written, echoed)
		}
	}
	for _, line := range []string{"git commit --allow-empty -m x", "cat $REPO/a.go", "echo x > a.go"} {
		if got, reply := host.bash(t, line); got != models.Allow {
			t.Errorf("%s: got %s: %s", line, got, reply)
		}
	}
}

func randomPolicy(random *rand.Rand, decisions ...string) (text string) {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for _, name := range []string{"one", "two"} {
		text += fmt.Sprintf("[environments.%s]\nkind = '%s'\nmask = %s\ntargets = ['%s']\n",
			name, pick("test", "test", "production"), pick("true", "false"), pick("a.test", "b.test", "*.test", "none"))
	}
	if random.IntN(3) == 0 {
		text += fmt.Sprintf("[[classify]]\ntool = 'bash'\nparam = 'command'\npattern = '%s'\nenvironment = '%s'\neffect = '%s'\n",
			pick("^curl", "push", "^make"), pick("one", "two", "local"), pick("read", "write"))
	}
	for range random.IntN(5) {
		text += fmt.Sprintf("[[rules]]\ntool = '%s'\ndecision = '%s'\n%s\n%s\n", pick("bash", "*"), pick(decisions...),
			pick("", "environment = 'one'", "environment = 'two'", "environment = 'external'", "environment = 'local'"), pick("", "effect = 'read'", "effect = 'write'"))
		if random.IntN(2) == 0 {
			text += fmt.Sprintf("[[rules]]\ntool = 'bash'\ndecision = '%s'\ncommand = '%s'\n", pick(decisions...), pick("git *", "curl *", "make*"))
		}
	}
	return text
}

func (m machine) verdicts(checkout string, lines []string) (all []models.Verdict) {
	_, policy := m.Policy.At(work.Place{Checkout: checkout})
	for _, line := range lines {
		call := models.Call{Tool: models.ToolBash, Command: line, Cwd: m.worker.Worktree}
		all = append(all, policy.Decide(call, gate.Place{Root: m.worker.Worktree, Checkout: checkout, Checkpointed: true}, nil))
	}
	return all
}

func TestAVerdictIsNeverLooserThanThePersonsOrThanAHostsRule(t *testing.T) {
	lines := []string{"ls", "make", "git push", "git fetch", "curl https://a.test", "curl -X POST https://a.test", "curl -X PUT https://b.test", "curl -d x https://c.org"}
	person, host := newPerson(t), newHost(t)
	random, byHostRule := rand.New(rand.NewPCG(19, 1)), 0
	for round := range 150 {
		persons := files{config.UserTOML: randomPolicy(random, "allow", "allow", "ask", "deny")}
		hosts := user(randomPolicy(random, "allow", "ask", "deny"))
		if round%3 == 0 {
			persons[config.LocalFile] = randomPolicy(random, "ask", "deny")
		}
		if round%5 == 0 {
			hosts = nil
		}
		person.set(t, persons)
		host.set(t, hosts)
		send(t, person, host)
		atHome, hostAlone := person.verdicts(person.worker.Repo.Checkout, lines), host.verdicts("", lines)
		for i, got := range host.verdicts(host.worker.Repo.Checkout, lines) {
			explicit := hostAlone[i].Source == models.FromRule && hostAlone[i].Decision != models.Allow
			if explicit {
				byHostRule++
			}
			if atHome[i].Decision.Stricter(got.Decision) || atHome[i].Mask && !got.Mask || hosts == nil && got.Decision != atHome[i].Decision ||
				explicit && hostAlone[i].Decision.Stricter(got.Decision) {
				t.Fatalf("%s: got %s, with %s at home and %s on the host alone\n%v\n%v", lines[i], got.Decision, atHome[i].Decision, hostAlone[i].Decision, persons, hosts)
			}
		}
	}
	if byHostRule < 100 {
		t.Errorf("a host's rule decided only %d calls", byHostRule)
	}
}
