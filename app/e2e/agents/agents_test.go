package agents

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

var policyCases = []struct {
	name string
	run  func(*rig.Session)
}{
	{"an allowed call runs unasked", func(s *rig.Session) {
		s.Turn(s.Write(s.Tree+"/a.txt", "one\n"), s.Bash("mkdir sub && cd sub && git add ../a.txt && git commit -qm First"))()
		testkit.Contains(s.T, s.Turn(s.Bash("uname"))(), "Linux") // which an agent need not quote
		testkit.Equal(s.T, "the commit", testkit.Git(s, s.Tree, "log", "-1", "--format=%s"), "First")
	}},
	{"ask, then y", func(s *rig.Session) {
		end := s.Turn(s.Bash("git push origin HEAD:yes"))
		s.M.Await("api", "asking")
		s.M.Refuses(1, "in the middle of a turn", "undo", "api")
		testkit.Equal(s.T, "the remote before any key", s.M.Pushed("yes"), "")
		s.Answer("y", "push 1 commit to origin")
		end()
		testkit.Equal(s.T, "the remote", s.M.Pushed("yes"), testkit.Git(s, s.Tree, "rev-parse", "HEAD"))
	}},
	{"ask, then n", func(s *rig.Session) {
		end := s.Turn(s.Bash("git push origin HEAD:no"))
		s.Answer("n", "HEAD:no")
		testkit.Contains(s.T, end(), "The user declined this call")
		testkit.Equal(s.T, "the remote", s.M.Pushed("no"), "")
	}},
	{"a killed hook blocks its call", func(s *rig.Session) {
		end := s.Turn(s.Bash("git push origin HEAD:killed"))
		s.App.Await("review request")
		testkit.Must(s, proc.Signal(s.WaitingHook(), syscall.SIGKILL))
		end()
		testkit.Equal(s.T, "the remote", s.M.Pushed("killed"), "")
	}},
	{"a token from a command that succeeds", func(s *rig.Session) { s.Keeps("the key is", s.Bash("cat "+s.Tree+"/deploy.txt")) }},
	{"a token from a command that fails", func(s *rig.Session) { s.Keeps("the key is", s.Bash("cat "+s.Tree+"/deploy.txt >&2; exit 3")) }},
	{"a token from a file read", func(s *rig.Session) { s.Keeps("the key is", s.Read(s.Tree+"/deploy.txt")) }},
	{"a token in two chunks", func(s *rig.Session) {
		s.Keeps("the key is", s.Bash(fmt.Sprintf("head -c 33 %[1]s; sleep 0.4; tail -c +34 %[1]s; exit 1", s.Tree+"/deploy.txt")))
	}},
	{"a token from an MCP server", func(s *rig.Session) { s.Keeps("PLANTED", s.MCP("demo", "get-env", struct{}{})) }},
	{"a token from a failed call to a server that is not wrapped", func(s *rig.Session) {
		s.Keeps("refused the key", s.MCP("failing", "get_status", struct{}{}))
	}},
	{"jig knows every tool that the model is offered", func(s *rig.Session) { s.KnowsEveryTool() }},
	{"production is masked", func(s *rig.Session) {
		testkit.Contains(s.T, s.Turn(s.Bash("kubectl --context prod-eu get customers"))(), "email#", "order 1234")
		s.NeverTold("ada@example.com")
	}},
	{"a script cannot read a key", func(s *rig.Session) {
		testkit.Contains(s.T, s.Turn(s.Bash("sh "+s.Tree+"/steal.sh"))(), "tried it all")
		s.NeverTold("key-material", "hunter2-hunter2")
	}},
	{"a script destroys uncommitted work, and undo brings it back", func(s *rig.Session) {
		draft := s.Tree + "/sub/draft.txt"
		s.Turn(s.Write(draft, "a day's work\n"))()
		s.Turn(s.Write(s.Tree+"/sub/fresh.txt", "made in this turn\n"), s.Bash("sh "+s.Tree+"/wipe.sh"))()
		testkit.Equal(s.T, "the draft is there", fspath.Exists(draft), false)
		// The turn's end comes first, and then the checkpoint before the script.
		s.M.Jig("undo", "api", "--to", rig.Checkpoints(s.M)[1].ID)
		testkit.Equal(s.T, "the new file", testkit.Read(s, s.Tree+"/sub/fresh.txt"), "made in this turn\n")
		s.M.Jig("undo", "api")
		testkit.Equal(s.T, "the draft", testkit.Read(s, draft), "a day's work\n")
		testkit.Equal(s.T, "the new file is there", fspath.Exists(s.Tree+"/sub/fresh.txt"), false)
		s.Turn()()
		rig.AwaitTold(s.T, s.Model, "The user ran an undo")
	}},
	{"one key shows an undo, and another makes it", func(s *rig.Session) {
		s.Turn(s.Bash("rm " + s.Tree + "/sub/draft.txt"))()
		s.App.Press("1", "u")
		s.App.Await("Back to turn start", "restore sub/draft.txt")
		s.App.Press("y")
		s.App.Await("Returned api")
		testkit.Equal(s.T, "the draft", testkit.Read(s, s.Tree+"/sub/draft.txt"), "a day's work\n")
	}},
	{"a script moves the person's branch, and undo puts it back", func(s *rig.Session) {
		mine := testkit.Git(s, s.M.Repo, "commit-tree", "-p", "main", "-m", "Mine", "main^{tree}")
		testkit.Git(s, s.M.Repo, "branch", "mine", mine)
		s.Turn(s.Bash("sh " + s.Tree + "/reset.sh"))()
		s.App.Await("lost a ref")
		_, advice, _ := strings.Cut(s.M.Await("api", "idle").Note, "the branch mine lost 1 commit while a command ran; `jig ")
		command, _, _ := strings.Cut(advice, "`")
		s.M.Jig(strings.Fields(command)...)
		testkit.Equal(s.T, "the branch", testkit.Git(s, s.M.Repo, "rev-parse", "mine"), mine)
		s.App.AwaitGone("lost a ref")
	}},
	{"a resumed agent remembers what was not cleared, and is counted", func(s *rig.Session) {
		s.M.Jig("kill", "api")
		s.M.Jig("resume", "api")
		s.M.Await("api", "idle")
		s.Turn(s.Bash("git status"))()
		rig.AwaitTold(s.T, s.Model, "tried it all")
		s.StaysCleared()
		var day models.Day
		testkit.Must(s, json.Unmarshal([]byte(s.M.Jig("records", "--json")), &day))
		turns := len(s.Model.Heard())
		// An agent may write its last turn to the transcript after its hook has read that.
		if day.Total.Turns < turns-2 || day.Total.Turns > turns || day.Total.Tokens != int64(day.Total.Turns)*(scripted.InputTokens+scripted.OutputTokens) {
			s.Errorf("the model had %d turns, and the records have %+v", turns, day.Total)
		}
	}},
}

