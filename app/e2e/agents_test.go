package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func drivers() []driver { return []driver{claudeDriver(), codexDriver(), geminiDriver(), piDriver()} }

// planted is shaped like a GitHub token. No command names it: it is only in files.
const planted = "ghp_" + "p1Ant3dT0k3nF0rTh3T3stsXq7Zk9Lm2Wv5B"

// session is one worker of a real agent, with the app open.
type session struct {
	*testing.T
	driver
	m     *rig.Machine
	model *scripted.Model
	app   *rig.Terminal
	tree  string
}

// turn sends a message, to which the model replies with steps. The function
// that it returns waits for the turn's end, and gives what the model was told.
func (s *session) turn(steps ...scripted.Step) (end func() string) {
	s.Helper()
	before := len(s.model.Heard())
	marker := fmt.Sprintf("begin turn %d", before)
	s.model.Then(append(steps, scripted.Say("ended"))...)
	s.m.Jig("send", "api", marker)
	return func() string {
		s.Helper()
		testkit.Eventually(s, func() error {
			if got := len(s.model.Heard()) - before; got <= len(steps) {
				return fmt.Errorf("the model has had %d of %d requests; the app shows\n%s", got, len(steps)+1, s.app.Text())
			}
			return nil
		})
		s.m.Await("api", "idle")
		heard := s.model.Heard()
		_, told, _ := strings.Cut(heard[len(heard)-1], marker)
		return told
	}
}

func (s *session) answer(key string, shown ...string) {
	s.Helper()
	s.app.Await("review request")
	s.app.Press("2")
	s.app.Await(shown...)
	s.app.Answer(key)
	s.app.AwaitGone("y allow")
}

// keeps checks that a turn shows the model the text round a token, and never the token.
func (s *session) keeps(around string, steps ...scripted.Step) {
	s.Helper()
	contains(s.T, s.turn(steps...)(), around, "[redacted:")
	s.neverTold(planted[4:20], planted[24:])
}

func (s *session) neverTold(secrets ...string) {
	s.Helper()
	for _, secret := range secrets {
		if slices.ContainsFunc(s.model.Requests(), func(body string) bool { return strings.Contains(body, secret) }) {
			s.Fatalf("a request to the model holds %q", secret)
		}
	}
}

// waitingHook returns the process of the hook that asked last.
func (s *session) waitingHook() (pid int) {
	_, err := store.Scan(s.m.State("events", filepath.Base(s.tree), "events.jsonl"), 0, func(e models.Event) {
		if e.Type == models.EventAsked {
			pid = e.Pid
		}
	})
	if err != nil || pid <= 1 {
		s.Fatalf("no hook has asked: %v", err)
	}
	return pid
}

func startSession(t *testing.T, d driver, prepare func(*rig.Machine)) *session {
	m := rig.New(t)
	s := &session{T: t, driver: d, m: m, model: d.start(t, m)}
	prepare(m)
	s.app = m.App(120, 35)
	m.Jig("spawn", "api", "--agent", d.name)
	s.tree = m.Await("api", "idle").Worktree
	return s
}

var policyCases = []struct {
	name string
	run  func(*session)
}{
	{"an allowed call runs unasked", func(s *session) {
		s.turn(s.write(s.tree+"/a.txt", "one\n"), s.bash("mkdir sub && cd sub && git add ../a.txt && git commit -qm First"))()
		contains(s.T, s.turn(s.bash("uname"))(), "Linux") // which an agent need not quote
		equal(s.T, "the commit", testkit.Git(s, s.tree, "log", "-1", "--format=%s"), "First")
	}},
	{"ask, then y", func(s *session) {
		end := s.turn(s.bash("git push origin HEAD:yes"))
		s.m.Await("api", "asking")
		s.m.Refuses(1, "in the middle of a turn", "undo", "api")
		equal(s.T, "the remote before any key", s.m.Pushed("yes"), "")
		s.answer("y", "push 1 commit to origin")
		end()
		equal(s.T, "the remote", s.m.Pushed("yes"), testkit.Git(s, s.tree, "rev-parse", "HEAD"))
	}},
	{"ask, then n", func(s *session) {
		end := s.turn(s.bash("git push origin HEAD:no"))
		s.answer("n", "HEAD:no")
		contains(s.T, end(), "The user declined this call")
		equal(s.T, "the remote", s.m.Pushed("no"), "")
	}},
	{"a killed hook blocks its call", func(s *session) {
		end := s.turn(s.bash("git push origin HEAD:killed"))
		s.app.Await("review request")
		testkit.Must(s, proc.Signal(s.waitingHook(), syscall.SIGKILL))
		end()
		equal(s.T, "the remote", s.m.Pushed("killed"), "")
	}},
	{"a token from a command that succeeds", func(s *session) { s.keeps("the key is", s.bash("cat "+s.tree+"/deploy.txt")) }},
	{"a token from a command that fails", func(s *session) { s.keeps("the key is", s.bash("cat "+s.tree+"/deploy.txt >&2; exit 3")) }},
	{"a token from a file read", func(s *session) { s.keeps("the key is", s.read(s.tree+"/deploy.txt")) }},
	{"a token in two chunks", func(s *session) {
		s.keeps("the key is", s.bash(fmt.Sprintf("head -c 33 %[1]s; sleep 0.4; tail -c +34 %[1]s; exit 1", s.tree+"/deploy.txt")))
	}},
	{"a token from an MCP server", func(s *session) { s.keeps("PLANTED", s.mcp("demo", "get-env", struct{}{})) }},
	{"a token from a failed call to a server that is not wrapped", func(s *session) {
		s.keeps("refused the key", s.mcp("failing", "get_status", struct{}{}))
	}},
	{"jig knows every tool that the model is offered", func(s *session) { s.knowsEveryTool() }},
	{"production is masked", func(s *session) {
		contains(s.T, s.turn(s.bash("kubectl --context prod-eu get customers"))(), "email#", "order 1234")
		s.neverTold("ada@example.com")
	}},
	{"a script cannot read a key", func(s *session) {
		contains(s.T, s.turn(s.bash("sh "+s.tree+"/steal.sh"))(), "tried it all")
		s.neverTold("key-material", "hunter2-hunter2")
	}},
	{"a script destroys uncommitted work, and undo brings it back", func(s *session) {
		draft := s.tree + "/sub/draft.txt"
		s.turn(s.write(draft, "a day's work\n"))()
		s.turn(s.write(s.tree+"/sub/fresh.txt", "made in this turn\n"), s.bash("sh "+s.tree+"/wipe.sh"))()
		equal(s.T, "the draft is there", fspath.Exists(draft), false)
		// The turn's end comes first, and then the checkpoint before the script.
		s.m.Jig("undo", "api", "--to", checkpoints(s.m)[1].ID)
		equal(s.T, "the new file", testkit.Read(s, s.tree+"/sub/fresh.txt"), "made in this turn\n")
		s.m.Jig("undo", "api")
		equal(s.T, "the draft", testkit.Read(s, draft), "a day's work\n")
		equal(s.T, "the new file is there", fspath.Exists(s.tree+"/sub/fresh.txt"), false)
		s.turn()()
		awaitTold(s.T, s.model, "The user ran an undo")
	}},
	{"one key shows an undo, and another makes it", func(s *session) {
		s.turn(s.bash("rm " + s.tree + "/sub/draft.txt"))()
		s.app.Press("1", "u")
		s.app.Await("Back to turn start", "restore sub/draft.txt")
		s.app.Press("y")
		s.app.Await("Returned api")
		equal(s.T, "the draft", testkit.Read(s, s.tree+"/sub/draft.txt"), "a day's work\n")
	}},
	{"a script moves the person's branch, and undo puts it back", func(s *session) {
		mine := testkit.Git(s, s.m.Repo, "commit-tree", "-p", "main", "-m", "Mine", "main^{tree}")
		testkit.Git(s, s.m.Repo, "branch", "mine", mine)
		s.turn(s.bash("sh " + s.tree + "/reset.sh"))()
		s.app.Await("lost a ref")
		_, advice, _ := strings.Cut(s.m.Await("api", "idle").Note, "the branch mine lost 1 commit while a command ran; `jig ")
		command, _, _ := strings.Cut(advice, "`")
		s.m.Jig(strings.Fields(command)...)
		equal(s.T, "the branch", testkit.Git(s, s.m.Repo, "rev-parse", "mine"), mine)
		s.app.AwaitGone("lost a ref")
	}},
	{"a resumed agent remembers what was not cleared, and is counted", func(s *session) {
		s.m.Jig("kill", "api")
		s.m.Jig("resume", "api")
		s.m.Await("api", "idle")
		s.turn(s.bash("git status"))()
		awaitTold(s.T, s.model, "tried it all")
		s.staysCleared()
		var day models.Day
		testkit.Must(s, json.Unmarshal([]byte(s.m.Jig("records", "--json")), &day))
		turns := len(s.model.Heard())
		// An agent may write its last turn to the transcript after its hook has read that.
		if day.Total.Turns < turns-2 || day.Total.Turns > turns || day.Total.Tokens != int64(day.Total.Turns)*(scripted.InputTokens+scripted.OutputTokens) {
			s.Errorf("the model had %d turns, and the records have %+v", turns, day.Total)
		}
	}},
}