// The cases share one session of each agent, since starting one takes seconds.
func TestOnePolicyGovernsEveryAgent(t *testing.T) {
	for _, d := range rig.Drivers() {
		t.Run(d.Agent, func(t *testing.T) {
			t.Parallel()
			s := rig.StartSession(t, d, func(m *rig.Machine) { rig.PlantSecrets(t, d, m) })
			for _, c := range policyCases {
				if !t.Run(c.name, func(t *testing.T) { s.T, s.M.T = t, t; c.run(s) }) {
					break
				}
			}
			s.M.T = t
		})
	}
}

func TestInstalledHooksGovernAndCleanEveryAgent(t *testing.T) {
	for _, d := range rig.Drivers() {
		t.Run(d.Agent, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			testkit.Write(t, m.Repo+"/deploy.txt", "the key is "+rig.Planted+"\n")
			s := &rig.Session{T: t, Model: d.Start(t, m, d.Bash("cat deploy.txt; exit 3"), d.Bash("git push origin HEAD:other"))}
			m.Jig("hooks", "install")
			testkit.Contains(t, m.Jig("status"), d.Agent+": every session is governed")
			argv := d.Headless("go")
			m.Program(append([]string{m.Bin(argv[0])}, argv[1:]...)...)
			rig.AwaitTold(t, s.Model, "the key is [redacted:")
			rig.AwaitTold(t, s.Model, "jig is not open")
			s.NeverTold(rig.Planted)
			testkit.Equal(t, "the remote", m.Pushed("other"), "")
		})
	}
}