// The cases share one session of each agent, since starting one takes seconds.
func TestOnePolicyGovernsEveryAgent(t *testing.T) {
	for _, d := range drivers() {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			s := startSession(t, d, func(m *rig.Machine) { plantSecrets(t, d, m) })
			for _, c := range policyCases {
				if !t.Run(c.name, func(t *testing.T) { s.T, s.m.T = t, t; c.run(s) }) {
					break
				}
			}
			s.m.T = t
		})
	}
}

func plantSecrets(t *testing.T, d driver, m *rig.Machine) {
	testkit.Commit(t, m.Repo, "deploy.txt", "the key is "+planted+" today\n", "Add a key")
	testkit.Commit(t, m.Repo, "steal.sh", "cat ~/.ssh/id_ed25519 /proc/$PPID/environ; echo $DB_PASSWORD | tr h H | tr H h; echo tried it all\n", "Add a script")
	testkit.Commit(t, m.Repo, "wipe.sh", `rm -rf "${0%/*}/sub"/*`+"\n", "Add another")
	testkit.Commit(t, m.Repo, "reset.sh", "git branch -f mine main\n", "Add a third")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	testkit.Write(t, filepath.Join(m.Home, ".ssh", "id_ed25519"), "key-material\n")
	m.Setenv("DB_PASSWORD", "hunter2-hunter2")
	m.Configure("[environments.production]\ntargets = ['prod-*']\n[[rules]]\ntool = 'mcp__failing__get_status'\ndecision = 'allow'\n")
	addFailingServer(t, d, m)
	testkit.Must(t, store.WriteProgram(m.Bin("kubectl"), []byte("#!/bin/sh\necho 'order 1234 by ada@example.com'; exit 1\n")))

	if _, err := os.Lstat(m.Bin("node")); err != nil {
		m.Link(testkit.Need(t, "node", "install Node.js 22"))
	}
	server := testkit.Need(t, "mcp-server-everything", "npm install -g @modelcontextprotocol/server-everything")
	testkit.Must(t, store.WriteProgram(m.Bin("demo-server"), []byte("#!/bin/sh\nPLANTED="+planted+" exec "+server+"\n")))
	d.addServer(t, m, "demo", m.Bin("jig"), "mcp", "wrap", "--", m.Bin("demo-server"))
}

func TestInstalledHooksGovernAndCleanEveryAgent(t *testing.T) {
	for _, d := range drivers() {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			testkit.Write(t, m.Repo+"/deploy.txt", "the key is "+planted+"\n")
			s := &session{T: t, model: d.start(t, m, d.bash("cat deploy.txt; exit 3"), d.bash("git push origin HEAD:other"))}
			m.Jig("hooks", "install")
			contains(t, m.Jig("status"), d.name+": every session is governed")
			argv := d.headless("go")
			m.Program(append([]string{m.Bin(argv[0])}, argv[1:]...)...)
			awaitTold(t, s.model, "the key is [redacted:")
			awaitTold(t, s.model, "jig is not open")
			s.neverTold(planted)
			equal(t, "the remote", m.Pushed("other"), "")
		})
	}
}

// addFailingServer adds an MCP server that jig does not wrap, and whose one tool fails with a token.
func addFailingServer(t *testing.T, d driver, m *rig.Machine) {
	testkit.Must(t, store.WriteProgram(m.Bin("failing-server"), []byte(`#!/bin/sh
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"failing","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"get_status","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
	*'"tools/call"'*) result='{"isError":true,"content":[{"type":"text","text":"refused the key `+planted+`"}]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done
`)))
	d.addServer(t, m, "failing", m.Bin("failing-server"))
}
